"""The places and the file habits in which people really run Kyro."""

import codecs
import json
import os
import shutil

import pytest

from tests.following import diagnoses, follow_to_the_end
from tests.support import Project, scope_plan, sprint_plan, task

pytestmark = pytest.mark.slow

READS = ["next", "status full", "scope list", "debt list", "analyze", "doctor --artifacts", "trace", "check list"]


def everything(root):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in root.rglob("*")}


def half_way(project):
    """One sprint is closed; in the second, T1 has passed and T2 awaits review."""
    project.plan(sprints=("first", "second"))
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(task("T1"), task("T2"), slug="second")))
    project.finish("T1")
    project.write("till.py", "one = 1\ntwo = 2\n")
    project.ok("record-evidence", "T2", "--summary", "Crème.", "--file", "till.py")
    project.policy(maker_checker={"requireSeparateChecker": True})


def assert_carries_on(project, warned_of=()):
    assert [line.split()[1] for line in diagnoses(project)] == [f"{name}:" for name in warned_of]
    before = diagnoses(project)
    project.refused("SELF_REVIEW_BLOCKED", "review", "T2", "--verdict", "pass", "--by", "maker")
    assert follow_to_the_end(project) == ["review_task", "qa_or_close", "done"]
    assert diagnoses(project) == before


def test_from_a_subdirectory_checks_run_at_the_root_and_files_are_named_from_it(project):
    project.plan(task("T1", checks=["git hash-object README.md"]))
    folder = project.write("src/deep/till.py", "x = 1\n").parent
    data = project.ok("record-evidence", "T1", "--summary", "Made.", "--file", "till.py", cwd=folder)
    assert (data["proof"], data["evidence"]["files_changed"]) == ("proven", ["src/deep/till.py"])
    project.ok("review", "T1", "--verdict", "pass", cwd=folder)
    project.ok("close-sprint", "--yes", cwd=folder)
    assert project.route() == ("done", None)
    assert list(folder.iterdir()) == [folder / "till.py"]


@pytest.mark.parametrize("place", ["../linked", ".worktrees/linked"])
def test_a_linked_worktree_is_its_own_workspace(project, place):
    project.plan()
    project.commit()
    project.git("worktree", "add", "-q", "-b", "side", place)
    linked, before = Project((project.root / place).resolve()), project.snapshot()
    linked.write("till.py", "x = 1\n")
    assert follow_to_the_end(linked)[0] == "execute_task"
    assert "till.py" in next(linked.home.glob("scopes/shop/archive/*first.json")).read_text()
    assert project.snapshot() == before
    assert project.ok("record-evidence", "T1", "--summary", "Made.")["evidence"]["files_changed"] == []


def test_a_nested_worktree_without_kyro_does_not_write_to_the_main_one(project):
    project.plan()
    project.git("worktree", "add", "-q", "-b", "side", "nested")
    shutil.rmtree(project.root / "nested" / ".agents")
    project.refused("INVALID_PROJECT_STATE", "debt", "add", "--title", "Lost", cwd=project.root / "nested")


def test_outside_git_a_whole_scope_runs(tmp_path):
    project = Project(tmp_path / "a folder with späces")
    project.ok("init")
    half_way(project)
    assert_carries_on(project)


def test_without_git_on_the_path_a_whole_scope_runs(project, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    half_way(project)
    assert_carries_on(project, warned_of=["git", "command"])


@pytest.mark.parametrize(("start", "line_end"), [(codecs.BOM_UTF8, b"\n"), (b"", b"\r\n"), (codecs.BOM_UTF8, b"\r\n")])
def test_a_bom_or_crlf_in_every_file_changes_no_answer(project, start, line_end):
    half_way(project)
    answers = [project.run(*read.split()) for read in READS]
    for path, data in project.snapshot().items():
        path.write_bytes(start + data.replace(b"\n", line_end))
    assert [project.run(*read.split()) for read in READS] == answers
    assert_carries_on(project)


def test_a_clone_made_with_autocrlf_keeps_its_evidence_and_archives(project, tmp_path):
    half_way(project)
    project.commit()
    project.git("clone", "-q", "-c", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert b"\r\n" in (clone.root / "till.py").read_bytes()
    clone.ok("init")
    assert_carries_on(clone)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_legacy_console_loses_no_text(project, encoding):
    title, env = "Crème 日本語 🧺", {"PYTHONIOENCODING": encoding}
    plan = json.dumps(scope_plan() | sprint_plan(task("T1", title=title)), ensure_ascii=False)
    assert project.spawn("plan", "--from", "-", stdin=plan, env=env).code == 0
    assert project.task("T1")["title"] == title
    assert json.loads(project.spawn("next", "--json", env=env).out)["data"]["taskTitle"] == title
    assert "TASK_NOT_FOUND" in project.spawn("start", title, env=env).err
    project.finish("T1")
    assert project.spawn("close-sprint", "--summary", title, "--yes", env=env).code == 0
    assert title in next(project.home.glob("scopes/shop/archive/*.md")).read_text(encoding="utf-8")


def test_reads_and_previews_create_and_change_nothing(project):
    half_way(project)
    shutil.rmtree(project.home / ".cache")
    shutil.rmtree(project.home / ".local")
    before = everything(project.root)
    for read in [*READS, "debt add --title More --dry-run", "review T2 --verdict pass --dry-run"]:
        assert project.run(*read.split()).out
    assert everything(project.root) == before


def test_reads_where_kyro_is_not_set_up_create_nothing(tmp_path):
    for read in READS:
        assert Project(tmp_path).run(*read.split()).code in (0, 1)
    assert everything(tmp_path) == {}


def test_no_verb_touches_the_index_or_anything_else_of_git(project):
    project.write("staged.py", "x = 1\n")
    project.git("add", "staged.py")
    # A new time on unchanged content is what makes git refresh its index.
    os.utime(project.root / "README.md", (1, 1))
    before = everything(project.root / ".git")
    project.ok("init")
    half_way(project)
    assert_carries_on(project)
    assert everything(project.root / ".git") == before
