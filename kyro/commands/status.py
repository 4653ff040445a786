"""status: where the work stands."""

from collections import Counter
from typing import Any

from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import WATCH, argument
from kyro.app.session import Answer, Session, default_scope, now, require_not_left_out, require_scope
from kyro.domain.model import Json, State, Task
from kyro.domain.records import debt, risks
from kyro.domain.sprint.owners import owner
from kyro.domain.sprint.routing import phase_status, route, scope_status, sprint_status
from kyro.domain.sprint.steps import blockers, first_command, in_scope, left_to_build, next_command
from kyro.domain.sprint.tasks import all_tasks, awaits_review, grade_and_grounds, proof, standing, task_summary
from kyro.store import live_run
from kyro.store.load import Reading, load_local, load_policy, read_scope
from kyro.store.summaries import summaries
from kyro.store.workspace import Workspace
from kyro.views.status import status_text
from kyro.views.terminal import drawn

EMERGENT = {"id": "emergent", "title": "Emergent"}
MODES = ("brief", "full", "debt")


@command(
    "status",
    argument("mode", "|".join(MODES), "how much to show", optional=True, choices=MODES, convert=str.lower),
    WATCH,
    view=status_text,
    terminal_view=drawn(status_text),
    example="kyro status full",
    pre_approved=True,
    rest=Rest("mode"),
    tool=Tool("status", "Where the work stands.", "scope"),
)
def status(session: Session, mode: str = "brief") -> Answer:
    """Show where the work stands."""
    require_not_left_out(session)
    workspace = session.workspace
    scopes = overview(workspace) if not session.scope and len(workspace.scopes()) > 1 else []
    name = require_scope(workspace, session.scope) if session.scope else default_scope(workspace)
    data = _scope_status(session, read_scope(workspace, name), mode) if name else _without_scope(workspace)
    if run := live_run.read(workspace):
        data["run"] = run | {"asOf": now()}
    return Answer({"mode": mode, **data, **({"scopes": scopes} if scopes else {})})


def overview(workspace: Workspace) -> list[Json]:
    active = load_local(workspace).get("activeScope")
    return [{"id": scope, "active": scope == active, **row} for scope, row in summaries(workspace).items()]


def _without_scope(workspace: Workspace) -> Json:
    if scopes := workspace.scopes():
        action, command = None, f"kyro scope set-active {scopes[0]} --yes"
    else:
        action, command = "init", first_command(set_up=workspace.exists)
    empty: Json = dict.fromkeys(("scope", "status", "objective", "activeSprint", "nextTask"))
    counts: Json = {
        "blockers": [],
        "unbuiltRequirements": [],
        "inProgress": [],
        "warnings": [],
        "openDebtCount": 0,
        "pendingReviewCount": 0,
    }
    return empty | counts | {"nextAction": action, "nextCommand": command, "bootstrapRemedy": command}


def _scope_status(session: Session, reading: Reading, mode: str) -> Json:
    state, step = reading.state, route(reading.state, session.agent)
    sprint, tasks = state["activeSprint"], all_tasks(state)
    command, named = next_command(state, step, load_policy(session.workspace)), session.scope and state["scope"]
    data: Json = {
        "scope": state["scope"],
        "title": state["title"],
        "status": scope_status(state, step),
        "objective": state["objective"],
        "activeSprint": sprint and _pick(sprint, "n", "slug", "title", "objective") | {"status": sprint_status(sprint)},
        "nextAction": step.action,
        "nextTaskId": step.task_id,
        "nextTask": step.task and task_rows(state, [step.task])[0],
        "nextCommand": command and in_scope(command, named),
        "blockers": blockers(state, named),
        "unbuiltRequirements": [] if sprint else left_to_build(state, step, named),
        "inProgress": task_rows(state, [task for task in tasks if standing(task) == "in_progress"]),
        "openDebtCount": len(debt.open_debt(state)),
        "pendingReviewCount": sum(map(awaits_review, tasks)),
        "taskSummary": task_summary(tasks),
        "bootstrapRemedy": None,
        "warnings": reading.warnings,
    }
    if mode == "full":
        data |= _full(state)
    elif mode == "debt":
        data |= _debt(state)
    return data


def task_rows(state: State, tasks: list[Task]) -> list[Json]:
    phases = state["activeSprint"]["phases"] if state["activeSprint"] else []
    homes: dict[str, Any] = {task["id"]: phase for phase in phases for task in phase["tasks"]}
    return [
        _pick(task, "id", "title", "status")
        | {"phaseId": (home := homes.get(task["id"], EMERGENT))["id"], "phaseTitle": home["title"]}
        | {"standing": standing(task), "owner": owner(task), "proof": proof(task), **grade_and_grounds(task)}
        for task in tasks
    ]


def _full(state: State) -> Json:
    tasks = all_tasks(state)
    phases = []
    for phase in state["activeSprint"]["phases"] if state["activeSprint"] else []:
        summary = task_summary(phase["tasks"])
        counts = {f"{key}Tasks": summary[key] for key in ("total", "done", "pending", "inProgress", "blocked")}
        phases.append(_pick(phase, "id", "title") | {"status": phase_status(phase)} | counts)
    return {
        "author": state.get("author"),
        "phaseSummary": phases,
        "tasks": task_rows(state, tasks),
        "reviewDebt": task_rows(state, list(filter(awaits_review, tasks))),
        "roadmap": state["roadmap"]["sprints"],
        "ledger": state["ledger"],
        "debt": debt.unresolved(state),
        "risks": risks.current(state),
        "adrSummary": {"total": len(state["adrs"]), "byStatus": dict(Counter(adr["status"] for adr in state["adrs"]))},
        "recentAdrs": [_pick(adr, "id", "title", "status", "date") for adr in state["adrs"][:-6:-1]],
        "handoff": state["handoff"],
        "specEvolution": state.get("specEvolution", []),
        "qa": state["activeSprint"].get("qa", []) if state["activeSprint"] else [],
    }


def _debt(state: State) -> Json:
    items: list[Any] = debt.all_debt(state)

    def grouped(field: str, keys: tuple[str, ...]) -> list[Json]:
        groups = {key: [item for item in items if item[field] == key] for key in keys}
        return [{"key": key, "count": len(group), "items": group} for key, group in groups.items()]

    return {"byStatus": grouped("status", debt.STATUSES), "byPriority": grouped("priority", debt.PRIORITIES)}


def _pick(record: Any, *keys: str) -> Json:
    return {key: record[key] for key in keys}
