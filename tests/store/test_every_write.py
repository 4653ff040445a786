"""Every verb that writes is killed at each of its steps, and meets a disk that takes no more."""

import itertools
import json
import shutil

import pytest

from kyro.store.transaction import transaction
from kyro.store.workspace import Workspace
from tests import calls, faults
from tests.faults import KILLED, files_in, in_child, needs_fork, put_back
from tests.support import Project

pytestmark = [pytest.mark.slow, needs_fork]
# Once its files are in place, every verb takes the same steps: stamps, the trace and the undo image.
KILLED_TO_THE_END = ("debt add", "undo")


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    return calls.furnish(Project(tmp_path_factory.mktemp("furnished"))).root


@pytest.fixture
def project(furnished, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(calls.install_idle_plugin(tmp_path / "site"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "project" / ".config"))
    return Project(shutil.copytree(furnished, tmp_path / "project"))


def what_counts(files):
    """Not the trace, which follows the change, nor what is only scratch."""
    scratch = ("/.cache/", "/.local/", "/trace/", ".staged", ".lock")
    kept = {
        path for path in files if path.endswith("kyro/.local/learnings.json") or not any(s in path for s in scratch)
    }
    return {path: files[path] for path in kept}


def under(fault, project, words):
    def work():
        faults.repeatable()
        fault()
        return project.run(*words, "--json")

    return in_child(work)


def no_fault():
    pass


def test_no_writer_is_left_out():
    assert {name.partition(" --")[0] for name in calls.WRITES} == calls.WRITERS


@pytest.mark.parametrize("name", calls.WRITES)
def test_a_kill_or_a_full_disk_leaves_the_old_state_or_the_new(project, name):
    words = calls.lead_up_to(project, name)
    start = files_in(project.root)
    project.ok(*words)  # Imports what the children need.
    put_back(project.root, start)
    assert under(no_fault, project, words).code == 0
    old, new = what_counts(start), what_counts(files_in(project.root))
    assert old != new

    seen = []
    for step in itertools.count(1):
        put_back(project.root, start)
        if under(lambda step=step: faults.die_at_step(step), project, words) != KILLED:
            break
        if (left := what_counts(files_in(project.root))) not in seen:
            seen.append(left)
            assert_recovers(project, words, left, old, new)
        if left == new and name not in KILLED_TO_THE_END:
            break
    assert old in seen

    if name == "uninstall":  # It needs no space.
        return
    put_back(project.root, start)
    refusal = json.loads(under(lambda: faults.limit("RLIMIT_FSIZE", 8), project, words).out)["error"]
    assert (refusal["code"], refusal["remedy"]) == ("WRITE_NOT_PERMITTED", "free some space, then try again")
    assert what_counts(files_in(project.root)) == old


def assert_recovers(project, words, left, old, new):
    for path in {*left, *old, *new}:
        assert left.get(path) in (old.get(path), new.get(path)), path
    with transaction(Workspace(project.root), dry_run=False):
        left = what_counts(files_in(project.root))
    if left not in (old, new):
        again = under(no_fault, project, words)
        assert what_counts(files_in(project.root)) == new, again


def test_what_a_killed_writer_left_does_not_overwrite_a_later_checkout(project):
    words = ["rule", "add", "--rule", "New", "--global"]
    start = files_in(project.root)
    for step in itertools.count(1):
        put_back(project.root, start)
        assert under(lambda step=step: faults.die_at_step(step), project, words) == KILLED
        if b"New" in (project.home / "project.json").read_bytes():
            break
    with project.editing() as state:
        state["title"] = "From another branch"
    project.ok("debt", "add", "--title", "Next")
    assert project.state()["title"] == "From another branch"
    assert not list(project.home.glob(".local/staged-*"))
