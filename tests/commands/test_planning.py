import json

import pytest

from tests.support import scope_plan, sprint_plan, task

PLAN = ("plan", "--from", "-")
ODD_VALUES = [None, 1.0, "", "\ud800", [[]], {"id": []}]


def slots(parent):
    for key, value in list(parent.items() if isinstance(parent, dict) else enumerate(parent)):
        yield parent, key
        if isinstance(value, dict | list):
            yield from slots(value)


def test_the_example_is_a_plan_without_warnings(project):
    data = project.ok(*PLAN, stdin=project.text("plan", "--example"))
    assert (data["nextAction"], data["warnings"]) == ("execute_task", [])


def test_every_problem_is_reported_at_once_with_its_place(project):
    tasks = [
        task("T1", depends_on=["T2"], acceptance_criteria=[]),
        task("T2", depends_on=["T1", "T9"], files_to_touch=["a/../../b"]),
        task("t2", checks=["run [NEEDS CLARIFICATION: what?]"], scenario_refs=["S9"], check=["true"]),
    ]
    error = project.refused("INVALID_INPUT", *PLAN, stdin=json.dumps(scope_plan("../up") | sprint_plan(*tasks)))
    places = {line.split(":")[0].removeprefix("phases[0].tasks") for line in error["details"]["problems"]}
    expected = "scope [0].acceptance_criteria [0].depends_on [1].depends_on[1] [1].files_to_touch[0] [2].id"
    assert places == {*expected.split(), "[2].checks[0]", "[2].scenario_refs[0]", "[2].check"}


@pytest.mark.parametrize("odd", ODD_VALUES, ids=ascii)
def test_an_odd_value_anywhere_in_a_plan_is_never_a_crash(project, odd):
    (project.root / ".git").rename(project.root / "no-git")
    given = project.ok("plan", "--example")["example"]
    for parent, key in slots(given):
        kept, parent[key] = parent[key], odd
        result = project.run(*PLAN, "--dry-run", stdin=json.dumps(given))
        assert result.code in (0, 1), result.err
        parent[key] = kept


def test_a_sprint_numbered_as_a_decimal_is_archived_under_a_whole_number(project):
    project.plan(roadmap={"sprints": [{"n": 1.0, "slug": "first", "title": "First"}]})
    project.finish("T1")
    assert project.ok("close-sprint", "--yes")["narrative"].endswith("sprint-001-first.md")


def test_the_next_sprint_is_planned_from_what_the_last_one_left(project):
    project.plan(sprints=("first", "second"))
    project.finish("T1")
    project.ok("debt", "add", "--title", "No refunds", "--target", "2")
    brief = project.text("close-sprint", "--yes", "--recommendation", "Start with tax.")
    assert all(text in brief for text in ("2 (second)", "No refunds", "Start with tax."))
    assert project.ok(*PLAN, stdin=json.dumps(sprint_plan(slug="second")))["next"]["activeSprintNumber"] == 2


def test_an_answer_replaces_its_marker_as_plain_text(project):
    assert project.plan(task("T1", description="In [NEEDS CLARIFICATION: which unit?]."))["nextAction"] == "clarify"
    project.refused("CLARIFICATION_REQUIRED", "record-evidence", "T1", "--summary", "Guessed.")
    assert project.ok("clarify", "--question", "1", "--answer", r"\1 grams")["nextAction"] == "execute_task"
    assert project.task("T1")["description"] == r"In \1 grams."


def test_a_file_of_answers_applies_whole_or_not_at_all(project):
    def answers(*questions):
        return json.dumps({"resolutions": [{"target": {"text": text}, "answer": "Yes."} for text in questions]})

    project.plan(spec={"openQuestions": ["Tax?", "Refunds?"]})
    project.refused("INVALID_INPUT", "clarify", "--from", "-", stdin=answers("1", "Other?"))
    assert project.ok("clarify", "--from", "-", stdin=answers("1", "2"))["resolved"] == ["Tax?", "Refunds?"]


def test_a_missing_answer_neither_settles_nor_opens_a_question(project):
    project.plan(spec={"openQuestions": ["Tax?"]})
    project.refused("INVALID_INPUT", "clarify", "--question", "1")
    assert project.run("clarify", "--question", "1", "--answer", " ").code == 2


def test_a_refused_plan_gives_a_hint_for_the_scope_that_it_names(project):
    project.plan()
    project.ok(*PLAN, stdin=json.dumps(scope_plan("blog", spec={"openQuestions": ["Comments?"]})))
    error = project.refused("NOT_READY_TO_PLAN", *PLAN, stdin=json.dumps({"scope": "blog"} | sprint_plan()))
    assert error["remedy"].startswith("kyro clarify --scope blog ")
