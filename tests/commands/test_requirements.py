"""Nothing that was asked for is dropped without a word: unbuilt requirements, and the definition of done."""

import json
import re
import shlex

import pytest

from tests.commands.test_check_try import at_a_terminal
from tests.support import sprint_plan, task

REQUIREMENTS = [
    {"id": "R1", "statement": "It sells things.", "priority": "must"},
    {"id": "R2", "statement": "It refunds things.", "priority": "must"},
    {"id": "R3", "statement": "It wraps gifts.", "priority": "should"},
]
SCENARIOS = [{"id": f"S{n}", "requirement": f"R{n}", "given": "g", "when": "w", "then": "t"} for n in (1, 2, 3)]


def start(project, *tasks, **fields):
    tasks = tasks or [task("T1", scenario_refs=["S1"])]
    project.plan(*tasks, spec={"requirements": REQUIREMENTS, "scenarios": SCENARIOS}, **fields)


def close(project, *words):
    return project.ok("close-sprint", "--yes", *words)


def plan_next(project, *tasks, **fields):
    return project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(*tasks, slug="second") | fields))


def follow(project, command):
    return project.ok(*shlex.split(command)[1:])


def requirement(project, name):
    return next(one for one in project.ok("analyze", "--matrix")["matrix"]["requirements"] if one["id"] == name)


@pytest.fixture
def closed(project):
    """The roadmap is spent, and R2 was never built."""
    start(project)
    project.finish("T1")
    close(project)
    return project


def test_a_must_with_no_passed_work_keeps_the_scope_from_being_done(closed):
    assert closed.route() == ("await_scope_completion", None)
    assert closed.state()["built"] == {"throughSprint": 1, "requirements": ["R1"]}
    for text in (closed.text("next"), closed.text("status")):
        assert "R2 It refunds things." in text and "R3" not in text and "Nothing is left" not in text
        assert "To plan it: kyro scope reopen" in text and "To drop it: kyro requirement drop R2" in text


def test_the_brief_warns_of_it_before_the_close(project):
    start(project)
    assert [need["id"] for need in project.finish("T1")["next"]["unbuiltRequirements"]] == ["R2"]
    project.ok("scenario", "link", "--task", "T1", "--scenario", "S2")
    assert close(project)["nextAction"] == "done"


def test_planning_it_leads_to_done(closed):
    brief = follow(closed, closed.ok("next")["nextCommand"])["next"]
    assert (brief["nextAction"], [need["id"] for need in brief["unbuiltRequirements"]]) == ("plan_sprint", ["R2"])
    plan_next(closed, task("T1", scenario_refs=["S2"]))
    closed.finish("T1")
    assert close(closed)["nextAction"] == "done"


def test_dropping_it_leads_to_done_and_keeps_it_on_record(closed):
    closed.refused("CONFIRMATION_REQUIRED", "requirement", "drop", "R2", "--reason", "No")
    assert follow(closed, closed.ok("next")["unbuiltRequirements"][0]["waysOn"]["drop"])["nextAction"] == "done"
    assert closed.state()["specEvolution"][-1]["changed"] == ["requirement:R2 dropped"]
    assert "R2 (dropped) It refunds things.\n  dropped by user: why it is not needed" in closed.text("why", "R2")
    assert not [gap for gap in closed.ok("analyze", "--matrix")["matrix"]["gaps"] if gap["subject"] == "S2"]
    closed.ok("undo", "--yes")
    assert closed.route() == ("await_scope_completion", None)


def test_work_of_a_closed_sprint_can_still_be_linked_to_what_it_built(closed):
    follow(closed, closed.ok("next")["unbuiltRequirements"][0]["waysOn"]["link"].replace("TASK", "T1"))
    assert closed.route() == ("done", None) and requirement(closed, "R2")["status"] == "claimed"
    closed.refused("INVALID_INPUT", "scenario", "link", "--task", "T1@1", "--scenario", "S2")
    closed.amend(requirements=[{"id": "R4", "statement": "It ships.", "priority": "must"}])
    follow(closed, closed.ok("next")["unbuiltRequirements"][0]["waysOn"]["link"].replace("TASK", "T1@1"))
    assert closed.route() == ("done", None)
    closed.ok("doctor", "--artifacts")


def test_the_last_close_warns_of_a_scenario_that_a_built_must_still_lacks(project):
    start(project, task("T1", scenario_refs=["S1", "S2"]), scenarios=[SCENARIOS[0] | {"id": "S4"}])
    project.finish("T1")
    assert "no task delivers S4 of R1. See: kyro analyze --matrix" in close(project)["warnings"]


