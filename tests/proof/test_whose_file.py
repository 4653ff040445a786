"""Which task a changed file belongs to, and what that task's old code is."""

import os

import pytest

from tests.proof.team import clone, old_code, record
from tests.support import Project, task

PULLS = [("pull", "--no-rebase", "--no-edit"), ("pull", "--rebase", "--autostash")]
KEY = "-----BEGIN RSA PRIVATE KEY-----\n"  # kyro: allow
LINES = "".join(f"line {n}\n" for n in range(10))


@pytest.mark.parametrize("pull", PULLS)
@pytest.mark.parametrize("is_committed", [False, True])
def test_what_a_pull_brought_in_is_no_tasks_work_and_is_not_scanned(project, teammate, pull, is_committed):
    project.plan()
    project.write("mine.py", "x = 1\n")
    if is_committed:
        project.commit()
    teammate.commits("fixture.pem", KEY)
    project.git(*pull, "origin", "main")
    assert project.finish("T1") and project.task("T1")["evidence"]["files_changed"] == ["mine.py"]
    assert project.ok("close-sprint", "--yes")["unreviewedFiles"] == []


def test_a_merge_that_is_not_yet_committed_brings_in_no_work_either(project, teammate):
    project.plan()
    project.write("mine.py", "x = 1\n")
    project.commit()
    teammate.commits("theirs.py", "x = 2\n")
    project.git("pull", "--no-rebase", "--no-commit", "origin", "main")
    assert record(project, "T1") == ["mine.py"]


def test_a_teammates_edit_to_the_same_file_is_in_the_old_code(project, teammate):
    teammate.commits("cart.py", LINES)
    project.git("pull", "origin", "main")
    project.plan()
    project.write("cart.py", LINES + "mine\n")
    project.commit()
    teammate.commits("cart.py", "theirs\n" + LINES)
    project.git("pull", "--rebase", "origin", "main")
    assert old_code(project, "T1") == {"cart.py": "theirs\n" + LINES}


def test_a_planned_file_that_only_a_merge_changed_counts_once_it_is_named(project, teammate):
    project.plan(task("T1", files_to_touch=["cart.py"]))
    teammate.commits("cart.py", "x = 1\n")
    project.git("pull", "origin", "main")
    assert "a merge brought them in: cart.py" in project.text("record-evidence", "T1", "--summary", "Made.")
    assert record(project, "T1", "--file", "cart.py") == ["cart.py"]
    assert "untouched" not in project.task("T1")["evidence"]


def test_own_commits_stay_own_after_a_visit_to_another_branch(project):
    project.git("branch", "other")
    project.plan()
    project.write("mine.py", "x = 1\n")
    project.commit()
    project.git("switch", "other")
    project.write("other.py", "x = 2\n")
    project.commit()
    project.git("switch", "main")
    assert record(project, "T1") == ["mine.py"]


@pytest.mark.parametrize("bring_in", ["merge", "rebase"])
def test_a_fresh_clone_of_a_branch_leaves_out_what_came_from_main(project, tmp_path, bring_in):
    project.git("switch", "-c", "feature")
    project.plan()
    project.write("mine.py", "x = 1\n")
    project.commit()
    project.git("switch", "main")
    project.write("theirs.py", "x = 2\n")
    project.commit()
    project.git("switch", "feature")
    project.git(bring_in, "main")
    project.git("switch", "main")
    fresh = clone(project, tmp_path / "clone")
    fresh.git("switch", "feature")
    assert record(fresh, "T1") == ["mine.py"]


def test_a_file_that_another_open_task_plans_is_left_to_it(project):
    project.plan(task("T1", files_to_touch=["a.py", "both.py"]), task("T2", files_to_touch=["lib/", "both.py"]))
    for name in ("a.py", "both.py", "lib/b.py", "unplanned.py"):
        project.write(name, "x = 1\n")
    assert record(project, "T1") == ["a.py", "both.py", "unplanned.py"]
    assert record(project, "T2") == ["lib/b.py"]


