import json

import pytest

from kyro.gates.registry import GATES
from kyro.hooks.verbs import on_command_line
from tests.support import scope_plan, sprint_plan, task

PASS = ("review", "T1", "--verdict", "pass")
RECORD = ("record-evidence", "T1", "--summary", "Made.")
TESTS = "def test_a():\n    assert 1\n    assert 2\n\n\ndef test_b():\n    assert 3\n"


def gate(project, name):
    return json.loads(project.run("gate", name, "--json").out)["data"]["gates"][0]


def decide(project, *more):
    parts = ("--context", "Load.", "--decision", "Queue.", "--consequence", "Delay.", "--alternative", "Poll.")
    project.ok("adr", "add", "--title", "A queue", *parts, *more)


def test_a_score_is_a_share_that_leaves_out_disposed_tasks(project):
    warnings = project.plan(task("T1", checks=["true"]), task("T2"), task("T3"))["warnings"]
    remedy = 'kyro check add --run "the test command"'
    assert warnings == [f"testability (1 of 3 tasks): no check covers T2, T3. To mend it: {remedy}"]
    project.ok("record-evidence", "T3", "--disposition", "cancelled", "--reason", "Not needed.")
    result = gate(project, "testability")
    assert (result["score"], result["passes"], result["blocks"]) == (0.5, False, False)
    project.ok("gate", "Testability", "--threshold", "50%")
    assert gate(project, "testability")["passes"]


def test_a_blocked_plan_needs_an_override_with_a_reason_which_is_recorded(project):
    project.ok("gate", "testability", "--mode", "block")
    plan, given = ("plan", "--from", "-"), json.dumps(scope_plan() | sprint_plan())
    assert '--override "testability::why"' in project.refused("GATE_FAILED", *plan, stdin=given)["remedy"]
    project.refused("INVALID_INPUT", *plan, "--override", "testability", stdin=given)
    project.ok(*plan, "--override", "testability::Only prose.", stdin=given)
    assert project.state()["activeSprint"]["overrides"][0]["faults"] == ["no check covers T1"]
    assert "Only prose." in (project.home / "trace/shop/events.ndjson").read_text()
    project.finish("T1")
    assert "by agent: Only prose." in (project.root / project.ok("close-sprint", "--yes")["narrative"]).read_text()


def test_vague_wording_is_a_question_until_it_is_answered(project):
    criteria = ["Search is fast.", "It is fast: under 200 ms.", "`--fast` exits."]
    project.plan(task("T1", acceptance_criteria=criteria))
    [fault] = gate(project, "ac_measurability")["faults"]
    assert fault["fault"] in [finding["detail"] for finding in project.ok("analyze")["findings"]]
    project.ok("clarify", "--question", fault["fault"], "--answer", "Under a second.")
    assert gate(project, "ac_measurability")["score"] == 1


def test_a_missing_decision_is_advice_and_a_superseded_one_blocks(project):
    project.plan(task("T1", risk="high"), task("T2", context="See ADR-0001."))
    result = gate(project, "architecture_validation")
    assert (result["passes"], result["blocks"]) == (False, False)
    decide(project, "--task", "T1")
    assert gate(project, "architecture_validation")["score"] == 1
    decide(project, "--task", "T1", "--supersedes", "ADR-0001")
    project.finish("T1")
    project.ok("record-evidence", "T2", "--summary", "Made.")
    assert "superseded" in project.refused("GATE_FAILED", "review", "T2", "--verdict", "pass")["message"]


@pytest.mark.parametrize(
    ("path", "text", "blocks"),
    [
        ("a.py", "import os, left_pad\n", True),
        ("a.py", "# left_pad is banned\nimport left_padding\n", False),
        ("a.ts", "import pad from 'left-pad/core'\n", True),
        ("requirements.txt", "\ufeffLeft-Pad>=2\r\n", True),
        ("package.json", '{"dependencies": {"left-pad": "1"}}', True),
        ("pyproject.toml", 'description = "left-pad is not used"\n', False),
        ("old/a.txt", "x", True),
        ("old/binary", "\0", True),
    ],
)
def test_the_stack_holds_even_for_a_low_risk_task(project, path, text, blocks):
    project.ok("gate", "--forbid-dependency", "left-pad", "--forbid-path", "old/")
    project.plan(task("T1", checks=["true"], risk="low"))
    project.write(path, text)
    project.write("README.md", "A better shop.\n")
    assert project.ok(*RECORD, "--file", "README.md")["nextAction"] == ("review_task" if blocks else "qa_or_close")
    if blocks:
        assert path in project.refused("GATE_FAILED", *PASS)["message"]


def test_an_override_covers_its_faults_and_no_new_ones(project):
    project.ok("gate", "--forbid-path", "*.js")
    project.plan()
    project.write("a.js", "x")
    project.ok(*RECORD)
    project.ok(*PASS, "--override", "architecture_validation::Vendored.")
    project.ok("close-sprint", "--dry-run")
    project.write("b.js", "x")
    project.refused("GATE_FAILED", "close-sprint", "--yes")
    project.ok("gate", "--permit", "*.js")
    project.ok("close-sprint", "--yes")


