"""Risks: what may go wrong, and the response. One stays open, from sprint to sprint, until it is settled."""

from kyro.domain.digests import new_uid
from kyro.domain.errors import invalid
from kyro.domain.model import Act, Json, Risk, State, Task
from kyro.domain.plan.requirements import requirements_of
from kyro.domain.sprint.tasks import sprint_number
from kyro.domain.text import by_id, listing, next_id, unique


def all_risks(state: State) -> list[Risk]:
    return state.get("risks", [])


def open_risks(state: State) -> list[Risk]:
    return [risk for risk in all_risks(state) if "settled" not in risk]


def with_status(state: State, risk: Risk) -> Json:
    """Add `status`: settled, carried if a sprint has closed while the risk was open, or else open."""
    was_carried = bool(state["ledger"]) and state["ledger"][-1]["n"] >= risk["origin"]
    return {**risk, "status": "settled" if "settled" in risk else "carried" if was_carried else "open"}


def listed(state: State) -> list[Json]:
    return [with_status(state, risk) for risk in all_risks(state)]


def current(state: State) -> list[Json]:
    return [with_status(state, risk) for risk in open_risks(state)]


def of_sprint(state: State) -> list[Json]:
    """Return what a close of the active sprint reports: the risks that were settled in it, and those it carries."""
    settled = [risk for risk in all_risks(state) if risk.get("settled", {}).get("sprint") == sprint_number(state)]
    return [with_status(state, risk) for risk in settled] + [risk | {"status": "carried"} for risk in current(state)]


def find_risk(state: State, risk_id: str) -> Risk:
    risk = by_id(all_risks(state), risk_id)
    if risk is None:
        known = listing(risk["id"] for risk in all_risks(state))
        raise invalid(f"there is no {risk_id}; the risks are: {known}", "kyro risk list")
    return risk


def add(state: State, title: str, response: str, tasks: list[str], requirements: list[str]) -> Risk:
    """Record a risk. `tasks` are of the active sprint; between sprints, the risk belongs to the coming one."""
    sprint = sprint_number(state) + (state["activeSprint"] is None)
    risk: Risk = {
        "id": next_id("risk-", (risk["id"] for risk in all_risks(state))),
        "title": title,
        "response": response,
        "requirements": unique(requirements),
        "tasks": unique(tasks),
        "sprint": sprint,
        "origin": sprint,
    }
    risk["uid"] = new_uid(risk)
    state.setdefault("risks", []).append(risk)
    return risk


def take_from_plan(state: State, rows: list[Json]) -> None:
    """Record a plan's risks. One that has an id is on record already, and the plan says where it now applies."""
    for row in rows:
        if "id" not in row:
            add(state, row["title"], row["response"], row.get("tasks", []), row.get("requirements", []))
            continue
        risk = find_risk(state, row["id"])
        risk["title"], risk["response"] = row.get("title", risk["title"]), row.get("response", risk["response"])
        risk["requirements"] = unique(row.get("requirements", risk["requirements"]))
        if "tasks" in row:
            risk["tasks"], risk["sprint"] = unique(row["tasks"]), sprint_number(state)


def settle(state: State, risk: Risk, note: str, act: Act) -> None:
    if "settled" in risk:
        raise invalid(f"{risk['id']} is already settled", "kyro risk list")
    risk["settled"] = {"note": note, "by": act.by, "at": act.at, "sprint": sprint_number(state)}


def bearing_on(state: State, task: Task) -> list[Risk]:
    """Return the open risks that name the task or its requirements, and those that name nothing in this sprint."""
    requirements, sprint = set(requirements_of(state, [task])), sprint_number(state)

    def bears(risk: Risk) -> bool:
        tasks = risk["tasks"] if risk["sprint"] == sprint else []
        is_general = not tasks and not risk["requirements"]
        return is_general or task["id"] in tasks or not requirements.isdisjoint(risk["requirements"])

    return list(filter(bears, open_risks(state)))