def test_naming_files_gives_back_one_that_another_task_plans_and_keeps_the_rest(project):
    project.plan(task("T1"), task("T2", files_to_touch=["b.py"]))
    for name in ("a.py", "b.py", "c.py"):
        project.write(name, "x = 1\n")
    assert record(project, "T1", "--file", "a.py", "--file", "b.py", "--file", "c.py") == ["a.py", "b.py", "c.py"]
    assert record(project, "T1", "--file", "a.py") == ["a.py", "c.py"]
    assert old_code(project, "T2") == {"b.py": ""}


@pytest.mark.parametrize("is_cloned", [False, True])
def test_a_blocked_task_keeps_its_files_from_the_next_task(project, tmp_path, is_cloned):
    project.plan(task("T1"), task("T2"))
    project.write("a.py", "x = 1\n")
    project.write("b.py", "x = 1\n")
    record(project, "T1")
    assert record(project, "T1", "--status", "blocked") == ["a.py", "b.py"]
    if is_cloned:
        project.commit()
        project = clone(project, tmp_path / "clone")
    assert record(project, "T2") == []
    assert record(project, "T1", "--file", "b.py") == ["a.py", "b.py"]


def test_each_of_two_tasks_in_one_file_has_the_others_work_in_its_old_code(project):
    project.write("cart.py", "start\n")
    project.commit()
    project.plan(task("T1"), task("T2"))
    project.write("cart.py", "start\none\n")
    record(project, "T1")
    project.write("cart.py", "start\none\ntwo\n")
    record(project, "T2")
    assert old_code(project, "T1") == {"cart.py": "start\ntwo\n"}
    record(project, "T1")
    assert old_code(project, "T2") == {"cart.py": "start\none\n"}


def test_a_fresh_clone_finds_another_tasks_version_in_the_commits(project, tmp_path):
    project.plan(task("T1"), task("T2"))
    project.write("cart.py", "one\n")
    project.finish("T1")
    project.commit()
    fresh = clone(project, tmp_path / "clone")
    fresh.write("cart.py", "one\ntwo\n")
    assert old_code(fresh, "T2") == {"cart.py": "one\n"}


def test_putting_a_file_back_to_an_earlier_tasks_version_is_a_change(project):
    project.plan(task("T1"), task("T2"), task("T3"))
    for name, content in {"T1": "one\n", "T2": "two\n", "T3": "one\n"}.items():
        project.write("cart.py", content)
        assert record(project, name) == ["cart.py"]


def test_work_that_is_stashed_or_taken_back_is_not_the_next_tasks(project):
    project.plan(task("T1"), task("T2"), task("T3"))
    project.write("stashed.py", "x = 1\n")
    project.finish("T1")
    project.write("README.md", "Unfinished.\n")
    record(project, "T2")
    record(project, "T2", "--status", "blocked")
    project.git("stash", "-u", "--", "stashed.py")
    project.git("restore", "README.md")
    assert record(project, "T3") == []
    project.git("stash", "pop")
    assert record(project, "T3") == []


def test_evidence_that_was_undone_covers_nothing(project):
    project.plan(task("T1"), task("T2"))
    project.write("a.py", "x = 1\n")
    record(project, "T1")
    project.ok("undo", "--yes")
    assert record(project, "T2") == ["a.py"]


def test_a_task_that_is_recorded_while_anothers_checks_run_stays_in_the_old_code(project):
    other = "kyro record-evidence T2 --summary Made"
    project.plan(task("T1", files_to_touch=["a.py"], checks=[other]), task("T2", files_to_touch=["b.py"]), task("T3"))
    project.write("a.py", "one\n")
    project.write("b.py", "one\n")
    record(project, "T1")
    project.ok("review", "T2", "--verdict", "pass")
    project.write("b.py", "two\n")
    assert old_code(project, "T3") == {"b.py": "one\n"}


def test_edits_made_before_start_or_quick_count(project):
    project.write("README.md", "Edited first.\n")
    project.write("notes.txt", "Not the task's.\n")
    project.ok("quick", "Fix", "--file", "README.md")
    project.write("more.py", "x = 1\n")
    project.ok("start", "T1")
    assert old_code(project, "T1", "fix") == {"README.md": "A shop.\n", "more.py": ""}


