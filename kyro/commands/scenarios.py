"""scenario: examples of a requirement, and the tasks that deliver them."""

from collections import defaultdict
from collections.abc import Sequence

from kyro.app.change import Change, changing
from kyro.app.declaration import Rest, command
from kyro.app.options import value, values
from kyro.app.session import Answer, Session, read_state
from kyro.domain.model import Scenario, Task
from kyro.domain.plan import scenarios
from kyro.domain.sprint.tasks import find_task, live_tasks
from kyro.domain.text import next_id
from kyro.store.archive import task_of_any_sprint
from kyro.views.records import scenarios_text


@command(
    "scenario add",
    value("--requirement", "the requirement that it illustrates", metavar="ID", required=True),
    value("--given", "the situation", required=True),
    value("--when", "the action", required=True),
    value("--then", "the outcome", required=True),
    value("--id", "default: the next S number", "scenario_id", "ID"),
    values("--task", "a task that delivers it", "tasks", "ID"),
    writes=True,
    pre_approved=True,
)
def add(
    session: Session,
    requirement: str,
    given: str,
    when: str,
    then: str,
    *,
    scenario_id: str | None = None,
    tasks: Sequence[str] = (),
) -> Answer:
    """Add a given, when, then example of a requirement."""
    with changing(session) as change:
        name = scenario_id or next_id("S", (scenario["id"] for scenario in change.state["spec"]["scenarios"]))
        scenario: Scenario = {"id": name, "requirement": requirement, "given": given, "when": when, "then": then}
        scenarios.add_scenario(change.state, scenario)
        for task_id in tasks:
            _link(change, task_id, name)
        return change.commit(f"Added the scenario {name}", {"id": name, "scenario": scenario})


@command(
    "scenario link",
    value("--task", "the task; T1@2 is T1 of the closed sprint 2", "task_id", "ID", required=True),
    value("--scenario", "the scenario", "scenario_id", "ID", required=True),
    writes=True,
    pre_approved=True,
)
def link(session: Session, task_id: str, scenario_id: str) -> Answer:
    """Say that a task delivers a scenario."""
    with changing(session) as change:
        task, scenario = _link(change, task_id, scenario_id)
        return change.commit(f"{task['id']} delivers {scenario['id']}", {"taskId": task["id"], "id": scenario["id"]})


def _link(change: Change, task_id: str, scenario_id: str) -> tuple[Task, Scenario]:
    state = change.state
    if state["activeSprint"] and "@" not in task_id:
        number, task = state["activeSprint"]["n"], find_task(state, task_id)
    else:
        sprint, task = task_of_any_sprint(change.session.workspace, state, task_id)
        number = sprint["n"]
    return task, scenarios.link_scenario(state, task, number, scenario_id)


@command("scenario list", view=scenarios_text, pre_approved=True, rest=Rest())
def list_scenarios(session: Session) -> Answer:
    """List the scenarios, each with the tasks of the active sprint that deliver it."""
    state, delivering = read_state(session), defaultdict(list)
    for task in live_tasks(state):
        for name in task["scenario_refs"]:
            delivering[name].append(task["id"])
    rows = [{**scenario, "tasks": delivering[scenario["id"]]} for scenario in state["spec"]["scenarios"]]
    return Answer({"scope": state["scope"], "scenarios": rows})
