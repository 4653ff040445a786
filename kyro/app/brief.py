"""Build the brief, which tells an agent all that it needs for the next step."""

from shlex import quote
from typing import TYPE_CHECKING, cast

from kyro.app.reminders import reminders, retro_proposals
from kyro.app.session import Answer, scope_to_name
from kyro.app.task_brief import NO_TASK, task_part
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, State, Task
from kyro.domain.plan.planning import carried_over, next_sprint_number
from kyro.domain.plan.questions import open_questions
from kyro.domain.plan.requirements import requirements_of, wanted
from kyro.domain.records import debt, risks
from kyro.domain.sprint.owners import is_anothers, owner
from kyro.domain.sprint.routing import Action, Route, next_planned, route, scope_status
from kyro.domain.sprint.steps import (
    blockers,
    first_command,
    in_scope,
    left_to_build,
    next_command,
    take_another,
    task_command,
)
from kyro.domain.sprint.tasks import (
    all_tasks,
    awaits_review,
    is_ready,
    needs_a_person,
    passed_ids,
    standing,
    task_summary,
)
from kyro.domain.text import by_id
from kyro.store.load import load_policy, load_project
from kyro.store.settings import setting
from kyro.store.workspace import Workspace
from kyro.views.brief import brief_text, room_for_memory

if TYPE_CHECKING:
    from kyro.app.change import Change

# For each route: the mode of the sprint-forge skill, then the budget class, reasoning tier and token budget that
# wrappers written for the TypeScript Kyro read.
GUIDANCE: dict[Action, tuple[str, str, str, int]] = {
    "init": ("analyze", "brief", "deep", 1500),
    "clarify": ("clarify", "brief", "light", 1500),
    "plan_sprint": ("plan", "brief", "deep", 1500),
    "execute_task": ("execute", "execute", "standard", 2500),
    "review_task": ("review", "review", "standard", 2500),
    "resolve_blocker": ("blocked", "brief", "standard", 1500),
    "qa_or_close": ("close", "close", "standard", 3200),
    "close_sprint": ("close", "close", "standard", 3200),
    "await_scope_completion": ("finish", "brief", "light", 1500),
    "done": ("finish", "brief", "light", 1500),
}


def with_next_step(change: "Change", answer: Answer) -> Answer:
    """End a verb's answer with the next brief, so that the agent needs no call to ask for it."""
    if answer.phase != "preview":
        try:
            answer.data["next"] = build_brief(change.session.workspace, change.state, agent=change.session.agent)
        except KyroError as error:
            # The change is already on disk, so this must not look like a refusal.
            change.warnings.append(f"the change is saved, but the next step cannot be shown: {error.message}")
    return answer


