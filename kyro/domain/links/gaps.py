"""Find missing links, such as a requirement with no scenario or a task that no check covers."""

from collections.abc import Iterator
from shlex import quote
from typing import NamedTuple

from kyro.domain.links.chain import Chain
from kyro.domain.model import Json, State
from kyro.domain.sprint.steps import ADD_A_CHECK
from kyro.domain.text import listing


class Gap(NamedTuple):
    """One missing link. In a closed sprint it has no remedy, since that record never changes."""

    kind: str
    subject: str
    detail: str
    remedy: str | None = None


def gaps(chain: Chain, state: State) -> Iterator[Gap]:
    """Yield the missing links in `chain`, which may be only a part of the scope."""
    active = state["activeSprint"]["n"] if state["activeSprint"] else None
    requirements = {requirement["id"] for requirement in state["spec"]["requirements"]}
    scenarios = {scenario["id"] for scenario in state["spec"]["scenarios"]}
    dropped = {requirement["id"] for requirement in chain["requirements"] if requirement["status"] == "dropped"}
    for entry in state["ledger"]:
        if "snapshot" not in entry:
            detail = f"sprint {entry['n']} was closed without a snapshot, so its tasks are unknown"
            yield Gap("no_snapshot", str(entry["n"]), detail)
    for requirement in chain["requirements"]:
        if not requirement["scenarios"] and requirement["id"] not in dropped:
            name = requirement["id"]
            remedy = f'kyro scenario add --requirement {quote(name)} --given "..." --when "..." --then "..."'
            yield Gap("no_scenario", name, f"{name} has no scenario", remedy)
    for scenario in chain["scenarios"]:
        name = scenario["id"]
        if scenario["requirement"] not in requirements:
            detail = f"{name} refers to unknown requirement {scenario['requirement']}"
            yield Gap("no_requirement", name, detail, "kyro analyze")
        remedy = f"kyro scenario link --task TASK --scenario {quote(name)}" if active else "kyro next"
        if scenario["status"] == "uncovered" and scenario["requirement"] not in dropped:
            detail = f"every task for {name} was dropped" if scenario["tasks"] else f"no task delivers {name}"
            yield Gap("no_task", name, detail, remedy)
        elif scenario["status"] == "partly_met":
            detail = f"{name} is partly met: no later sprint has built what {listing(scenario['deferred'])} deferred"
            yield Gap("deferred", name, detail, "kyro debt list")
    for task in chain["tasks"]:
        for gap in _of_task(task, scenarios):
            yield gap if task["sprint"] == active else gap._replace(remedy=None)


def _of_task(task: Json, scenarios: set[str]) -> Iterator[Gap]:
    key = task["key"]
    if task["status"] != "dropped" and scenarios.isdisjoint(task["scenarios"]):
        remedy = f"kyro scenario link --task {quote(task['id'])} --scenario SCENARIO"
        yield Gap("no_requirement", key, f"{key} delivers no scenario, so no requirement explains it", remedy)
    if task["status"] == "claimed":
        yield Gap("no_proof", key, f"{key} is claimed: no check from the plan or the project ran", ADD_A_CHECK)
