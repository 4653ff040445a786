"""The gate `architecture_validation`, which checks decisions, principles and forbidden packages and paths."""

import re
from collections.abc import Iterator

from kyro.domain.model import Adr, Task
from kyro.domain.plan.analysis import PRINCIPLE_HOLDS, principle_findings
from kyro.domain.sprint.gating import Context, Item
from kyro.domain.sprint.steps import AMEND_COMMAND
from kyro.domain.sprint.tasks import has_passed, risk
from kyro.gates import stack

PARTS_OF_A_DECISION = ("context", "decision", "consequences", "alternatives")


def inspect(context: Context) -> Iterator[Item]:
    if context.task is None:
        yield from (_completeness(adr) for adr in context.state["adrs"] if adr["status"] == "accepted")
        yield from _principles(context)
    for task in context.tasks:
        yield from _grounds(context, task)
    yield from stack.inspect(context)


def _completeness(adr: Adr) -> Item:
    missing = [part for part in PARTS_OF_A_DECISION if not adr.get(part)]
    fault = f"{adr['id']} has no {' or '.join(missing)}" if missing else ""
    return Item(adr["id"], fault, "record a full one that supersedes it: kyro adr add --help", "LOW")


def _principles(context: Context) -> Iterator[Item]:
    for principle in context.project.get("principles", []):
        broken = next(principle_findings(context.state, {"principles": [principle]}), None)
        if broken:
            # A new plan may hold open questions, and must exist before they can be answered.
            severity = broken.severity if broken.blocks and context.stage != "plan" else "LOW"
            yield Item(principle["id"], broken.detail, broken.remedy, severity, int(context.stage != "plan"))
        elif principle.get("check") in PRINCIPLE_HOLDS:
            yield Item(principle["id"])


def _grounds(context: Context, task: Task) -> Iterator[Item]:
    """Check the decisions that a task cites or is linked to: they must be current, and a high-risk task needs one."""
    name, adrs, ledger = task["id"], context.state["adrs"], context.state["ledger"]
    words = set(re.findall(r"[\w-]+", " ".join([task["description"], task["context"], *task["acceptance_criteria"]])))
    cited = [adr for adr in adrs if adr["id"] in words]
    # Task ids start again in each sprint, so an older decision's link means another task.
    began = ledger[-1]["closedAt"] if ledger else ""
    grounds = cited + [a for a in adrs if a["date"] >= began and name in a.get("links", {}).get("tasks", [])]
    is_current = any(adr["status"] == "accepted" for adr in grounds)
    outdated = [adr for adr in grounds if adr["status"] == "superseded"]
    remedy = f"cite an accepted decision in its context: {AMEND_COMMAND}"
    if outdated and not is_current:
        severity = "HIGH" if outdated[0] in cited and not has_passed(task) else "LOW"
        yield Item(name, f"{name} leans on {outdated[0]['id']}, which is superseded", remedy, severity)
    elif risk(task) == "high" and not is_current:
        # A decision can link to a task only once the plan exists.
        weight = int(context.stage != "plan")
        remedy = f"link one with --task {name}: kyro adr add --help"
        yield Item(name, f"{name} is high-risk and links to no decision", remedy, "LOW", weight)
    elif grounds:
        yield Item(name)
