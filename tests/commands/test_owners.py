"""A started task has an owner, and a brief tells that owner all that bears on it, once."""

import pytest

from tests.support import task


@pytest.fixture
def shop(project):
    project.plan(task("T1"), task("T2"), task("T3"))
    project.ok("start", "T2", "--by", "ana")
    return project


def test_next_sends_the_owner_back_and_another_agent_elsewhere(shop, monkeypatch):
    assert shop.route("--by", "bo") == ("execute_task", "T1")
    monkeypatch.setenv("KYRO_ACTOR", "Ana")
    assert shop.route() == ("execute_task", "T2")


def test_an_owner_finishes_before_reviewing_another_agents_work(shop):
    shop.ok("record-evidence", "T1", "--summary", "Made.", "--by", "bo")
    assert shop.route("--by", "ana") == ("execute_task", "T2")
    assert shop.route("--by", "cy") == ("review_task", "T1")


def test_an_agent_without_a_name_is_told_whose_task_it_is(shop):
    brief = shop.ok("next")
    assert brief["nextTaskId"] == "T2"
    assert "ana is working on T2" in " ".join(brief["warnings"])


def test_another_agents_task_is_taken_only_on_purpose(shop):
    assert "--take-over" in shop.ok("start", "T2", "--by", "bo")["warnings"][0]
    assert shop.task("T2")["owner"] == "ana"
    shop.ok("start", "T2", "--by", "bo", "--take-over")
    assert shop.task("T2")["owner"] == "bo"


def test_a_brief_carries_the_answers(shop):
    shop.ok("clarify", "--question", "Which units?")
    shop.ok("clarify", "--question", "Which units?", "--answer", "Metric.")
    assert "Metric." in shop.text("next")


def test_a_brief_drops_the_findings_that_were_fixed(project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made.")
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:It loses a cent.")
    assert "It loses a cent." in project.text("next")
    project.finish("T1")
    project.ok("task", "edit", "T1", "--acceptance", "Tabs work.", "--yes")
    assert "It loses a cent." not in project.text("next")


def test_a_high_risk_task_without_a_decision_is_warned_of_once(project):
    answers = [project.plan(task("T1", risk="high", checks=["true"]))]
    answers += [project.ok("record-evidence", "T1", "--summary", "Made.")]
    answers += [project.ok("review", "T1", "--verdict", "pass"), project.ok("close-sprint", "--dry-run")]
    (warning,) = [line for answer in answers for line in answer["warnings"] if "decision" in line]
    assert "kyro " in warning


def test_a_logged_decision_counts_for_a_high_risk_task(project):
    project.plan(task("T1", risk="high", checks=["true"]))
    assert "decision" in str(project.ok("analyze")["findings"])
    project.ok("decision", "add", "--decision", "Round down", "--rationale", "Cheaper.", "--task", "T1")
    assert "decision" not in str(project.ok("analyze")["findings"])
