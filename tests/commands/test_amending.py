import json

import pytest

from tests.support import sprint_plan, task

UPDATE = ("plan", "--update-active", "--from", "-")
ROADMAP = ("plan", "--roadmap", "--from", "-")
SCENARIO = {"id": "S1", "requirement": "R1", "given": "a cart", "when": "paid", "then": "a receipt"}


def given(**fields):
    return {"stdin": json.dumps({"reason": "We learned more.", **fields})}


@pytest.fixture
def passed(project):
    """T3 depends on T2, which depends on T1. T4 stands alone and delivers S1. All have passed."""
    tasks = [task("T1", checks=["true"]), task("T2", depends_on=["T1"]), task("T3", depends_on=["T2"])]
    project.plan(*tasks, task("T4", scenario_refs=["S1"]), sprints=("first", "second", "third"), scenarios=[SCENARIO])
    for name in ("T1", "T2", "T3", "T4"):
        project.finish(name)
    return project


def test_the_preview_writes_nothing_and_shows_before_after_and_what_would_fall(passed):
    before = passed.snapshot()
    text = passed.text(*UPDATE, **given(tasks=[{"id": "T2", "acceptance_criteria": ["It is quick."]}]))
    assert passed.snapshot() == before
    for line in ("- T2 works.", "+ It is quick.", "passes that fall: T2, T3", "T3: it depends on T2", "--digest "):
        assert line in text


def test_a_changed_meaning_takes_the_pass_from_the_task_and_its_dependents_only(passed):
    answer = passed.amend(tasks=[{"id": "T2", "description": "Something else."}])
    assert answer["invalidatedTaskIds"] == answer["retainedEvidenceTaskIds"] == ["T2", "T3"]
    assert [passed.task(name)["status"] for name in ("T1", "T2", "T3", "T4")] == ["done", "pending", "pending", "done"]
    assert passed.route() == ("execute_task", "T2")


def test_a_title_a_new_link_and_a_priority_void_nothing_even_when_the_file_is_read_afresh(passed):
    edits = [{"id": "T1", "title": "Better", "scenario_refs": ["S1"], "parallel": True, "risk": "Medium"}]
    assert passed.amend(tasks=edits, requirements=[{"id": "R1", "priority": "must"}])["affectedTaskIds"] == []
    with passed.editing():
        pass
    assert passed.route() == ("qa_or_close", None)


@pytest.mark.parametrize(
    "edit",
    [{"scenarios": [{"id": "S1", "then": "an invoice"}]}, {"requirements": [{"id": "R1", "statement": "It rents."}]}],
)
def test_a_reworded_scenario_or_requirement_reaches_the_tasks_that_deliver_it(passed, edit):
    assert passed.amend(**edit)["taskImpact"] == [{"taskId": "T4", "cause": "scenario", "via": ["S1"]}]


def test_a_removed_check_is_called_out_and_the_reason_reaches_status_and_the_narrative(passed):
    assert "T1 loses the check `true`" in passed.amend(tasks=[{"id": "T1", "checks": ["exit 0"]}])["warnings"]
    assert "We learned more." in passed.text("status", "full")
    for name in ("T1", "T2", "T3"):
        passed.finish(name)
    story = (passed.root / passed.ok("close-sprint", "--yes")["narrative"]).read_text()
    assert "We learned more." in story
    assert "T1 lost the check `true`" in story


@pytest.mark.parametrize(
    "policy",
    [{"operations": {"change_checks": {"level": "blocked"}}}, {"operations": {"amend_plan": {"level": "blocked"}}}],
)
def test_the_policy_can_forbid_removing_a_check(passed, policy):
    passed.policy(**policy)
    passed.refused("POLICY_BLOCKED", *UPDATE, **given(tasks=[{"id": "T1", "checks": []}]))


