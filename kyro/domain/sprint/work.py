"""Start a task, record its evidence, and unblock it."""

from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.ownership import among
from kyro.domain.model import Act, Evidence, State, Task
from kyro.domain.plan.questions import require_no_questions
from kyro.domain.sprint.owners import is_same, owner
from kyro.domain.sprint.steps import EMERGENT_COMMAND, evidence_command, take_another, unblock_command
from kyro.domain.sprint.tasks import (
    all_tasks,
    failures,
    failures_since_unblock,
    find_task,
    is_disposed,
    needs_a_person,
    passed_ids,
    standing,
    waits_for,
)
from kyro.domain.sprint.verdicts import void_verdict
from kyro.domain.text import listing

COMFORTABLE_IN_PROGRESS = 3


def workable_task(state: State, task_id: str) -> Task:
    """Find a task, and refuse if work on it may not be recorded now."""
    task = find_task(state, task_id)
    name = task["id"]
    require_no_questions(state)
    if is_disposed(task):
        remedy = f"go on with `kyro next`, or add its work again as a new task: {EMERGENT_COMMAND}"
        raise invalid(f"{name} was {standing(task)}", remedy)
    if needs_a_person(task):
        message = f"{name} failed {failures_since_unblock(task)} reviews and waits for a person"
        raise KyroError("TASK_BLOCKED", message, f"ask the user, who can run: {unblock_command(task)}")
    awaited = set(task["depends_on"])
    if waiting := waits_for(task, passed_ids([other for other in all_tasks(state) if other["id"] in awaited])):
        raise KyroError("TASK_BLOCKED", f"{name} depends on {listing(waiting)}, which must pass first", "kyro next")
    return task


def start(state: State, task: Task, by: str, *, take_over: bool) -> list[str]:
    """Mark the task in progress, and return any warning. It stays with an earlier owner unless it is taken over."""
    name, held_by = task["id"], task.get("owner")
    if task["status"] == "done":
        raise invalid(f"{name} is already done", f"to hand in more work: {evidence_command(task)}")
    if task["status"] == "blocked":
        raise KyroError("TASK_BLOCKED", f"{name} is blocked until it has new evidence", evidence_command(task))
    is_held = task["status"] == "in_progress" and held_by is not None and not is_same(held_by, by)
    if is_held and not take_over:
        return [f"{held_by} started {name} first, and keeps it. {take_another(task)}"]
    task["status"], task["owner"] = "in_progress", by
    if is_held:
        return [f"{held_by} had started {name}; tell them, since they may have unrecorded work on it"]
    running = [
        other["id"] for other in all_tasks(state) if standing(other) == "in_progress" and is_same(owner(other), by)
    ]
    if len(running) > COMFORTABLE_IN_PROGRESS:
        return [f"{len(running)} tasks are in progress ({listing(running)}); finish one before starting more"]
    return []


def record(task: Task, evidence: Evidence, status: str) -> None:
    void_verdict(task)
    task.pop("disposition", None)
    task.pop("owner", None)
    task.pop("reopenedBecause", None)
    task["evidence"] = evidence
    task["status"] = status


def unblock(task: Task, reason: str, act: Act) -> None:
    if standing(task) != "blocked" and not needs_a_person(task):
        raise invalid(f"{task['id']} is not blocked; it is {standing(task)}", "kyro next")
    task.setdefault("unblocks", []).append(
        {"reason": reason, "by": act.by, "at": act.at, "afterFailures": failures(task)}
    )
    task.pop("disposition", None)
    task["status"] = "pending"


def evidence_gaps(task: Task) -> list[str]:
    """List where the evidence's files differ from the plan, such as a planned file that did not change."""
    evidence = task["evidence"]
    if evidence is None or "fingerprint" not in evidence:
        return []
    files = evidence["fingerprint"]
    gaps = []
    if missing := [name for name in task["files_to_touch"] if not any(map(among([name]), files))]:
        gaps.append(f"planned, but not among the changed files: {listing(missing)}")
    elif not files:
        gaps.append("the evidence covers no file, so the review is tied to none; name them with --file")
    if untouched := evidence.get("untouched"):
        gaps.append(f"named, but not changed by this task: {listing(untouched)}")
    return gaps
