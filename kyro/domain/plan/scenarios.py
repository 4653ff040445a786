"""Requirements, the scenarios that illustrate them, and the tasks that deliver those."""

import re
from collections.abc import Iterable

from kyro.domain.digests import new_uid
from kyro.domain.errors import invalid
from kyro.domain.model import Scenario, State, Task
from kyro.domain.plan.requirements import find_requirement
from kyro.domain.text import Record, by_id, listing


def upsert(records: list[Record], incoming: Iterable[Record]) -> None:
    places = {record["id"]: index for index, record in enumerate(records)}
    for record in incoming:
        if record["id"] in places:
            records[places[record["id"]]] = records[places[record["id"]]] | record  # type: ignore[operator]
        else:
            records.append(record)


def add_scenario(state: State, scenario: Scenario) -> None:
    spec = state["spec"]
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]*", scenario["id"]):
        raise invalid(f'"{scenario["id"]}" cannot be an id', "start with a letter; then letters, digits, _ . or -")
    if by_id(spec["scenarios"], scenario["id"]):
        raise invalid(f"the scenario id {scenario['id']} is taken", "leave out --id, and Kyro picks one")
    scenario["requirement"] = find_requirement(state, scenario["requirement"])["id"]
    scenario["uid"] = new_uid(scenario)
    spec["scenarios"].append(scenario)


def link_scenario(state: State, task: Task, scenario_id: str) -> Scenario:
    scenarios = state["spec"]["scenarios"]
    scenario = by_id(scenarios, scenario_id)
    if scenario is None:
        raise invalid(f"there is no scenario {scenario_id}", f"name one of: {listing(s['id'] for s in scenarios)}")
    if scenario["id"] in task["scenario_refs"]:
        raise invalid(f"{task['id']} already delivers {scenario['id']}", f"kyro next --task {task['id']}")
    task["scenario_refs"].append(scenario["id"])
    return scenario
