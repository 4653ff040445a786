"""Real processes that compete, and real processes that die."""

import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from tests import faults
from tests.faults import needs_fork
from tests.following import diagnoses
from tests.support import Project, task

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    project.ok("init")
    return project


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


@needs_fork
def test_sixty_four_writers_lose_nothing_and_readers_see_only_whole_states(project):
    project.plan()
    project.ok("debt", "add", "--title", "0")

    def read():
        return [[item["id"] for item in project.ok("debt", "list")["debt"]] for _ in range(20)]

    writers, readers = [], []
    for n in range(1, 65):
        writers.append(faults.start(lambda n=n: project.ok("debt", "add", "--title", n)["id"]))
        readers += [faults.start(read)] if n % 16 == 1 else []
    given = {result(): str(n) for n, result in enumerate(writers, 1)}
    assert {item["id"]: item["title"] for item in project.state()["debt"][1:]} == given
    assert len(given) == 64
    assert (project.home / "trace" / "shop" / "events.ndjson").read_text().count('"debt add"') == 65
    for seen in (result() for result in readers):
        assert sorted(seen, key=len) == seen
        assert all(set(ids) == {f"debt-{n + 1}" for n in range(len(ids))} for ids in seen)


def test_evidence_for_different_tasks_at_once_is_all_kept(project):
    names = ["T1", "T2", "T3", "T4"]
    project.plan(*(task(name, checks=["exit 0"]) for name in names))
    at_once(lambda name: project.spawn("record-evidence", name, "--summary", "Made."), names)
    assert project.ok("next")["reviewPending"] == names


def test_of_four_closes_at_once_one_succeeds(project):
    project.plan()
    project.finish("T1")
    results = at_once(lambda n: project.spawn("close-sprint", "--summary", n, "--yes"), range(4))
    assert sorted(result.code for result in results) == [0, 1, 1, 1]
    assert len(project.state()["ledger"]) == 1
    assert diagnoses(project) == []


def killed_at_each_step(project, *words):
    """A copy of the project for each step at which the verb can die."""
    project.ok(*words, "--dry-run")  # Imports what the children need.
    for step in itertools.count(1):
        copy = Project(shutil.copytree(project.root, project.root.with_name(f"killed-{step}")))

        def work(step=step, copy=copy):
            faults.die_at_step(step)
            return copy.ok(*words)

        if faults.in_child(work) != faults.KILLED:
            return
        with FileLock(copy.home / ".local" / "writer.lock", timeout=0):
            copy.ok("doctor", "--artifacts")
        yield copy


@needs_fork
def test_a_killed_write_leaves_the_old_state_or_the_new_and_no_lock(project):
    project.plan()
    shutil.rmtree(project.home / ".local")
    seen = set()
    for copy in killed_at_each_step(project, "debt", "add", "--title", "killed"):
        assert copy.state() | {"debt": []} == project.state()
        copy.ok("debt", "add", "--title", "next")
        assert (copy.home / ".local" / ".gitignore").read_text() == "*\n"
        seen.add(tuple(item["title"] for item in copy.state()["debt"]))
    assert seen == {("next",), ("killed", "next")}


@needs_fork
def test_a_killed_close_has_happened_whole_or_can_be_made_again(project):
    project.plan()
    project.finish("T1")
    seen = set()
    for copy in killed_at_each_step(project, "close-sprint", "--summary", "killed", "--yes"):
        files = len(list(copy.home.glob("scopes/shop/archive/*")))
        if copy.state()["activeSprint"]:
            assert copy.state() == project.state()
            copy.ok("close-sprint", "--summary", "again", "--yes")
        assert diagnoses(copy) == []
        assert len(copy.state()["ledger"]) == 1
        seen.add((files, copy.state()["previousSprint"]["summary"]))
    assert seen == {(0, "again"), (1, "again"), (2, "again"), (3, "again"), (3, "killed")}
