"""A git worktree for a task, so that several can be under way at once."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from kyro.autopilot.journal import WORKTREE_PREFIX
from kyro.autopilot.parking import park
from kyro.autopilot.pilot import Halt, Pilot
from kyro.autopilot.task_trees import TaskTree, work_on
from kyro.proof import checkout, process
from kyro.store import state_backup
from kyro.store.workspace import Workspace, read_if_any


@contextmanager
def separate(pilot: Pilot, task_tree: TaskTree) -> Iterator[TaskTree]:
    """The same task, in a git worktree that is set up and lasts as long as this does."""
    top = Path(tempfile.mkdtemp(prefix=WORKTREE_PREFIX)).resolve()
    pilot.journal.worktrees.add(str(top))
    pilot.journal.save()
    try:
        with pilot.worktree_list:
            task_tree = task_tree._replace(root=checkout.add_worktree(pilot.root, top), top=top)
        # git has no folder for a workspace in which it tracks nothing.
        task_tree.root.mkdir(parents=True, exist_ok=True)
        _set_up(pilot, task_tree)
        yield task_tree
    finally:
        # Work that could not be parked stays where it is, for the next run to park.
        if str(task_tree.root) not in pilot.journal.trees or not task_tree.top:
            dismantle(pilot, top)


def dismantle(pilot: Pilot, top: Path) -> None:
    with pilot.worktree_list:
        checkout.remove_worktree(pilot.root, top)
    pilot.journal.worktrees.discard(str(top))
    pilot.journal.save()


def _set_up(pilot: Pilot, task_tree: TaskTree) -> None:
    if not (command := pilot.options.setup):
        return
    pilot.say(f"{task_tree.task_id}: running: {command}")
    log = pilot.workspace.prepare(pilot.workspace.cache / "setup" / f"{uuid4().hex}.log")
    with pilot.running_checks(task_tree.root):
        outcome = process.run_logged(command, task_tree.root, log, pilot.options.worker_seconds)
    pilot.require_not_interrupted()
    if outcome.failure:
        message = f"the set-up command {outcome.failure}:\n{process.tail(log)}"
        raise Halt("error", message, "correct --setup, then run again")
    log.unlink()


def catch_up(pilot: Pilot, task_tree: TaskTree) -> list[str]:
    """Move a worktree's work on top of what has been committed since. Returns the files in conflict."""
    head = checkout.head(pilot.root)
    if checkout.head(task_tree.root) == head:
        return []
    work = work_on(pilot, task_tree)
    if work.files:
        park(pilot, task_tree)
    checkout.move_to(task_tree.root, head)
    return checkout.apply(task_tree.root, work.commit) if work.files else []


def copy_state(pilot: Pilot, task_tree: TaskTree) -> dict[Path, bytes | None]:
    """A worktree's state is only a copy, for its checks to read. Returns what was put there."""
    held, there = state_backup.copies(pilot.workspace), Workspace(task_tree.root)
    names = ("project.json", "policy.json", f"scopes/{pilot.scope}/sprint.json")
    copies = {there.home / name: held.get(pilot.workspace.home / name) for name in names}
    for path, content in copies.items():
        if content is None:
            path.unlink(missing_ok=True)
        elif read_if_any(path) != content:
            there.prepare(path).write_bytes(content)
    return copies
