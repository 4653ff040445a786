"""The decisions that a task rests on."""

import re

from kyro.domain.model import Adr, State, Task
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.sprint.tasks import risk, sprint_number


def cited_ids(task: Task) -> set[str]:
    return set(re.findall(r"[\w-]+", " ".join([task["description"], task["context"], *task["acceptance_criteria"]])))


def adrs_behind(state: State, task: Task) -> list[Adr]:
    """Return the ADRs that the task cites, and those that link to it."""
    # Task ids start again in each sprint, so a link from before the day of the last close means another task.
    began, cited = state["ledger"][-1]["closedAt"][:10] if state["ledger"] else "", cited_ids(task)
    linked = [adr for adr in state["adrs"] if task["id"] in adr.get("links", {}).get("tasks", [])]
    return [adr for adr in state["adrs"] if adr["id"] in cited or (adr in linked and adr["date"] >= began)]


def has_decision(state: State, task: Task) -> bool:
    """Return whether an accepted ADR or a logged decision stands behind the task."""
    cited, sprint = cited_ids(task), sprint_number(state)
    return any(adr["status"] == "accepted" for adr in adrs_behind(state, task)) or any(
        entry["id"] in cited or (entry["sprint"] == sprint and task["id"] in entry["tasks"])
        for entry in logged_decisions(state)
    )


def missing_decision(state: State, task: Task) -> tuple[str, str] | None:
    """Return the fault and its remedy if the task is high-risk and has no decision, else None."""
    if risk(task) != "high" or has_decision(state, task):
        return None
    name, proposed = task["id"], [adr["id"] for adr in adrs_behind(state, task) if adr["status"] == "proposed"]
    lack = f"{proposed[0]} is only proposed" if proposed else "links to no decision"
    remedy = f'kyro decision add --task {name} --decision "what was chosen" --rationale "why"'
    return f"{name} is high-risk and {lack}", remedy


def lacking_decisions(state: State, tasks: list[Task]) -> list[str]:
    """Return the warnings for tasks that became high-risk after their sprint was planned."""
    return ["{}. To mend it: {}".format(*lack) for task in tasks if (lack := missing_decision(state, task))]
