import json
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import task

ROUND = "Round once, at the total."


def learn(project, text=ROUND, *flags, times=1):
    return [project.ok("learn", "add", text, *flags) for _ in range(times)][-1]


def let_pass(project, days):
    path = project.home / ".local/learnings.json"
    stored = json.loads(path.read_bytes())
    for learning in stored["learnings"]:
        learning["lastSeen"] = (datetime.now(UTC) - timedelta(days=days)).isoformat()
    path.write_text(json.dumps(stored))


def confidences(project, *flags):
    return [learning["confidence"] for learning in project.ok("learn", "list", *flags)["learnings"]]


def test_a_learning_is_in_the_next_brief_and_in_nothing_that_git_sees(project):
    project.plan()
    project.commit()
    learn(project)
    assert f"L1 (low) {ROUND}" in project.text("next")
    assert project.git("status", "--porcelain") == ""


def test_paths_and_a_phase_say_which_briefs_carry_it(project):
    project.plan(task("T1", files_to_touch=["billing/tax.py"]), task("T2", files_to_touch=["web/home.py"]))
    learn(project, ROUND, "--path", "billing/**")
    learn(project, "Read the tests first.", "--phase", "review")
    assert [[found["id"] for found in project.ok("next", "--task", name)["learnings"]] for name in ("T1", "T2")] == [
        ["L1"],
        [],
    ]
    assert "Read the tests first." in project.text("record-evidence", "T2", "--summary", "Made.")


def test_the_latest_of_many_learnings_is_never_left_out(project):
    project.plan()
    for number in range(30):
        learn(project, f"Habit {number} is {'very ' * 30}good.")
    learn(project)
    brief = project.ok("next")
    assert brief["learnings"][0]["text"] == ROUND
    assert brief["omitted"]["learnings"] == 31 - len(brief["learnings"]) > 0


def test_each_sighting_raises_confidence_however_it_is_typed(project):
    seen = [learn(project, text)["learning"] for text in (ROUND, "round once,  at the TOTAL", "l1")]
    assert [(one["id"], one["confidence"]) for one in seen] == [("L1", "low"), ("L1", "medium"), ("L1", "high")]
    assert "like L1" in learn(project, "Round the total just once.")["warnings"][0]
    project.refused("INVALID_INPUT", "learn", "add", "L9")


@pytest.mark.parametrize(
    ("times", "days", "left", "seen_again"),
    [
        (1, 59, "low", "medium"),
        (1, 60, "lapsed", "low"),
        (2, 119, "medium", "high"),
        (2, 120, "low", "medium"),
        (2, 180, "lapsed", "low"),
        (3, 2000, "high", "high"),
    ],
)
def test_what_is_not_seen_fades(project, times, days, left, seen_again):
    learn(project, times=times)
    let_pass(project, days)
    assert confidences(project, "--all") == [left]
    assert (ROUND in project.text("next")) == (left != "lapsed")
    assert learn(project)["learning"]["confidence"] == seen_again


@pytest.mark.parametrize("to", ["rule", "global"])
def test_a_confirmed_learning_becomes_a_rule_and_undo_brings_it_back(project, to):
    project.plan()
    learn(project, ROUND, "--path", "billing/**", times=2)
    project.refused("CONFIRMATION_REQUIRED", "learn", "promote", "L1", "--to", to)
    learn(project)
    project.ok("learn", "promote", "L1", "--to", to)
    [rule] = project.ok("rule", "list")["rules"]
    assert (rule["rule"], rule["global"]) == (f"{ROUND} (Applies in billing/**.)", to == "global")
    assert project.text("next").count(ROUND) == 1
    project.ok("undo", "--yes")
    assert (project.ok("rule", "list")["rules"], confidences(project)) == ([], ["high"])


def test_a_learning_that_became_a_check_is_enforced(project):
    project.plan()
    learn(project, "No floats.", "--path", "*.py", times=3)
    project.refused("INVALID_INPUT", "learn", "promote", "L1", "--to", "check")
    project.ok("learn", "promote", "L1", "--to", "check", "--run", "! grep float tax.py", "--yes")
    project.write("tax.py", "rate = float(1)\n")
    project.refused("CHECK_FAILED", "record-evidence", "T1", "--summary", "Made.")


def test_the_retro_proposes_confirmed_learnings_and_findings_that_recur(project):
    project.plan(task("T1"), task("T2"), task("T3"))
    learn(project, times=3)
    learn(project, "Seen only once.", "--phase", "plan")
    findings = ["tax.py:3 The error path has no test", "cart.py:91 no test for the error path", "Name is unclear"]
    for name, finding in zip(("T1", "T2", "T3"), findings, strict=True):
        project.ok("record-evidence", name, "--summary", "Made.")
        brief = project.ok("review", name, "--verdict", "pass", "--finding", f"warning:{finding}")["next"]
    assert [learning["id"] for learning in brief["readyLearnings"]] == ["L1"]
    assert brief["recurringFindings"] == [{"detail": findings[0], "reviews": 2}]
    assert "has no test (2 reviews)" in project.text("next")
    project.ok("close-sprint", "--yes")
    assert "has no test (2 reviews)" in project.text("checkpoint", "learn")


def test_a_damaged_store_is_named_and_never_replaced(project):
    learn(project)
    project.write(".agents/kyro/.local/learnings.json", "{")
    assert "learnings.json" in project.refused("INVALID_JSON", "learn", "add", "More.")["message"]
