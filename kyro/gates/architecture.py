"""The gate `architecture_validation`, which checks decisions, principles and forbidden packages and paths."""

from collections.abc import Iterator

from kyro.domain.model import Adr, Task
from kyro.domain.plan.analysis import PRINCIPLE_HOLDS, principle_findings
from kyro.domain.records.grounds import adrs_behind, cited_ids, missing_decision
from kyro.domain.sprint.gating import Context, Item
from kyro.domain.sprint.steps import AMEND_COMMAND
from kyro.domain.sprint.tasks import has_passed, risk
from kyro.gates import stack

NAME = "architecture_validation"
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
    name, adrs = task["id"], adrs_behind(context.state, task)
    outdated = [adr["id"] for adr in adrs if adr["status"] == "superseded"]
    if outdated and not any(adr["status"] == "accepted" for adr in adrs):
        severity = "HIGH" if cited_ids(task).intersection(outdated) and not has_passed(task) else "LOW"
        remedy = f"cite an accepted decision in its context: {AMEND_COMMAND}"
        yield Item(name, f"{name} leans on {outdated[0]}, which is superseded", remedy, severity)
    elif missing := missing_decision(context.state, task):
        # This advice is given once, with the plan. A review or close repeats it only if the team has made it a rule.
        if (
            context.stage in ("plan", "analyze", "request")
            or context.project.get("gates", {}).get(NAME, {}).get("mode") == "block"
        ):
            # A decision can link to a task only once the plan exists.
            yield Item(name, *missing, "LOW", int(context.stage != "plan"))
    elif adrs or risk(task) == "high":
        yield Item(name)