def test_a_digest_holds_only_for_the_state_input_and_policy_that_it_previewed(passed):
    edit = given(tasks=[{"id": "T1", "title": "Better"}])
    apply = (*UPDATE, "--digest", passed.ok(*UPDATE, **edit)["digest"])
    passed.refused("CONFIRMATION_REQUIRED", *apply, **edit)
    passed.refused("CONFIRMATION_REQUIRED", *UPDATE, "--yes", **edit)
    passed.refused("STATE_DIVERGED", *apply, "--yes", **given(tasks=[{"id": "T1", "title": "Other"}]))
    passed.policy(maker_checker={"requireQa": True})
    passed.refused("STATE_DIVERGED", *apply, "--yes", **edit)
    passed.policy()
    passed.ok("debt", "add", "--title", "Meanwhile")
    passed.refused("STATE_DIVERGED", *apply, "--yes", **edit)


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ({"tasks": [{"id": "T9", "title": "x"}]}, "add-emergent"),
        ({"tasks": [{"id": "T1", "depends_on": ["T3"]}]}, "a cycle"),
        ({"tasks": [{"id": "T1", "depends_on": ["T9"]}]}, "no task T9"),
        ({"tasks": [{"id": "T1", "checks": ["[NEEDS CLARIFICATION: how?]"]}]}, "marker"),
        ({"tasks": [{"id": "T1", "action": "cancel"}]}, "has passed"),
        ({"tasks": [{"id": "T1", "title": "Do T1"}]}, "changes nothing"),
        ({"scenarios": [{"id": "S2", "given": "x"}]}, "a new scenario needs"),
        ({"requirements": [{"id": "R1", "action": "remove"}]}, "T4 still delivers S1"),
        ({"sprint": {"n": 2, "slug": "second"}}, "another sprint"),
    ],
)
def test_a_change_that_would_break_the_plan_is_refused(passed, edit, said):
    assert said in passed.refused("INVALID_INPUT", *UPDATE, **given(**edit))["message"]


def test_a_requirement_goes_together_with_the_tasks_that_deliver_it(project):
    project.plan(task("T1"), task("T2", scenario_refs=["S1"]), scenarios=[SCENARIO])
    project.amend(requirements=[{"id": "R1", "action": "remove"}], tasks=[{"id": "T2", "action": "cancel"}])
    project.finish("T1")
    assert project.state()["spec"]["scenarios"] == []
    assert project.ok("close-sprint", "--yes")["outcome"] == "partial"


def test_what_a_closed_sprint_was_held_to_is_frozen(passed):
    passed.ok("close-sprint", "--yes")
    error = passed.refused("INVALID_INPUT", *UPDATE, **given(requirements=[{"id": "R1", "statement": "It rents."}]))
    assert "closed sprint" in error["message"]
    assert passed.amend(requirements=[{"id": "R2", "statement": "It rents."}])["changedRequirementIds"] == ["R2"]


def test_the_roadmap_is_retitled_reordered_and_extended_and_debt_follows_its_sprint(passed):
    passed.ok("debt", "add", "--title", "For the third", "--target", "3")
    passed.amend(
        "--roadmap", updates=[{"n": 2, "title": "Later"}], order=[3, 2], add=[{"slug": "more", "title": "More"}]
    )
    state = passed.state()
    assert [(s["n"], s["title"]) for s in state["roadmap"]["sprints"]] == [
        (1, "First"),
        (2, "Third"),
        (3, "Later"),
        (4, "More"),
    ]
    assert state["debt"][0]["targetSprint"] == 2


@pytest.mark.parametrize("edit", [{"cancel": [1]}, {"updates": [{"n": 9, "title": "x"}]}, {"order": [2]}, {}])
def test_only_planned_sprints_can_change(passed, edit):
    passed.refused("INVALID_INPUT", *ROADMAP, **given(**edit))


def test_planning_skips_a_cancelled_sprint_and_shows_what_must_not_be_dropped(passed):
    passed.ok("debt", "add", "--title", "Refunds", "--target", "2")
    assert "debt-1" in passed.amend("--roadmap", cancel=[2])["warnings"][0]
    passed.ok("close-sprint", "--recommendation", "Do refunds first.", "--yes")
    text = passed.text("plan", "--from", "-", stdin=json.dumps(sprint_plan(slug="third")))
    for line in ("Planned sprint 3", "Do refunds first.", "debt-1 (medium, open, sprint 2) Refunds"):
        assert line in text


def test_the_examples_apply_to_the_example_plan(project):
    project.ok("plan", "--from", "-", stdin=project.text("plan", "--example"))
    for kind in ("--update-active", "--roadmap"):
        assert project.apply("plan", kind, "--from", "-", stdin=project.text("plan", kind, "--example"))["changes"]


def test_lowering_a_risk_is_called_out(passed):
    [warning] = passed.ok(*UPDATE, **given(tasks=[{"id": "T1", "risk": "low"}]))["warnings"]
    assert "checks alone: T1" in warning


def test_an_input_that_changes_nothing_names_the_keys_that_were_ignored(passed):
    assert "wishes" in passed.refused("INVALID_INPUT", *UPDATE, **given(wishes=["More."]))["message"]