def test_only_a_requirement_without_work_can_be_dropped(project):
    start(project, task("T1", scenario_refs=["S1"]), task("T2", scenario_refs=["S2"]))
    project.finish("T1")
    drop = ("requirement", "drop", "--reason", "No", "--yes")
    assert "has passed work" in project.refused("INVALID_INPUT", *drop, "r1")["message"]
    assert "there is no requirement R9" in project.refused("INVALID_INPUT", *drop, "R9")["message"]
    follow(project, project.refused("INVALID_INPUT", *drop, "R2")["remedy"].partition(": ")[2])
    project.ok(*drop, "R2")
    assert "already dropped" in project.refused("INVALID_INPUT", *drop, "R2")["message"]


def test_completing_the_scope_lists_and_records_what_remains(closed):
    assert "no passed work on R2" in closed.refused("CONFIRMATION_REQUIRED", "scope", "complete")["message"]
    assert "R2 stays without passed work: It refunds things." in closed.text("scope", "complete", "--yes")
    assert closed.state()["completion"]["unbuiltRequirements"] == [{"id": "R2", "statement": "It refunds things."}]
    assert closed.route() == ("done", None)
    assert "R2 It refunds things." in closed.text("next") and "Nothing is left" not in closed.text("next")


def test_a_must_that_is_added_after_the_last_close_counts_too(closed):
    closed.amend(requirements=[{"id": "R2", "priority": "could"}])
    assert closed.route() == ("done", None)
    closed.amend(spec={"requirements": [{"id": "R4", "statement": "It ships.", "priority": "must"}]})
    assert [need["id"] for need in closed.ok("next")["unbuiltRequirements"]] == ["R4"]


def test_a_scope_that_an_earlier_version_closed_stays_done_and_its_work_counts_later(closed):
    with closed.editing() as state:
        del state["built"]
    assert closed.route() == ("done", None)
    closed.ok("scope", "reopen", "--reason", "More", "--yes")
    plan_next(closed, task("T1", scenario_refs=["S3"]))
    closed.finish("T1")
    assert [need["id"] for need in close(closed)["next"]["unbuiltRequirements"]] == ["R2"]


@pytest.mark.parametrize("deferred_scenario", ["S1", "S4"])
def test_deferred_work_leaves_a_requirement_partly_met_until_a_later_sprint_builds_it(project, deferred_scenario):
    tasks = task("T1", scenario_refs=["S1"], checks=["true"]), task("T2", scenario_refs=[deferred_scenario])
    more = [SCENARIOS[0] | {"id": "S4"}] if deferred_scenario == "S4" else []
    start(project, *tasks, sprints=("first", "second"), scenarios=more)
    project.finish("T1")
    project.ok("record-evidence", "T2", "--disposition", "deferred", "--reason", "Later")
    close(project)
    assert requirement(project, "R1").items() >= {"status": "partly_met", "grade": None, "deferred": ["T2@1"]}.items()
    assert "R1 (partly met)" in project.text("why", "R1") and "1 partly met" in project.text("analyze", "--matrix")
    plan_next(project, task("T1", scenario_refs=[deferred_scenario]))
    assert requirement(project, "R1")["status"] == "open"
    project.finish("T1")
    assert requirement(project, "R1")["status"] == "claimed"


def test_a_task_that_replaces_another_answers_for_its_requirement(project):
    start(project, task("T1", scenario_refs=["S1"], checks=["true"]), task("T2", scenario_refs=["S1"]), task("T3"))
    project.finish("T1")
    project.ok("record-evidence", "T2", "--disposition", "superseded", "--target", "task:T3", "--reason", "Merged")
    assert requirement(project, "R1")["status"] == "open"
    project.finish("T3")
    assert requirement(project, "R1")["status"] == "claimed"


def test_why_and_the_matrix_go_down_to_the_named_tests(project):
    start(project, task("T1", scenario_refs=["S1"], checks=["true"]))
    project.ok("record-evidence", "T1", "--summary", "Made")
    tie = {"criterion": 1, "test": "test_shop.py::test_old", "failedBefore": False}
    project.set_result("T1", grade="proven", failedBefore=["test_shop.py::test_sells"], proves=[tie])
    project.ok("review", "T1", "--verdict", "pass")
    text = project.text("why", "R1")
    assert "fails without the change: test_shop.py::test_sells" in text
    assert "test_shop.py::test_old (not seen to fail without the change) proves: T1 works." in text
    for form in ("markdown", "mermaid"):
        shown = project.text("analyze", "--matrix", "--format", form).replace("\\", "").replace("#95;", "_")
        assert "test_sells" in shown and "test_old" in shown


