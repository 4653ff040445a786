"""Following the status that a source gives a task. Its "done" is a claim: it needs no review, and proves nothing."""

import re
from typing import Any, cast

from kyro.domain.model import Json, Task
from kyro.domain.plan.questions import MARKER
from kyro.domain.records import debt
from kyro.domain.sprint.dispositions import dispose
from kyro.domain.sprint.review import draft_verdict
from kyro.domain.sprint.tasks import all_tasks, is_disposed, is_imported_claim, standing, verdicts
from kyro.domain.sprint.verdicts import task_digest
from kyro.domain.text import listing
from kyro.importers.backlog import Item
from kyro.importers.intake import Intake

IMPORTER = "kyro import"
MAX_DEBT_ITEMS = 50
WORDING = ("title", "description", "context", "acceptance_criteria")


def is_done_here(task: Task) -> bool:
    """An import edits such a task only on confirmation, since that takes its review from it."""
    return task["status"] == "done" and not is_imported_claim(task)


def follow(intake: Intake, moved: list[tuple[Task, Item]]) -> None:
    """What was recorded in Kyro outranks what the source says."""
    following = []
    for task, item in moved:
        if not _has_own_record(task):
            _take_status(intake, task, item)
            following.append((task, item))
        elif standing(task) != {"done": "passed"}.get(item.status, item.status):
            intake.note(f"{task['id']} is {item.status} in the source, and stays {standing(task)} here")
    awaited = _awaited(intake, {task["id"] for task, item in following if item.status in ("deferred", "cancelled")})
    deferred = []
    for task, item in following:
        if item.status == "cancelled":
            _dispose(intake, task, "cancelled")
        elif item.status == "deferred" and task["id"] in awaited:
            intake.note(f"{task['id']} is deferred in the source, but open work depends on it; taken as pending")
        elif item.status == "deferred":
            deferred.append(task)
    _defer(intake, deferred)


def _defer(intake: Intake, tasks: list[Task]) -> None:
    """Each gets a debt item, unless so many would bury the scope's other debt."""
    target = None
    if len(tasks) > MAX_DEBT_ITEMS:
        title = f"{len(tasks)} tasks that are deferred in the source ({intake.format})"
        target = f"debt:{debt.add(intake.state, title, 'medium', None, listing(task['id'] for task in tasks))['id']}"
    for task in tasks:
        _dispose(intake, task, "deferred", target)


def _dispose(intake: Intake, task: Task, kind: str, target: str | None = None) -> None:
    reason = f"It is {kind} in the source ({intake.format})."
    dispose(intake.state, task, kind, reason, target, intake.act._replace(by=IMPORTER))


def _has_own_record(task: Task) -> bool:
    if disposition := task.get("disposition"):
        return disposition["by"] != IMPORTER
    return not is_imported_claim(task) and bool(task["evidence"] or verdicts(task))


def _take_status(intake: Intake, task: Task, item: Item) -> None:
    if is_disposed(task):
        del task["disposition"]
    if is_imported_claim(task):
        task.update({"status": "pending", "evidence": None, "verdict": None})
    if item.status == "in_progress":
        task["status"] = "in_progress"
    elif item.status == "done":
        task["status"] = "done"
        task["evidence"] = {
            "summary": f"The source ({intake.format}) says that it is done. Kyro ran no check, and nobody reviewed it.",
            "validation": [],
            "files_changed": [],
            "by": intake.format,
            "recordedAt": intake.act.at,
        }
        task["verdict"] = verdict = draft_verdict(task, "pass", [], [], [], intake.act._replace(by=IMPORTER))
        verdict["imported"] = True


def _awaited(intake: Intake, leaving: set[str]) -> set[str]:
    """Every task that open work waits for, however indirectly."""
    unfinished = {task["id"]: task for task in all_tasks(intake.state) if task["status"] != "done"}
    queue = [task for name, task in unfinished.items() if name not in leaving and not is_disposed(task)]
    awaited: set[str] = set()
    while queue:
        for name in queue.pop()["depends_on"]:
            if name in unfinished and name not in awaited:
                awaited.add(name)
                queue.append(unfinished[name])
    return awaited


def seal_claims(intake: Intake) -> None:
    """Bind each claim to its task as the import leaves it."""
    for task in all_tasks(intake.state):
        if (verdict := task["verdict"]) and is_imported_claim(task):
            fields = cast(Json, task)
            fields.update({key: quoted(fields[key]) for key in WORDING})
            verdict.update({"checked_criteria": list(task["acceptance_criteria"]), "seal": task_digest(task)})


def quoted(value: Any) -> Any:
    """Finished work asks nothing: an answer would reword it, and so send it to review."""
    return [quoted(text) for text in value] if isinstance(value, list) else re.sub(MARKER, r"`\g<0>`", value)
