"""Make the changes of an import that need confirmation. They void reviews, and never remove evidence."""

from copy import deepcopy
from typing import Any

from kyro.domain.model import Json
from kyro.domain.plan.amending import change_of
from kyro.domain.plan.impact import impact
from kyro.domain.sprint.dispositions import dispose
from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.sprint.verdicts import reopen
from kyro.domain.text import listing
from kyro.importers.intake import Intake, assign
from kyro.importers.into_sprint import mend_dependencies
from kyro.importers.progress import IMPORTER, is_done_here, seal_claims


def nothing() -> Json:
    return {"changes": [], "reopenedTaskIds": []}


def amend(intake: Intake) -> Json:
    """Apply the amendments. Return their changes, and the tasks that have to be recorded again."""
    if not intake.amendments:
        return nothing()
    state, before = intake.state, deepcopy(intake.state)
    lists: dict[str, list[Any]] = {"requirement": state["spec"]["requirements"], "scenario": state["spec"]["scenarios"]}
    records = {(kind, one["id"]): one for kind, all_ in (lists | {"task": all_tasks(state)}).items() for one in all_}
    changes = []
    for kind, name, fields in intake.amendments:
        if fields is not None:
            changes += assign(f"{kind}:{name}", records[kind, name], fields)
    reached = {*impact(before, state), *(name for kind, name, _ in intake.amendments if kind == "task")}
    gone = [(kind, name) for kind, name, fields in intake.amendments if fields is None]
    reached -= {name for kind, name in gone if kind == "task"}
    # What the source calls done is its own claim, on whatever it now says.
    reopened = [task for task in all_tasks(state) if task["id"] in reached and is_done_here(task)]
    for task in reopened:
        reopen(task, f"{state['source']['path']} changed what it asks, or what it builds on")
    changes += [_remove(intake, kind, records[kind, name]) for kind, name in gone]
    changes += _remove_from_spec(intake, set(gone))
    intake.updated += [name for _, name, _ in intake.amendments]
    mend_dependencies(intake)
    seal_claims(intake)
    return {"changes": changes, "reopenedTaskIds": [task["id"] for task in reopened]}


def preview(intake: Intake) -> Json:
    """Return what `amend` would, and change nothing."""
    if not intake.amendments:
        return nothing()
    copy = Intake(deepcopy(intake.state), intake.backlog, intake.format, intake.act, intake.closed)
    copy.amendments = intake.amendments
    return amend(copy)


def note_kept(intake: Intake) -> None:
    if gone := [name for _, name, fields in intake.amendments if fields is None]:
        intake.note(f"no longer in the source, and kept: {listing(gone)}")
    if changed := [name for _, name, fields in intake.amendments if fields is not None]:
        intake.note(f"changed in the source after work was done here, and left as it is: {listing(changed)}")


def _remove(intake: Intake, kind: str, record: Any) -> Json:
    if kind != "task":
        return change_of(f"{kind}:{record['id']}", "removed", record.get("statement") or record["then"], None)
    reason = f"It is no longer in the source ({intake.format})."
    dispose(intake.state, record, "cancelled", reason, None, intake.act._replace(by=IMPORTER))
    # If the source has it again, its status there differs from this one, and the task comes back.
    record["source"]["status"] = "cancelled"
    return change_of(f"task:{record['id']}", "cancelled", record["title"], None)


def _remove_from_spec(intake: Intake, gone: set[tuple[str, str]]) -> list[Json]:
    """Return the changes to the tasks that lose a scenario."""
    spec = intake.state["spec"]
    spec["requirements"] = [one for one in spec["requirements"] if ("requirement", one["id"]) not in gone]
    lost = {s["id"] for s in spec["scenarios"] if {("scenario", s["id"]), ("requirement", s["requirement"])} & gone}
    spec["scenarios"] = [scenario for scenario in spec["scenarios"] if scenario["id"] not in lost]
    changes = []
    for task in all_tasks(intake.state):
        kept = [name for name in task["scenario_refs"] if name not in lost]
        changes += assign(f"task:{task['id']}", task, {"scenario_refs": kept})
    return changes
