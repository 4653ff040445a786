import json

import pytest

from tests.following import diagnoses
from tests.support import sprint_plan, task

RETIRE = ("scope", "retire", "--reason", "Overtaken.")


@pytest.fixture
def spent(project):
    project.plan()
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    return project


def test_debt_deferred_past_the_roadmap_must_be_accepted_in_so_many_words(spent):
    spent.ok("debt", "add", "--title", "Refunds")
    spent.ok("debt", "defer", "debt-1", "--target", "7", "--note", "Some day.")
    assert spent.route()[0] == "await_scope_completion"
    spent.refused("BLOCKING_FINDINGS", "scope", "complete", "--yes")
    spent.refused("INVALID_INPUT", "scope", "complete", "--accept-open-debt", "--yes")
    spent.ok("scope", "complete", "--accept-open-debt", "--reason", "Nobody asks.", "--yes")
    assert (spent.route()[0], spent.state()["debt"][0]["status"]) == ("done", "deferred")


def test_a_scope_with_an_active_sprint_or_changed_history_does_not_complete(spent):
    next(spent.home.glob("scopes/shop/archive/*.md")).write_text("Rewritten")
    spent.refused("CHECKPOINT_CORRUPT", "scope", "complete", "--yes")
    spent.plan(scope="bar")
    spent.refused("SPRINT_ALREADY_ACTIVE", "scope", "complete", "bar", "--yes")
    spent.refused("SPRINT_ALREADY_ACTIVE", *RETIRE, "bar")


@pytest.mark.parametrize("completed", [True, False])
def test_a_reopened_scope_plans_one_more_sprint_and_is_done_again(spent, completed):
    if completed:
        spent.ok("scope", "complete", "--summary", "Sold.", "--yes")
    assert spent.ok("scope", "reopen", "--reason", "More.", "--yes")["nextAction"] == "plan_sprint"
    spent.refused("INVALID_INPUT", "scope", "reopen", "--reason", "Again.", "--yes")
    spent.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(slug="more")))
    spent.finish("T1")
    assert spent.ok("close-sprint", "--yes")["nextAction"] == "done"
    assert diagnoses(spent) == []


def test_retiring_takes_the_preview_its_digest_and_yes_and_is_final(spent):
    before = spent.snapshot()
    digest = spent.ok(*RETIRE)["digest"]
    assert spent.snapshot() == before
    spent.refused("HUMAN_APPROVAL_REQUIRED", *RETIRE, "--yes")
    spent.refused("HUMAN_APPROVAL_REQUIRED", *RETIRE, "--digest", digest)
    spent.refused("DIVERGED", "scope", "retire", "--reason", "Other.", "--digest", digest, "--yes")
    spent.ok(*RETIRE, "--digest", digest, "--yes")
    assert spent.ok("status")["status"] == "retired"
    spent.refused("SCOPE_RETIRED", "debt", "add", "--title", "More")
    spent.refused("SCOPE_RETIRED", "scope", "reopen", "--reason", "Oops.", "--yes")
    spent.refused("INVALID_INPUT", "undo", "--yes")


def test_discarding_cancels_what_is_left_and_archives_the_sprint_as_abandoned(project):
    project.plan(task("T1"), task("T2", checks=["false"]), sprints=("first", "second"))
    project.finish("T1")
    answer = project.apply("scope", "discard", "--reason", "Wrong idea.")
    assert (answer["cancelledTaskIds"], answer["plannedSprints"]) == (["T2"], [2])
    assert (project.state()["ledger"][0]["outcome"], project.state()["status"]) == ("abandoned", "retired")
    assert diagnoses(project) == []


def test_a_reworded_or_removed_rule_leaves_the_briefs_and_stays_on_record(project):
    project.plan()
    project.ok("rule", "add", "--rule", "Use floats.", "--global")
    project.plan(scope="bar")
    assert project.ok("rule", "update", "process-1", "--rule", "Use cents.", "--scope", "bar")["id"] == "process-2"
    assert [rule["rule"] for rule in project.ok("next")["conventions"]] == ["Use cents."]
    project.ok("rule", "replace", "process-2", "--tag", "money", "--id", "cents")
    project.ok("rule", "remove", "cents")
    assert project.ok("next")["conventions"] == []
    assert {rule["id"] for rule in project.ok("rule", "list", "--all")["rules"]} == {"process-1", "process-2", "cents"}
    project.refused("INVALID_INPUT", "rule", "remove", "cents")


def test_a_discarded_scope_names_its_successor(project):
    project.plan(task("T1"))
    project.plan(task("T1"), scope="mall")
    ended = project.apply("scope", "discard", "shop", "--reason", "Too small.", "--superseded-by", "mall")
    assert ended["retirement"]["supersededBy"] == "mall"


def test_a_global_rule_needs_no_live_scope(project):
    project.plan(task("T1"))
    project.apply("scope", "discard", "shop", "--reason", "Too small.")
    assert project.ok("rule", "add", "--global", "--rule", "Count in cents.")["global"]
