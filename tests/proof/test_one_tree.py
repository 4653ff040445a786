"""A close, an audit and `verify` report on the tree that their checks ran on, with the checks that apply today."""

import json

import pytest

from tests.support import sprint_plan, task

pytestmark = pytest.mark.slow

CLOSE = ("close-sprint", "--yes")


def passed(project, check="grep -q good a.py", **plan):
    project.plan(task("T1", checks=[check]), **plan)
    project.write("a.py", "good\n")
    project.finish("T1")


@pytest.mark.parametrize("rewrite", ["echo bad > a.py", "chmod +x a.py", "echo bad > README.md", "rm README.md"])
@pytest.mark.parametrize(
    ("words", "code"), [(CLOSE, "EVIDENCE_STALE"), (["qa"], "CHECK_FAILED"), (["verify"], "INVALID_PROJECT_STATE")]
)
def test_a_file_that_changes_while_the_checks_run_is_refused(project, rewrite, words, code):
    project.ok("check", "add", "--run", rewrite, "--on", "close")
    passed(project)
    project.refused(code, *words)


def test_after_a_formatter_has_run_once_the_same_command_closes(project):
    project.ok("check", "add", "--run", "echo 'good # formatted' > a.py; date +%N > report.txt", "--on", "close")
    passed(project)
    assert project.refused("EVIDENCE_STALE", *CLOSE)["details"] == {"files": ["a.py"]}
    assert "a.py" in project.ok(*CLOSE)["unreviewedFiles"]


@pytest.mark.parametrize("words", [CLOSE, ["qa"], ["verify"]])
def test_a_project_check_that_came_after_the_evidence_runs_if_its_paths_match(project, words):
    passed(project)
    project.ok("check", "add", "other", "--run", "exit 3", "--on", "task", "--path", "*.rs")
    project.ok(*words, *(["--dry-run"] if words == CLOSE else []))
    project.ok("check", "add", "lint", "--run", "exit 4", "--on", "task", "--path", "*.py")
    project.refused("CHECK_FAILED", *words)


def second_sprint(project, change):
    project.git("switch", "-c", "feature")
    passed(project, sprints=("first", "second"))
    project.ok(*CLOSE)
    project.commit()
    project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(task("T1", checks=["true"]), slug="second")))
    change()
    project.finish("T1")


def test_a_closed_sprints_check_only_warns_once_a_later_task_renamed_its_file(project):
    second_sprint(project, lambda: project.git("mv", "a.py", "b.py"))
    first, second = project.ok("verify", "--base", "main")["tasks"]
    assert (first["result"], second["result"]) == ("outdated", "proven")
    assert "a later task renamed or removed a.py" in project.text("verify", "--base", "main")


def test_a_closed_sprints_check_still_fails_if_a_later_task_only_broke_its_file(project):
    second_sprint(project, lambda: project.write("a.py", "bad\n"))
    project.refused("CHECK_FAILED", "verify", "--base", "main")


def test_a_closed_sprints_check_still_fails_if_no_passed_task_removed_its_file(project):
    second_sprint(project, lambda: project.write("b.py", "good\n"))
    (project.root / "a.py").unlink()
    project.refused("CHECK_FAILED", "verify", "--base", "main")
