"""scenario: examples of a requirement, and the tasks that deliver them."""

from kyro.domain import scenarios
from kyro.domain.model import Scenario
from kyro.domain.tasks import find_task
from kyro.domain.text import next_id
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session


def add(
    session: Session, requirement: str, given: str, when: str, then: str, *, scenario_id: str | None = None
) -> Answer:
    """Add a given, when, then example of a requirement."""
    with changing(session) as change:
        name = scenario_id or next_id("S", (scenario["id"] for scenario in change.state["spec"]["scenarios"]))
        scenario: Scenario = {"id": name, "requirement": requirement, "given": given, "when": when, "then": then}
        scenarios.add_scenario(change.state, scenario)
        return change.commit(f"Added the scenario {name}", {"id": name, "scenario": scenario})


def link(session: Session, task_id: str, scenario_id: str) -> Answer:
    """Say that a task delivers a scenario."""
    with changing(session) as change:
        task = find_task(change.state, task_id)
        scenario = scenarios.link_scenario(change.state, task, scenario_id)
        return change.commit(f"{task['id']} delivers {scenario['id']}", {"taskId": task["id"], "id": scenario["id"]})