def test_a_plan_that_reuses_the_id_of_another_requirements_scenario_is_warned(project):
    start(project, sprints=("first", "second"))
    project.finish("T1")
    close(project)
    warnings = plan_next(project, scenarios=[SCENARIOS[0] | {"requirement": "R2"}])["warnings"]
    assert "S1 replaces an earlier scenario of R1" in warnings[0]


@pytest.fixture
def closable(project):
    start(project)
    project.amend(definitionOfDone=["The docs use std::io.", "It is deployed."])
    project.finish("T1")
    return project


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ([], [None, None]),
        (["--met", "2::Ana"], [None, "Ana"]),
        (["--met", "the docs use std::io.", "--by", "Bo"], ["Bo", None]),
        (["--met", "ALL", "--met", "1::Ana"], ["agent, Ana", "agent"]),
    ],
)
def test_the_close_shows_each_line_of_done_and_stores_who_confirmed_it(closable, words, names):
    assert "2. It is deployed." in closable.text("next")
    shown = closable.text("close-sprint", "--yes", *words)
    assert f"It is deployed. (confirmed by {names[1] or 'no one'})" in shown
    archive = closable.home / "scopes/shop/archive"
    stored = json.loads((archive / "sprint-001-first.checkpoint.json").read_bytes())["close"]["definitionOfDone"]
    assert [entry["confirmedBy"] for entry in stored] == names
    line = f"- [{'x' if names[1] else ' '}] It is deployed. (confirmed by {names[1] or 'no one'})"
    assert line in (archive / "sprint-001-first.md").read_text()


@pytest.mark.parametrize(("typed", "names"), [("y", ["no one"] * 2), ("2", ["no one", "Ana"]), ("ALL", ["Ana"] * 2)])
def test_at_a_terminal_one_answer_closes_the_sprint_and_confirms_lines(closable, typed, names):
    closable.git("config", "user.name", "Ana")
    assert "2. It is deployed." in at_a_terminal(closable, f"{typed}\n", "close-sprint")
    story = (closable.home / "scopes/shop/archive/sprint-001-first.md").read_text()
    assert re.findall(r"confirmed by (.*)\)", story) == names


def test_a_line_that_the_definition_of_done_lacks_is_refused(closable):
    assert "2. It is deployed." in closable.refused("INVALID_INPUT", "close-sprint", "--yes", "--met", "3")["message"]


def test_an_amendment_applies_what_it_has_under_spec(project):
    start(project)
    spec = {
        "requirements": [{"id": "R1", "statement": "It sells fast."}],
        "scenarios": [{"id": "S2", "then": "money is back"}],
        "nonGoals": ["Loans."],
        "openQuestions": ["Which currency?"],
    }
    assert project.amend(spec=spec, requirements=[{"id": "R2", "priority": "could"}])["warnings"] == []
    state = project.state()
    assert state["spec"]["requirements"][0]["statement"] == "It sells fast."
    assert state["specEvolution"][-1]["changed"] == [
        *("requirement:R2 priority", "requirement:R1 statement", "scenario:S2 then"),
        *("scope nonGoals", "scope openQuestions"),
    ]


def test_no_key_of_an_amendment_is_ignored_in_silence(project):
    start(project)
    edit = {"id": "T1", "title": "New", "reason": "The old one misled."}
    done = project.amend(tasks=[edit], spec={"glossary": []})
    assert done["warnings"] == ["spec.glossary is not a key that Kyro reads, and was left out"]
    assert project.state()["specEvolution"][-1]["reason"] == "We learned more. (T1: The old one misled.)"
    both = {"reason": "r", "requirements": [{"id": "R2", "action": "remove", "statement": "Other."}]}
    refusal = project.refused("INVALID_INPUT", "plan", "--update-active", "--from", "-", stdin=json.dumps(both))
    assert "either removed or edited" in refusal["message"]


@pytest.mark.parametrize(("checks", "name"), [(("--check", "true"), "Kyro"), ((), "no one")])
def test_kyro_itself_confirms_that_a_quick_tasks_checks_pass(project, checks, name):
    project.ok("quick", "Typo", *checks)
    project.finish("T1")
    assert f"Its checks pass. (confirmed by {name})" in project.text("close-sprint", "--yes")
