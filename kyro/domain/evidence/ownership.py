"""Decide which task a changed file belongs to, and which files evidence covers."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from kyro.domain.model import Files, Fingerprint, Task
from kyro.domain.sprint.tasks import is_settled


def among(named: Iterable[str]) -> Callable[[str], bool]:
    """Return a function that tells whether a path is one of the named files, or lies in a named folder."""
    names = {name.removeprefix("./").rstrip("/") for name in named}
    return lambda path: not names.isdisjoint(accumulate(path.split("/"), "{}/{}".format))


def recorded_files(task: Task) -> Fingerprint:
    return task["evidence"].get("fingerprint", {}) if task["evidence"] else {}


def planned_by_others(task: Task, tasks: Sequence[Task]) -> Callable[[str], bool]:
    """Return a function that tells whether a file is planned by another open task and not by this one."""
    is_own = among(task["files_to_touch"])
    is_theirs = among(path for other in tasks if not is_settled(other) for path in other["files_to_touch"])
    return lambda path: is_theirs(path) and not is_own(path)


def retained(task: Task, tasks: Sequence[Task]) -> list[str]:
    """Return the files of the task's earlier evidence that its new evidence must keep, so that they are reviewed."""
    is_theirs = planned_by_others(task, tasks)
    return [path for path in recorded_files(task) if not is_theirs(path)]


def task_files(task: Task, tasks: Sequence[Task], changed: Iterable[str], named: Sequence[str]) -> list[str]:
    """Choose the files for a task's evidence, from those named and the changed ones that no other evidence covers."""
    if named:
        return sorted({*named, *set(changed).intersection(retained(task, tasks))})
    is_theirs = planned_by_others(task, tasks)
    return sorted({path for path in changed if not is_theirs(path)})


def latest_holders(tasks: Iterable[Task]) -> dict[str, Task]:
    """Map each file in these tasks' evidence to the task that recorded it last."""
    in_order = sorted(tasks, key=lambda task: task["evidence"]["recordedAt"] if task["evidence"] else "")
    return {path: task for task in in_order for path in recorded_files(task)}


def holds(task: Task, path: str, now: Files) -> bool:
    """Return whether the task's evidence matches the file as it is now. Evidence from Kyro 0.1 records no modes."""
    executable = task["evidence"].get("executable") if task["evidence"] else None
    same_mode = executable is None or (path in executable) == (path in now.executable)
    return same_mode and recorded_files(task).get(path, "") == now.fingerprint.get(path)


def uncovered(changed: Files, tasks: Iterable[Task]) -> list[str]:
    """Return the changed files whose present content is in none of these tasks' evidence."""
    covered = {path for task in tasks for path in recorded_files(task) if holds(task, path, changed)}
    return [path for path in changed.fingerprint if path not in covered]


def stale_files(task: Task, now: Files) -> list[str]:
    return [path for path in recorded_files(task) if not holds(task, path, now)]


def differing(was: Files, now: Files) -> list[str]:
    modes = set(was.executable) ^ set(now.executable)
    return [path for path, digest in was.fingerprint.items() if path in modes or now.fingerprint.get(path) != digest]
