"""Tell which `must` requirements have no passed work, and drop one that is no longer wanted."""

from collections.abc import Iterable
from itertools import takewhile

from kyro.domain.errors import invalid
from kyro.domain.model import Act, LedgerEntry, Requirement, State, Task
from kyro.domain.sprint.tasks import all_tasks, has_passed, live_tasks
from kyro.domain.text import by_id, listing, unique


def find_requirement(state: State, name: str) -> Requirement:
    requirements = state["spec"]["requirements"]
    requirement = by_id(requirements, name)
    if requirement is None:
        raise invalid(f"there is no requirement {name}", f"name one of: {listing(r['id'] for r in requirements)}")
    return requirement


def wanted(state: State) -> list[Requirement]:
    return [requirement for requirement in state["spec"]["requirements"] if "dropped" not in requirement]


def requirements_of(state: State, tasks: Iterable[Task]) -> list[str]:
    """Return the ids of the requirements whose scenarios these tasks deliver."""
    delivered = {name for task in tasks for name in task["scenario_refs"]}
    return unique(scenario["requirement"] for scenario in state["spec"]["scenarios"] if scenario["id"] in delivered)


def uncounted_closes(state: State) -> list[LedgerEntry]:
    """Return the latest closes that do not say what they built, as earlier versions did not. The next close does."""
    return list(takewhile(lambda entry: "builtRequirements" not in entry, reversed(state["ledger"])))


def unbuilt(state: State) -> list[Requirement]:
    """Return the `must` requirements that have no passed work, or none while the closed sprints are not counted."""
    if uncounted_closes(state):
        return []
    built = _built(state)
    return [need for need in wanted(state) if need.get("priority") == "must" and need["id"] not in built]


def _built(state: State) -> set[str]:
    closed = {name for entry in state["ledger"] for name in entry.get("builtRequirements", [])}
    return closed.union(requirements_of(state, filter(has_passed, all_tasks(state))))


def drop(state: State, requirement: Requirement, reason: str, act: Act) -> None:
    """Mark a requirement as no longer wanted. It stays on record, with the reason."""
    name = requirement["id"]
    if "dropped" in requirement:
        raise invalid(f"{name} was already dropped", f"kyro why {name}")
    if name in _built(state):
        raise invalid(f"{name} has passed work, so it cannot be dropped", f"kyro why {name}")
    scenarios = {scenario["id"] for scenario in state["spec"]["scenarios"] if scenario["requirement"] == name}
    if planned := [task["id"] for task in live_tasks(state) if scenarios.intersection(task["scenario_refs"])]:
        remedy = f'first take it out: kyro record-evidence {planned[0]} --disposition cancelled --reason "why"'
        raise invalid(f"work on {name} is still planned: {listing(planned)}", remedy)
    requirement["dropped"] = {"reason": reason, "by": act.by, "at": act.at}
