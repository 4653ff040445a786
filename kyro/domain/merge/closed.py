"""Tell which work in one side's active sprint the other side of a merge has already closed and archived.

After a squash merge or in a rebase, the same work is on both sides although their common ancestor lacks it.
"""

from collections.abc import Mapping
from typing import Any

from kyro.domain.merge.work import NO_WORK, judgement, work_of
from kyro.domain.model import Sprint, Task
from kyro.domain.sprint.tasks import sprint_tasks, verdicts
from kyro.domain.sprint.verdicts import task_digest

Record = Mapping[str, Any]
HISTORIES = ("qa", "overrides", "unblocks")
COMPARED_SEPARATELY = ("phases", "tasks", "emergentTasks", "pastVerdicts", *NO_WORK)


def holds_sprint(closed: Sprint, sprint: Sprint, base: Sprint | None) -> bool:
    """Whether `closed` has everything that was done in `sprint` since `base`."""
    closed_phases, base_phases = (
        {phase["id"]: phase for phase in side["phases"]} if side else {} for side in (closed, base)
    )
    removed = (_tasks(base).keys() & _tasks(closed).keys()) - _tasks(sprint).keys()
    return (
        _holds_fields(closed, sprint, base or {})
        and all(
            _holds_fields(closed_phases.get(phase["id"], {}), phase, base_phases.get(phase["id"], {}))
            for phase in sprint["phases"]
        )
        and not removed
        and not tasks_not_held(closed, sprint, base)
    )


def tasks_not_held(closed: Sprint | None, sprint: Sprint, base: Sprint | None) -> list[Task]:
    """The tasks of `sprint` that changed since `base` in a way that `closed` does not have."""
    archived, before = _tasks(closed), _tasks(base)
    return [
        task
        for task in sprint_tasks(sprint)
        if task != before.get(task["id"])
        and not (task["id"] in archived and _holds_task(archived[task["id"]], task, before.get(task["id"])))
    ]


def _tasks(sprint: Sprint | None) -> dict[str, Task]:
    return {task["id"]: task for task in sprint_tasks(sprint)} if sprint else {}


def _holds_fields(closed: Record, record: Record, base: Record) -> bool:
    def holds(key: str) -> bool:
        if key in HISTORIES:
            return all(item in closed.get(key, []) for item in record.get(key, []))
        return record.get(key) in (closed.get(key), base.get(key))

    return all(map(holds, {*record, *base}.difference(COMPARED_SEPARATELY)))


def _holds_task(closed: Task, task: Task, base: Task | None) -> bool:
    has_verdicts = set(map(judgement, verdicts(task))) <= set(map(judgement, verdicts(closed)))
    return has_verdicts and _holds_fields(closed, task, base or {}) and _holds_work(closed, task, base)


def _holds_work(closed: Task, task: Task, base: Task | None) -> bool:
    if work_of(task) in (work_of(base), work_of(closed)):
        return True
    if task.get("disposition") not in (None, closed.get("disposition")):
        return False
    # Evidence that was replaced later is not archived, but a verdict on it is, with its seal.
    if task_digest(task) in {verdict.get("seal") for verdict in closed.get("pastVerdicts", [])}:
        return True
    if task["evidence"] != closed["evidence"]:
        return False
    # With the same evidence, the task is at an earlier stage, unless it was sent back after the archived verdict.
    was_reopened = judgement(closed["verdict"]) in map(judgement, task.get("pastVerdicts", []))
    return task["status"] == closed["status"] and not was_reopened
