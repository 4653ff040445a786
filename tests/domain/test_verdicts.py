import pytest

from kyro.domain.sprint.verdicts import has_current_qa, void_broken_passes, void_verdict
from tests.domain.states import audited, disposed, evidence, passed, scope, sprint, task, verdict

MEANING = {
    "description": "Other.",
    "context": "Other.",
    "files_to_touch": ["other.py"],
    "acceptance_criteria": ["Other."],
    "depends_on": ["T0"],
    "checks": ["other"],
    "risk": "high",
    "kind": "fix",
    "evidence": evidence(summary="Other."),
}
SAME_MEANING = {"title": "Other", "scenario_refs": ["S1"], "parallel": True, "risk": "medium", "checks": []}


@pytest.mark.parametrize("key", MEANING)
def test_a_change_to_what_was_judged_moves_the_pass_into_the_past(key):
    changed = passed() | {key: MEANING[key]}
    void_broken_passes(scope(changed))
    assert (changed["verdict"], changed["pastVerdicts"]) == (None, [passed()["verdict"]])


@pytest.mark.parametrize("key", SAME_MEANING)
def test_a_change_of_presentation_or_a_default_spelled_out_keeps_the_pass(key):
    changed = passed() | {key: SAME_MEANING[key]}
    void_broken_passes(scope(changed))
    assert changed["verdict"] == passed()["verdict"]


def test_a_fail_stands_though_its_task_has_changed():
    failed = task(verdict=verdict("fail", seal="other"))
    void_broken_passes(scope(failed))
    assert failed["verdict"]["result"] == "fail"


def test_voiding_twice_adds_the_verdict_once_after_the_earlier_ones():
    judged = passed(pastVerdicts=[verdict("fail")])
    void_verdict(judged)
    void_verdict(judged)
    assert [past["result"] for past in judged["pastVerdicts"]] == ["fail", "pass"]


@pytest.mark.parametrize(
    ("change", "is_current"),
    [
        ({"title": "Other"}, True),
        ({"definitionOfDone": ["More."]}, False),
        ({"emergentTasks": [task("E1")]}, False),
        ({"phases": sprint(passed(description="Other."), disposed("T2"))["phases"]}, False),
        ({"phases": sprint(passed(), disposed("T2", "deferred"))["phases"]}, False),
        ({"qa": []}, False),
        ({"qa": [*audited(passed(), disposed("T2"))["qa"], {"verdict": "fail"}]}, False),
    ],
    ids=["title", "definition of done", "new task", "new pass", "disposition", "no audit", "later fail"],
)
def test_a_qa_pass_is_current_only_while_it_is_the_last_and_the_outcomes_stand(change, is_current):
    assert has_current_qa(audited(passed(), disposed("T2")) | change) is is_current