def test_an_earlier_sprints_uncommitted_work_is_old_code_even_in_a_planned_file(project):
    project.plan()
    project.write("cart.py", "one\n")
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    project.write("cart.py", "one\ntwo\n")
    project.ok("quick", "Fix", "--file", "cart.py")
    assert old_code(project, "T1", "fix") == {"cart.py": "one\n"}


def test_an_edit_that_keeps_a_reviewed_files_size_and_date_is_the_next_tasks_work(project):
    project.plan(task("T1"), task("T2"))
    file = project.write("price.txt", "10\n")
    project.finish("T1")
    before = file.stat()
    file.write_text("99\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert record(project, "T2") == ["price.txt"]


def test_outside_git_a_task_has_the_files_that_were_named(tmp_path):
    project = Project(tmp_path)
    project.ok("init")
    project.plan()
    project.write("a.py", "x = 1\n")
    project.write("b.py", "x = 1\n")
    assert record(project, "T1") == []
    assert record(project, "T1", "--file", "a.py") == ["a.py"]
    assert not (project.home / ".local" / "snapshots").exists()


@pytest.mark.parametrize("how", ["--ff-only", "--no-ff"])
def test_a_branch_of_ones_own_stays_own_when_it_is_merged(project, how):
    project.plan(task("T1", files_to_touch=["a.py"]))
    project.commit()
    project.git("switch", "-c", "feature")
    project.write("a.py", "x = 1\n")
    project.write("extra.py", "x = 1\n")
    project.commit()
    project.git("switch", "main")
    project.git("merge", how, "--no-edit", "feature")
    assert record(project, "T1") == ["a.py", "extra.py"]


def test_with_a_branch_for_each_task_each_keeps_its_own_commits(project):
    project.plan(task("T1", files_to_touch=["a.py"]), task("T2", files_to_touch=["b.py"]))
    project.commit()
    for branch, names in {"one": ["a.py", "extra.py"], "two": ["b.py"]}.items():
        project.git("switch", "-c", branch, "main")
        for name in names:
            project.write(name, "x = 1\n")
        project.commit()
    assert record(project, "T2") == ["b.py"]
    project.commit()
    project.git("switch", "one")
    assert record(project, "T1") == ["a.py", "extra.py"]


@pytest.mark.parametrize(
    "moves",
    [["merge origin/main -m Sync"], ["checkout -B main origin/main"], ["merge origin/main", "reset --keep HEAD^"]],
)
def test_other_ways_of_moving_to_a_teammates_commit_bring_in_no_work(project, teammate, moves):
    project.plan()
    teammate.commits("one.py", "x = 1\n")
    teammate.commits("two.py", "x = 2\n")
    project.git("fetch", "origin")
    for move in moves:
        project.git(*move.split())
    assert record(project, "T1") == []


def test_an_earlier_tasks_edit_follows_a_teammates_rename(project, teammate):
    teammate.commits("a.py", LINES)
    project.git("pull", "origin", "main")
    project.plan(task("T1"), task("T2"))
    project.write("a.py", LINES + "mine\n")
    project.finish("T1")
    project.commit()
    teammate.git("mv", "a.py", "b.py")
    teammate.commit()
    project.git("pull", "--no-rebase", "--no-edit", "origin", "main")
    assert record(project, "T2") == []


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_quick_task_in_the_middle_of_a_sprint_keeps_its_files(project, is_committed):
    project.plan()
    project.ok("quick", "Typo")
    project.write("README.md", "A good shop.\n")
    project.finish("T1")
    if is_committed:
        project.commit()
    project.ok("close-sprint", "--yes")
    project.write("a.py", "x = 1\n")
    assert project.finish("T1") and project.task("T1")["evidence"]["files_changed"] == ["a.py"]
    assert project.ok("close-sprint", "--yes")["unreviewedFiles"] == []