def test_a_secret_added_after_the_last_review_stops_the_close(project):
    project.plan()
    project.finish("T1")
    project.write("late.py", "key = 'AKIA" + "Q3EGRZ7XW2M4KD5B'\n")
    assert "late.py:1: likely secret" in project.refused("GATE_FAILED", "close-sprint", "--yes")["message"]


@pytest.mark.parametrize(("mode", "code"), [("block", 1), ("warn", 0), ("off", 0)])
def test_a_blocking_gate_that_crashes_still_blocks(project, monkeypatch, mode, code):
    monkeypatch.setitem(GATES, "coverage", GATES["coverage"]._replace(inspect=lambda context: 1 / 0))
    project.ok("gate", "coverage", "--mode", mode)
    project.plan()
    recorded = project.text(*RECORD)
    assert (project.run(*PASS).code, "crashed" in recorded) == (code, mode != "off")


def test_weakened_tests_reach_a_checker_and_moved_ones_do_not(project):
    project.write("tests/test_a.py", TESTS)
    project.commit()
    project.plan(task("T1", checks=["true"], risk="low"))
    project.write("tests/test_a.py", "@pytest.mark.skip\ndef test_a():\n    assert 1\n    # assert 2\n")
    data = project.ok(*RECORD)
    assert data["nextAction"] == "review_task"
    assert "tests/test_a.py loses 1 test, loses 2 assertions, gains 1 skip" in data["evidence"]["gateWarnings"][0]
    (project.root / "tests/test_a.py").unlink()
    project.write("tests/test_moved.py", TESTS)
    assert project.ok(*RECORD)["verdict"]["automatic"]


def test_a_delegate_may_read_gates_and_not_set_them():
    assert on_command_line(["gate", "coverage"], by_delegate=True) is None
    assert on_command_line(["gate", "coverage", "--mode=off"], by_delegate=True)[0] == "deny"
    assert on_command_line([*PASS, "--override", "coverage::Why."], by_delegate=False)[0] == "ask"


def test_bad_settings_are_refused(project):
    for words in (["--mode", "off"], ["nope"], ["coverage", "--forbid-path", "x"], ["--permit", "x"]):
        project.refused("INVALID_INPUT", "gate", *words)
    assert {project.run("gate", "coverage", "--threshold", share).code for share in ("80", "nan", "x")} == {2}


def test_evidence_recorded_again_keeps_earlier_files_that_are_still_changed(project):
    project.plan()
    files = [project.write(name, "x") for name in ("a.py", "b.py", "c.py")]
    project.ok(*RECORD)
    files[2].unlink()
    assert project.ok(*RECORD, "--file", "b.py")["evidence"]["files_changed"] == ["a.py", "b.py"]


def test_a_preview_of_a_plan_lists_tasks_and_questions(project):
    given = scope_plan() | sprint_plan(task("T1", checks=["true"], context="[NEEDS CLARIFICATION: Tax?]"))
    text = project.text("plan", "--from", "-", "--dry-run", stdin=json.dumps(given))
    assert "T1 (medium risk) Do T1; checks: `true`\nOpen questions:\n  Tax?" in text


def test_a_check_whose_program_is_missing_says_how_to_replace_it(project):
    project.plan(task("T1", checks=["exit 127"]))
    assert "kyro plan --update-active" in project.refused("CHECK_FAILED", *RECORD)["remedy"]


@pytest.mark.parametrize("left", ["def test_a():\n    assert 1\n    assert 2\n", None])
def test_deleting_a_test_that_an_earlier_task_committed_is_noticed(project, left):
    project.plan(task("T1"), task("T2"))
    file = project.write("tests/test_a.py", TESTS)
    project.finish("T2")
    project.commit()
    assert "gateWarnings" not in project.ok(*RECORD)["evidence"]
    file.write_text(left) if left else file.unlink()
    assert f"tests/test_a.py loses {1 if left else 2} test" in project.ok(*RECORD)["evidence"]["gateWarnings"][0]


def test_putting_a_test_file_back_as_an_earlier_task_left_it_is_noticed(project):
    project.plan(task("T1"), task("T2"), task("T3"))
    for name, text in (("T2", ""), ("T3", TESTS)):
        project.write("tests/test_a.py", text)
        project.finish(name)
        project.commit()
    project.write("tests/test_a.py", "")
    assert "tests/test_a.py loses 2 tests" in project.ok(*RECORD)["evidence"]["gateWarnings"][0]


def test_overrides_from_two_branches_merge(project):
    project.ok("gate", "coverage", "--mode", "block")
    project.plan(task("T1"), task("T2"))
    project.commit()
    for name, branch in (("T1", "one"), ("T2", "two")):
        project.git("switch", "-q", "-c", branch, "main")
        project.ok("record-evidence", name, "--summary", "Made.")
        project.ok("review", name, "--verdict", "pass", "--override", f"coverage::{name} is prose.")
        project.commit()
    project.git("merge", "one")
    assert {entry["reason"] for entry in project.state()["activeSprint"]["overrides"]} == {
        "T1 is prose.",
        "T2 is prose.",
    }
