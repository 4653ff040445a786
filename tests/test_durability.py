"""Real processes that compete, and real processes that die."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from tests.following import diagnoses
from tests.support import ROOT, Project, task

needs_signals = pytest.mark.skipif(os.name != "posix", reason="kills with SIGKILL")


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    project.ok("init")
    return project


def at_once(work, items):
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(work, items))


def test_sixteen_processes_making_five_writes_each_lose_none(project):
    project.plan()
    titles = [[f"{writer}/{write}" for write in range(5)] for writer in range(16)]
    results = at_once(lambda own: [project.spawn("debt", "add", "--title", title) for title in own], titles)
    assert [result.err for result in itertools.chain(*results) if result.code] == []
    debt = project.state()["debt"]
    assert sorted(item["title"] for item in debt) == sorted(itertools.chain(*titles))
    assert [item["id"] for item in debt] == [f"debt-{n}" for n in range(1, 81)]
    assert (project.home / "trace" / "shop" / "events.ndjson").read_text().count('"debt add"') == 80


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
    for step in itertools.count(1):
        copy = Project(shutil.copytree(project.root, project.root.with_name(f"killed-{step}")))
        launcher = [sys.executable, ROOT / "tests" / "killed_writer.py", str(step)]
        done = subprocess.run([*launcher, *words], cwd=copy.root, capture_output=True)
        if done.returncode == 0:
            return
        assert done.returncode == -signal.SIGKILL, done.stderr
        with FileLock(copy.home / ".local" / "writer.lock", timeout=0):
            copy.ok("doctor", "--artifacts")
        yield copy


@needs_signals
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


@needs_signals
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
