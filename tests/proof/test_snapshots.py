"""What snapshots write, and where."""

import os
import shutil

import pytest

from kyro.proof import contents
from tests.proof.team import old_code, record
from tests.support import Project, task


def users_files(project):
    files = (path for path in project.root.rglob("*") if path.is_file() and ".agents" not in path.parts)
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def kept(project):
    return list(project.home.glob(".local/snapshots/objects/*/*"))


def test_a_kill_during_any_call_to_git_leaves_the_users_repository_as_it_was(project, tmp_path):
    project.plan(task("T1"), task("T2"))
    project.write("staged.py", "one\n")
    project.git("add", "staged.py")
    project.write("staged.py", "two\n")
    project.write("copy.md", "A shop.\n")
    os.utime(project.root / "README.md", (1, 1))
    before, count = users_files(project), tmp_path / "calls"
    kill = f"echo >> {count}; [ $(wc -l < {count}) = $KILL_AT ] && kill -9 $PPID"
    script = f'#!/bin/sh\n{kill}\nexec {shutil.which("git")} "$@"\n'
    Project(tmp_path).write("bin/git", script).chmod(0o755)
    for call in range(1, 100):
        count.write_text("")
        env = {"PATH": f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}", "KILL_AT": str(call)}
        code = project.spawn("record-evidence", "T1", "--summary", "Made.", env=env).code
        assert users_files(project) == before
        if code != -9:
            break
    assert (code, call > 5) == (0, True)
    project.write("staged.py", "three\n")
    assert old_code(project, "T2") == {"staged.py": "two\n"}


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_tasks_are_told_apart_before_the_first_commit_and_after_it(tmp_path, object_format):
    project = Project(tmp_path)
    project.git("init", f"--object-format={object_format}")
    project.ok("init")
    project.write("earlier.txt", "x\n")
    project.plan(task("T1"), task("T2"))
    project.write("a.py", "one\n")
    assert record(project, "T1") == ["a.py"]
    project.write("a.py", "one\ntwo\n")
    assert old_code(project, "T2") == {"a.py": "one\n"}
    project.commit()
    assert old_code(project, "T2") == {"a.py": "one\n"}


def test_large_files_are_not_kept_and_are_still_told_apart(project):
    project.plan(task("T1"), task("T2"))
    project.write("model.bin", b"\0" * (contents.LARGEST_KEPT + 1))
    assert record(project, "T1") == ["model.bin"]
    assert (kept(project), record(project, "T2")) == ([], [])
    project.write("model.bin", b"\0" * (contents.LARGEST_KEPT + 2))
    assert record(project, "T2") == ["model.bin"]


def test_versions_that_no_task_needs_are_dropped(project):
    project.plan()
    for n in range(5):
        project.write("a.py", f"x = {n}\n")
        project.finish("T1")
    assert len(kept(project)) == 2
    project.commit()
    project.ok("close-sprint", "--yes")
    assert kept(project) == list(project.home.glob(".local/snapshots/*.json")) == []


def test_a_dry_run_keeps_nothing(project):
    project.plan()
    project.write("a.py", "x = 1\n")
    assert (record(project, "T1", "--dry-run"), kept(project)) == (["a.py"], [])


@pytest.mark.parametrize("damage", ["", "[]", '{"sprint": 1, "baseline": [1, 2, 3, 4]}'])
def test_a_damaged_baseline_is_no_worse_than_a_fresh_clone(project, damage):
    project.plan(task("T1"), task("T2"))
    project.write("a.py", "x = 1\n")
    project.finish("T1")
    project.write("b.py", "x = 1\n")
    project.write(".agents/kyro/.local/snapshots/shop.json", damage)
    assert record(project, "T2") == ["b.py"]