def build_brief(
    workspace: Workspace,
    state: State | None,
    task_id: str | None = None,
    verbosity: str = "detailed",
    agent: str | None = None,
) -> Json:
    project, step = load_project(workspace), route(state, agent)
    mode, budget_class, tier, tokens = GUIDANCE[step.action]
    task = by_id(all_tasks(state), task_id) if state and task_id else step.task
    command = next_command(state, step, load_policy(workspace)) if state else first_command(set_up=workspace.exists)
    if state and task and task is not step.task and step.action != "clarify" and _can_act_on(state, task):
        command = task_command(task)
    other_scope = scope_to_name(workspace, state["scope"]) if state else None
    brief: Json = {
        "schemaVersion": 1,
        "packMode": "scope" if task_id is None else "task",
        "verbosity": verbosity,
        "nextAction": step.action,
        "nextTaskId": step.task_id,
        "nextCommand": command and in_scope(command, other_scope),
        **_scope_part(state, step, task, other_scope),
        **(task_part(state, task, project) if state and task else NO_TASK),
        "principles": [p for p in project.get("principles", []) if p["severity"] == "non-negotiable"],
        "projectChecks": [] if task else project.get("checks", []),
        "delegationEnabled": setting(workspace, "execution.delegationEnabled"),
        "warnings": [f"the sprint has no task {task_id}"] if task_id and not task else [],
        "routing": {"modes": [mode]},
        "budgetClass": budget_class,
        "reasoningTier": tier,
        "maxContextTokens": tokens,
        "budgetGuidance": "The brief is complete; do not read sprint.json.",
    }
    brief["cliRecipes"] = (
        [{"id": step.action, "purpose": "the next step", "command": brief["nextCommand"]}] if command else []
    )
    if task and task["status"] != "done" and is_anothers(task, agent):
        brief["warnings"].append(
            in_scope(_belongs_to_another(task, agent, is_chosen=task is not step.task), other_scope)
        )
    if state and mode == "close":
        brief |= retro_proposals(workspace, all_tasks(state))
    brief |= reminders(workspace, state, project, brief, room_for_memory(brief))
    return brief | {"estimatedTokens": len(brief_text(brief)) // 4}


def _belongs_to_another(task: Task, agent: str | None, *, is_chosen: bool) -> str:
    fact = f"{owner(task)} is working on {task['id']}"
    if agent is None:
        return f"{fact}. If that is not you, leave it. {take_another(task)}"
    if is_chosen:
        return f"{fact}. {take_another(task)}"
    return (
        f"{fact}, and no other task is ready. Wait, or if the user agrees: kyro start {quote(task['id'])} --take-over"
    )


def _can_act_on(state: State, task: Task) -> bool:
    blocked = standing(task) == "blocked" or needs_a_person(task)
    return blocked or awaits_review(task) or is_ready(task, passed_ids(all_tasks(state)))


def _scope_part(state: State | None, step: Route, task: Task | None, other_scope: str | None) -> Json:
    if state is None:
        nothing: Json = dict.fromkeys(
            (
                "scope",
                "status",
                "objective",
                "activeSprintSlug",
                "activeSprintObjective",
                "handoffNote",
                "completion",
                "retirement",
            )
        )
        lists = ("specRequirements", "specNonGoals", "specOpenQuestions", "blockers", "reviewPending", "reopenHistory")
        return nothing | {key: [] for key in lists} | {"openDebtCount": 0, "execution": _execution([])}
    sprint, spec, handoff = state["activeSprint"], state["spec"], cast(Json, state["handoff"])
    tasks = all_tasks(state)
    linked = set(requirements_of(state, [task] if task else []))
    part: Json = {
        "scope": state["scope"],
        "status": scope_status(state, step),
        "objective": state["objective"],
        "activeSprintNumber": sprint and sprint["n"],
        "activeSprintSlug": sprint and sprint["slug"],
        "activeSprintObjective": sprint and sprint["objective"],
        "taskSummary": task_summary(tasks),
        "openDebtCount": len(debt.open_debt(state)),
        "specRequirements": [r for r in spec["requirements"] if r["id"] in linked] if task else wanted(state),
        "specNonGoals": spec["nonGoals"],
        "specOpenQuestions": open_questions(state) if step.action == "clarify" else [],
        "handoffNote": handoff["note"],
        "envelope": {
            key: handoff[key] for key in ("outputDir", "assumptions", "pendingDecisions", "discarded") if key in handoff
        },
        "blockers": blockers(state, other_scope),
        "reviewPending": [task["id"] for task in tasks if awaits_review(task)],
        "execution": _execution(tasks),
        "completion": state.get("completion"),
        "retirement": state.get("retirement"),
        "reopenHistory": state.get("completionHistory", []),
    }
    if task is None:
        part |= {"risks": risks.current(state), "unbuiltRequirements": left_to_build(state, step, other_scope)}
    if step.action == "plan_sprint":
        part |= _planning_part(state)
    elif step.action in ("qa_or_close", "close_sprint") and sprint:
        part |= {"definitionOfDone": sprint["definitionOfDone"], "debt": debt.open_debt(state)}
    elif step.action == "await_scope_completion":
        part["debt"] = debt.unresolved(state)
    return part


def _execution(tasks: list[Task]) -> Json:
    passed = passed_ids(tasks)
    started = [task for task in tasks if standing(task) == "in_progress"]
    return {
        "readyTaskIds": [task["id"] for task in tasks if is_ready(task, passed)],
        "inProgress": [{"id": task["id"], "title": task["title"], "owner": owner(task)} for task in started],
    }


def _planning_part(state: State) -> Json:
    carried = carried_over(state)
    return {
        "nextSprint": next_planned(state),
        "nextSprintNumber": next_sprint_number(state),
        "successCriteria": state["successCriteria"],
        "previousSprint": state["previousSprint"],
        "recommendations": carried["recommendations"],
        "debt": carried["dueDebt"],
        "unscheduledDebt": [item for item in debt.unresolved(state) if item["targetSprint"] is None],
        "clarifications": state["clarifications"],
    }
