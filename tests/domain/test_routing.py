import pytest

from kyro.domain.sprint.routing import next_planned, phase_status, route, scope_status, sprint_status, store_derived
from tests.domain.states import (
    TODAY,
    audited,
    closed,
    disposed,
    done,
    evidence,
    handoff,
    owed,
    passed,
    roadmap,
    scope,
    spec,
    sprint,
    task,
)

BLOCKED = task(status="blocked")
AFTER_T1 = task("T2", depends_on=["T1"])
ROUTES = {
    "no scope": (None, "init", None),
    "completed, with a question": (closed(completion={"by": "user"}, spec=spec("Units?")), "done", None),
    "retired, with a sprint ahead": (
        closed(retirement={"by": "user"}, roadmap=roadmap("closed", "planned")),
        "done",
        None,
    ),
    "a question, with a review due": (scope(done(), spec=spec("Units?")), "clarify", None),
    "a marker in a task": (scope(task(context="[NEEDS CLARIFICATION: units?]")), "clarify", None),
    "a review due, behind a ready task": (scope(task(), done("T2"), done("T3")), "review_task", "T2"),
    "two ready tasks": (scope(task(), task("T2")), "execute_task", "T1"),
    "a task in progress": (scope(task(status="in_progress")), "execute_task", "T1"),
    "a task before what it waits for": (scope(AFTER_T1, task()), "execute_task", "T1"),
    "a dependency that has passed": (scope(passed(), AFTER_T1), "execute_task", "T2"),
    "a ready task behind a blocked one": (scope(BLOCKED, task("T2")), "execute_task", "T2"),
    "an emergent task": (scope(activeSprint=sprint(passed(), emergentTasks=[task("E1")])), "execute_task", "E1"),
    "blocked as an older disposition": (scope(disposed(kind="blocked")), "execute_task", "T1"),
    "a blocked dependency": (scope(BLOCKED, AFTER_T1), "resolve_blocker", None),
    "a cancelled dependency": (scope(disposed(), AFTER_T1), "resolve_blocker", None),
    "every task settled": (scope(passed(), disposed("T2")), "qa_or_close", None),
    "a QA pass of other work": (scope(activeSprint=audited(passed(), seal="other")), "qa_or_close", None),
    "a current QA pass": (scope(activeSprint=audited(passed())), "close_sprint", None),
    "a sprint ahead, with debt": (closed(roadmap=roadmap("closed", "planned"), debt=[owed()]), "plan_sprint", None),
    "just reopened": (closed(completionHistory=[{"afterSprint": 0}, {"afterSprint": 1}]), "plan_sprint", None),
    "a close since the reopening": (closed(completionHistory=[{"afterSprint": 0}]), "done", None),
    "reopened by an older writer": (
        closed(completionHistory=[{}], handoff=handoff(nextAction="plan_sprint")),
        "plan_sprint",
        None,
    ),
    "closed since by an older writer": (
        closed(completionHistory=[{}], handoff=handoff(nextAction="done")),
        "done",
        None,
    ),
    "only deferred debt left": (closed(debt=[owed(status="deferred")]), "await_scope_completion", None),
    "only resolved debt left": (closed(debt=[owed(status="resolved")]), "done", None),
    "only a cancelled sprint ahead": (closed(roadmap=roadmap("closed", "cancelled")), "done", None),
}


@pytest.mark.parametrize(("state", "action", "task_id"), ROUTES.values(), ids=ROUTES)
def test_each_situation_has_its_next_step(state, action, task_id):
    assert (route(state).action, route(state).task_id) == (action, task_id)


def test_of_a_roadmap_out_of_order_the_lowest_sprint_still_planned_is_next():
    state = closed(roadmap=roadmap("closed", "cancelled", "planned", "planned"))
    state["roadmap"]["sprints"].reverse()
    assert next_planned(state)["n"] == 3


@pytest.mark.parametrize(
    ("tasks", "of_phase", "of_sprint"),
    [
        ([], "pending", "planned"),
        ([task()], "pending", "planned"),
        ([task(evidence=evidence())], "pending", "executing"),
        ([task(status="in_progress")], "active", "executing"),
        ([done(), task("T2")], "active", "executing"),
        ([BLOCKED, done("T2")], "blocked", "executing"),
        ([disposed(status="blocked"), done("T2")], "done", "complete"),
        ([disposed()], "done", "complete"),
    ],
)
def test_a_phase_and_a_sprint_take_their_status_from_their_tasks(tasks, of_phase, of_sprint):
    assert (phase_status({"tasks": tasks}), sprint_status(sprint(*tasks))) == (of_phase, of_sprint)


@pytest.mark.parametrize(
    ("state", "status"),
    [
        (closed(retirement={"by": "user"}), "retired"),
        (closed(), "completed"),
        (closed(debt=[owed()]), "planning"),
        (scope(disposed(status="blocked"), task("T2")), "active"),
        (scope(BLOCKED, task("T2")), "blocked"),
        (scope(disposed(), AFTER_T1), "blocked"),
        (scope(task(), handoff=handoff(blockers=["No key."])), "blocked"),
    ],
)
def test_a_scope_takes_its_status_from_its_route_and_its_blocks(state, status):
    assert scope_status(state, route(state)) == status


def test_stale_stored_statuses_are_replaced_and_the_date_moves_only_with_the_route():
    state = scope(done(), status="planning")
    store_derived(state, TODAY)
    store_derived(state, "later")
    active = state["activeSprint"]
    assert (state["status"], active["status"], active["phases"][0]["status"]) == ("active", "complete", "done")
    assert state["handoff"] == handoff(nextAction="review_task", nextTaskId="T1", lastUpdated=TODAY)
