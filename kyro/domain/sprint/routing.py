"""Work out the next step and every status from the state. They are stored only for others who read the file."""

from typing import Literal, NamedTuple

from kyro.domain.model import Phase, PlannedSprint, Sprint, State, Task
from kyro.domain.plan.questions import open_questions
from kyro.domain.plan.requirements import unbuilt
from kyro.domain.records.debt import unresolved
from kyro.domain.sprint.owners import first_choice, is_same, owner
from kyro.domain.sprint.tasks import (
    all_tasks,
    awaits_review,
    is_disposed,
    is_ready,
    is_settled,
    passed_ids,
    sprint_number,
    sprint_tasks,
)
from kyro.domain.sprint.verdicts import has_current_qa

Action = Literal[
    "init",
    "clarify",
    "plan_sprint",
    "execute_task",
    "review_task",
    "resolve_blocker",
    "qa_or_close",
    "close_sprint",
    "await_scope_completion",
    "done",
]


class Route(NamedTuple):
    action: Action
    task: Task | None = None

    @property
    def task_id(self) -> str | None:
        return self.task["id"] if self.task else None


def route(state: State | None, agent: str | None = None) -> Route:
    """Return the next step for the agent of that name, or for anyone."""
    if state is None:
        return Route("init")
    if has_ended(state):
        return Route("done")
    if open_questions(state):
        return Route("clarify")
    if state["activeSprint"]:
        return _route_sprint(state["activeSprint"], agent)
    if next_planned(state) or _was_just_reopened(state):
        return Route("plan_sprint")
    leaves_a_must = bool(state["ledger"] and unbuilt(state))
    return Route("await_scope_completion" if leaves_a_must or unresolved(state) else "done")


def _route_sprint(sprint: Sprint, agent: str | None) -> Route:
    tasks = sprint_tasks(sprint)
    passed = passed_ids(tasks)
    to_do = first_choice([task for task in tasks if is_ready(task, passed)], agent)
    to_review = list(filter(awaits_review, tasks))
    if to_do and to_do["status"] == "in_progress" and is_same(owner(to_do), agent):
        # Others' work can wait for its review until this agent has finished what it began.
        to_review = [task for task in to_review if is_same(owner(task), agent)]
    if to_review:
        return Route("review_task", to_review[0])
    if to_do:
        return Route("execute_task", to_do)
    if not all(map(is_settled, tasks)):
        return Route("resolve_blocker")
    return Route("close_sprint" if has_current_qa(sprint) else "qa_or_close")


def has_ended(state: State) -> bool:
    return bool(state.get("completion") or state.get("retirement"))


def planned_sprints(state: State) -> list[PlannedSprint]:
    last = sprint_number(state)
    ahead = [entry for entry in state["roadmap"]["sprints"] if entry["n"] > last and entry["state"] != "cancelled"]
    return sorted(ahead, key=lambda entry: entry["n"])


def next_planned(state: State) -> PlannedSprint | None:
    return next(iter(planned_sprints(state)), None)


def _was_just_reopened(state: State) -> bool:
    history = state.get("completionHistory")
    if not history:
        return False
    if "afterSprint" in history[-1]:
        return bool(history[-1]["afterSprint"] == sprint_number(state))
    # The TypeScript Kyro records only in its stored route whether a sprint has closed since.
    return state["handoff"]["nextAction"] in ("plan_sprint", "clarify")


def phase_status(phase: Phase) -> str:
    statuses = {task["status"] for task in phase["tasks"] if not is_disposed(task)}
    if "blocked" in statuses:
        return "blocked"
    if phase["tasks"] and statuses <= {"done"}:
        return "done"
    return "active" if statuses & {"done", "in_progress"} else "pending"


def sprint_status(sprint: Sprint) -> str:
    tasks = sprint_tasks(sprint)
    if all(task["status"] == "pending" and not task["evidence"] and not is_disposed(task) for task in tasks):
        return "planned"
    return "complete" if all(task["status"] == "done" or is_disposed(task) for task in tasks) else "executing"


def scope_status(state: State, step: Route) -> str:
    if state.get("retirement"):
        return "retired"
    if step.action == "done":
        return "completed"
    if state["activeSprint"] is None:
        return "planning"
    stuck = any(task["status"] == "blocked" and not is_disposed(task) for task in all_tasks(state))
    return "blocked" if stuck or state["handoff"]["blockers"] or step.action == "resolve_blocker" else "active"


def store_derived(state: State, today: str) -> None:
    step = route(state)
    state["status"] = scope_status(state, step)
    if sprint := state["activeSprint"]:
        sprint["status"] = sprint_status(sprint)
        for phase in sprint["phases"]:
            phase["status"] = phase_status(phase)
    if (state["handoff"]["nextAction"], state["handoff"]["nextTaskId"]) != (step.action, step.task_id):
        state["handoff"].update({"nextAction": step.action, "nextTaskId": step.task_id, "lastUpdated": today})
