"""Say how well a scenario or a requirement is met. Each is as strong as its weakest task."""

from kyro.domain.model import Json, Requirement
from kyro.domain.sprint.tasks import GRADES

STATUSES = ("proven", "claimed", "partly_met", "open", "uncovered", "dropped")
PASSED = ("proven", "claimed")


def of_scenario(tasks: list[Json]) -> Json:
    """Return a scenario's status and grade, and its deferred tasks that no passed task of a later sprint took up."""
    live = [task for task in tasks if task["status"] != "dropped"]
    last_built = max((task["sprint"] for task in live if task["status"] in PASSED), default=0)
    deferred = [task["key"] for task in tasks if task["standing"] == "deferred" and task["sprint"] >= last_built]
    return _weakest(live, deferred)


def of_requirement(requirement: Requirement, scenarios: list[Json]) -> Json:
    deferred = list(dict.fromkeys(key for scenario in scenarios for key in scenario["deferred"]))
    strength = _weakest(scenarios, deferred)
    if "dropped" in requirement and strength["status"] == "uncovered":
        return strength | {"status": "dropped", "dropped": requirement["dropped"]}
    return strength


def _weakest(parts: list[Json], deferred: list[str]) -> Json:
    found = {part["status"] for part in parts}
    status, grade = "open", None
    if found <= {"uncovered"}:
        status = "uncovered"
    elif deferred and "open" not in found:
        status = "partly_met"
    elif found <= set(PASSED):
        status, grade = "claimed" if "claimed" in found else "proven", min(map(shown_status, parts), key=GRADES.index)
    return {"status": status, "grade": grade, "deferred": deferred}


def shown_status(record: Json) -> str:
    """Return the status to show to people. `proven` means only that a check ran, so the grade replaces it."""
    return str(record["grade"] if record["status"] == "proven" else record["status"])
