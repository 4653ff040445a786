import pytest

from kyro.domain.sprint.dispositions import dispose
from kyro.domain.sprint.tasks import all_tasks, find_task
from tests.domain.states import ACT, disposed, owed, passed, refused, roadmap, scope, task, verdict


def take_out(state, kind, target=None, name="T1"):
    dispose(state, subject := find_task(state, name), kind, "No time.", target, ACT)
    return subject


def waiting(graph):
    return scope(*(task(name, depends_on=awaited) for name, awaited in graph.items()))


@pytest.fixture
def state():
    return scope(
        task(status="blocked", verdict=verdict("fail")),
        passed("T2"),
        disposed("T3"),
        roadmap=roadmap("active", "planned", "cancelled"),
        debt=[owed(), owed("debt-2", status="resolved")],
    )


def test_a_cancelled_task_loses_its_block_and_its_verdict_and_leaves_no_debt(state):
    assert take_out(state, "cancelled") == disposed(pastVerdicts=[verdict("fail")])
    assert len(state["debt"]) == 2


@pytest.mark.parametrize(
    ("target", "stored", "new_debt"),
    [
        (None, {"kind": "debt", "id": "debt-3"}, [("Do T1", "open", None)]),
        ("Sprint: 2", {"kind": "sprint", "id": "2"}, [("Do T1", "deferred", 2)]),
        ("debt:DEBT-1", {"kind": "debt", "id": "debt-1"}, []),
    ],
)
def test_a_deferred_task_always_has_a_debt_item_to_hold_its_place(state, target, stored, new_debt):
    assert take_out(state, "deferred", target)["disposition"]["target"] == stored
    assert [(item["title"], item["status"], item["targetSprint"]) for item in state["debt"][2:]] == new_debt


@pytest.mark.parametrize(
    ("kind", "target", "code", "saying"),
    [
        ("cancelled", "sprint:2", "INVALID_INPUT", "goes nowhere"),
        ("deferred", "debt:debt-2", "INVALID_INPUT", "would vanish"),
        ("deferred", "debt:debt-9", "DEBT_NOT_FOUND", "no debt-9"),
        ("deferred", "sprint:1", "INVALID_INPUT", "planned: 2$"),
        ("deferred", "sprint:3", "INVALID_INPUT", "planned: 2$"),
        ("deferred", "task:2", "INVALID_INPUT", "planned: 2$"),
        ("superseded", None, "INVALID_INPUT", "names the one that replaces it"),
        ("superseded", "task:T1", "INVALID_INPUT", "T1 cannot replace T1"),
        ("superseded", "task:T3", "INVALID_INPUT", "T3 cannot replace T1"),
        ("superseded", "task:T9", "TASK_NOT_FOUND", "no task T9"),
    ],
)
def test_a_target_that_cannot_take_the_work_is_refused(state, kind, target, code, saying):
    with refused(code, saying):
        take_out(state, kind, target)


@pytest.mark.parametrize(("name", "saying"), [("T2", "has passed"), ("T3", "already cancelled")])
def test_a_settled_task_cannot_be_taken_out(state, name, saying):
    with refused("INVALID_INPUT", saying):
        take_out(state, "deferred", name=name)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"T1": [], "T2": [], "T3": ["T1"]}, {"T3": ["T2"]}),
        ({"T1": [], "T2": [], "T3": ["T1", "T2"]}, {"T3": ["T2"]}),
        ({"T0": [], "T1": ["T0"], "T2": ["T1"]}, {"T2": ["T0"]}),
    ],
    ids=["waits for the heir", "and only once", "the heir inherits"],
)
def test_those_who_waited_for_a_superseded_task_wait_for_what_replaces_it(before, after):
    state = waiting(before)
    assert take_out(state, "superseded", "task:T2")["disposition"]["target"] == {"kind": "task", "id": "T2"}
    assert {each["id"]: each["depends_on"] for each in all_tasks(state)} == before | after


def test_a_replacement_that_would_make_a_loop_is_refused():
    with refused("INVALID_INPUT", "T2 > T3 > T2"):
        take_out(waiting({"T1": [], "T2": ["T3"], "T3": ["T1"]}), "superseded", "task:T2")
