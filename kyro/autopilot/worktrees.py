"""A git worktree for a task, so that several can be under way at once."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from kyro.autopilot.journal import WORKTREE_PREFIX
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.task_trees import TaskTree, work_on
from kyro.autopilot.unfinished import set_aside
from kyro.proof import checkout, process
from kyro.store import state_backup
from kyro.store.workspace import Workspace, read_if_any


@contextmanager
def separate(run: Run, task_tree: TaskTree) -> Iterator[TaskTree]:
    """The same task, in a git worktree that is set up and lasts as long as this does."""
    top = Path(tempfile.mkdtemp(prefix=WORKTREE_PREFIX)).resolve()
    run.journal.worktrees.add(str(top))
    run.journal.save()
    try:
        with run.worktree_list:
            task_tree = task_tree._replace(root=checkout.add_worktree(run.root, top), top=top)
        # git has no folder for a workspace in which it tracks nothing.
        task_tree.root.mkdir(parents=True, exist_ok=True)
        _set_up(run, task_tree)
        yield task_tree
    finally:
        # Work that could not be parked stays where it is, for the next run to park.
        if str(task_tree.root) not in run.journal.trees or not task_tree.top:
            remove(run, top)


def remove(run: Run, top: Path) -> None:
    with run.worktree_list:
        checkout.remove_worktree(run.root, top)
    run.journal.worktrees.discard(str(top))
    run.journal.save()


def _set_up(run: Run, task_tree: TaskTree) -> None:
    if not (command := run.options.setup):
        return
    run.say(f"{task_tree.task_id}: running: {command}")
    log = run.workspace.prepare(run.workspace.cache / "setup" / f"{uuid4().hex}.log")
    with run.running_checks(task_tree.root):
        outcome = process.run_logged(command, task_tree.root, log, run.options.worker_seconds)
    run.require_not_interrupted()
    if outcome.failure:
        message = f"the set-up command {outcome.failure}:\n{process.tail(log)}"
        raise Halt("error", message, "correct --setup, then run again")
    log.unlink()


def catch_up(run: Run, task_tree: TaskTree) -> list[str]:
    """Move a worktree's work on top of what has been committed since. Returns the files in conflict."""
    head = checkout.head(run.root)
    if checkout.head(task_tree.root) == head:
        return []
    work = work_on(run, task_tree)
    if work.files:
        set_aside(run, task_tree)
    checkout.move_to(task_tree.root, head)
    return checkout.apply(task_tree.root, work.commit) if work.files else []


def copy_state(run: Run, task_tree: TaskTree) -> dict[Path, bytes | None]:
    """A worktree's state is only a copy, for its checks to read. Returns what was put there."""
    held, there = state_backup.copies(run.workspace), Workspace(task_tree.root)
    names = ("project.json", "policy.json", f"scopes/{run.scope}/sprint.json")
    copies = {there.home / name: held.get(run.workspace.home / name) for name in names}
    for path, content in copies.items():
        if content is None:
            path.unlink(missing_ok=True)
        elif read_if_any(path) != content:
            there.prepare(path).write_bytes(content)
    return copies
