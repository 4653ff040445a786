"""Turning a plan that has been checked into a scope, a sprint and tasks."""

from kyro.domain.digests import new_uid
from kyro.domain.errors import KyroError
from kyro.domain.model import Json, Phase, Sprint, State, Task
from kyro.domain.plan.questions import require_no_questions
from kyro.domain.plan.scenarios import upsert
from kyro.domain.records.debt import due_by
from kyro.domain.sprint.routing import next_planned, route
from kyro.domain.sprint.tasks import sprint_number, sprint_tasks
from kyro.domain.text import next_id, unique

SCOPE_KEYS = ("title", "objective", "successCriteria", "spec", "roadmap")
SPRINT_KEYS = ("sprint", "phases", "definitionOfDone", "scenarios")


def new_scope(name: str, plan: Json) -> State:
    spec = plan.get("spec", {})
    roadmap = plan.get("roadmap") or {"sprints": [plan["sprint"]]}
    sprints = [{**entry, "n": n} for n, entry in enumerate(roadmap["sprints"], 1)]
    return {
        "schemaVersion": 4,
        "scope": name,
        "title": plan["title"],
        "status": "planning",
        "objective": plan["objective"],
        "successCriteria": plan["successCriteria"],
        "spec": {
            "requirements": spec.get("requirements", []),
            "scenarios": spec.get("scenarios", []),
            "nonGoals": spec.get("nonGoals", []),
            "openQuestions": spec.get("openQuestions", []),
        },
        "clarifications": [],
        "conventions": [],
        "adrs": [],
        "roadmap": {
            "plannedSprintCount": len(sprints),
            "sizingRationale": roadmap.get("sizingRationale", ""),
            "sprints": [{"n": s["n"], "slug": s["slug"], "title": s["title"], "state": "planned"} for s in sprints],
        },
        "ledger": [],
        "previousSprint": None,
        "activeSprint": None,
        "debt": [],
        "handoff": {"nextAction": "init", "nextTaskId": None, "blockers": [], "note": "", "lastUpdated": ""},
    }


def with_implied_risk(row: Json) -> Json:
    """A task that has concerns is high-risk."""
    return row | {"risk": "high"} if row.get("concerns") and not row.get("risk") else row


def new_task(row: Json) -> Task:
    row = with_implied_risk(row)
    definition: Json = {
        "id": row["id"],
        "title": row["title"],
        "description": row.get("description", ""),
        "files_to_touch": row.get("files_to_touch", []),
        "context": row.get("context", ""),
        "acceptance_criteria": row["acceptance_criteria"],
        "depends_on": unique(row.get("depends_on", [])),
        "scenario_refs": unique(row.get("scenario_refs", [])),
    }
    optional = {key: row[key] for key in ("checks", "kind", "risk", "concerns", "parallel") if row.get(key)}
    return {**definition, **optional, "status": "pending", "evidence": None, "verdict": None}  # type: ignore[typeddict-item]


def add_emergent(sprint: Sprint, row: Json) -> Task:
    task = new_task({"id": next_id("E", (task["id"] for task in sprint_tasks(sprint))), **row})
    task["uid"] = new_uid(task)
    sprint["emergentTasks"].append(task)
    return task


def next_sprint_number(state: State) -> int:
    if planned := next_planned(state):
        return planned["n"]
    return max([sprint_number(state), *(entry["n"] for entry in state["roadmap"]["sprints"])]) + 1


def carried_over(state: State) -> Json:
    """Return what the next sprint's plan must consider: the last sprint's recommendations, and the debt that is due."""
    recommendations = state["ledger"][-1].get("recommendations", []) if state["ledger"] else []
    return {"recommendations": recommendations, "dueDebt": due_by(state, next_sprint_number(state))}


def require_no_sprint(state: State) -> None:
    if sprint := state["activeSprint"]:
        message = f"sprint {sprint['n']} of {state['scope']} is still active"
        raise KyroError("SPRINT_ALREADY_ACTIVE", message, "kyro next")


def require_ready_to_plan(state: State) -> None:
    require_no_sprint(state)
    try:
        require_no_questions(state)
    except KyroError as error:
        raise KyroError("NOT_READY_TO_PLAN", error.message, error.remedy) from None
    if route(state).action != "plan_sprint":
        remedy = 'kyro scope reopen --reason "why" --yes'
        raise KyroError("NOT_READY_TO_PLAN", f"{state['scope']} has no sprint left to plan", remedy)


def begin_sprint(state: State, plan: Json) -> Sprint:
    head = plan["sprint"]
    sprint: Sprint = {
        "n": next_sprint_number(state),
        "slug": head["slug"],
        "title": head["title"],
        "objective": head["objective"],
        "status": "planned",
        "phases": [new_phase(phase) for phase in plan["phases"]],
        "emergentTasks": [],
        "definitionOfDone": plan["definitionOfDone"],
    }
    roadmap = state["roadmap"]
    if planned := next_planned(state):
        planned.update({"slug": sprint["slug"], "title": sprint["title"], "state": "active"})
    else:
        roadmap["sprints"].append(
            {"n": sprint["n"], "slug": sprint["slug"], "title": sprint["title"], "state": "active"}
        )
        roadmap["plannedSprintCount"] = len(roadmap["sprints"])
    upsert(state["spec"]["scenarios"], plan.get("scenarios", []))
    state["activeSprint"] = sprint
    return sprint


def new_phase(row: Json) -> Phase:
    tasks = [new_task(task) for task in row["tasks"]]
    return {
        "id": row["id"],
        "title": row["title"],
        "objective": row.get("objective", ""),
        "status": "pending",
        "tasks": tasks,
    }
