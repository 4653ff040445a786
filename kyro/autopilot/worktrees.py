"""A git worktree for a task, so that several can be under way at once."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from kyro.autopilot import unfinished
from kyro.autopilot.repository import linked_trees
from kyro.autopilot.repository import listing as files_in
from kyro.autopilot.repository.commands import head
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.task_trees import Owner, TaskTree
from kyro.domain.text import listing
from kyro.log import mask
from kyro.proof import process
from kyro.proof.main_tree import WORKTREE_PREFIX
from kyro.store import state_backup
from kyro.store.workspace import Workspace, read_if_any


@contextmanager
def separate(run: Run, owner: Owner) -> Iterator[TaskTree]:
    """Yield a git worktree that is set up for the task, and lasts as long as this does."""
    top = Path(tempfile.mkdtemp(prefix=WORKTREE_PREFIX)).resolve()
    run.journal.worktrees.add(str(top))
    run.journal.save()
    root = top
    try:
        # Not during a commit, which may yet be taken back.
        with run.writing, run.worktree_list:
            root = linked_trees.add(run.root, top)
        # git has no folder for a workspace in which it tracks nothing.
        root.mkdir(parents=True, exist_ok=True)
        tree = TaskTree(run, owner, root, top)
        _set_up(tree)
        try:
            yield tree
        finally:
            _keep_what_lies_outside(tree)
    finally:
        # Work that could not be parked stays where it is, for the next run to park.
        if str(root) not in run.journal.trees:
            remove(run, top)


def remove(run: Run, top: Path) -> None:
    with run.worktree_list:
        linked_trees.remove(run.root, top)
    run.journal.worktrees.discard(str(top))
    run.journal.save()


def _set_up(tree: TaskTree) -> None:
    run, task_id = tree.run, tree.owner.task_id
    if command := run.options.setup:
        run.say(f"{task_id}: running: {mask(command)}")
        log = run.workspace.prepare(run.workspace.cache / "setup" / f"{uuid4().hex}.log")
        with run.progress.doing(task_id, "set-up"):
            outcome = process.run_logged(command, tree.root, log, run.options.worker_seconds)
        run.require_not_interrupted()
        if outcome.failure:
            message = f"the set-up command {outcome.failure}:\n{mask(process.tail(log))}"
            raise Halt("error", message, "correct --setup, then run again")
        log.unlink()
    # The command or a post-checkout hook may have written files. Edits of tracked ones go with the task's work.
    written = tree.changes()
    run.journal.byproducts.update(path for path, edit in written.items() if edit.before is None)
    tree.work = {path: edit for path, edit in written.items() if edit.before}


def _keep_what_lies_outside(tree: TaskTree) -> None:
    if outside := list(files_in.changes_outside(tree.root)):
        branch = unfinished.keep_on_a_branch(tree, outside, f"{tree.owner.name}-outside")
        tree.run.warn(f"changes outside the workspace are on the branch {branch}: {listing(outside)}")


def catch_up(tree: TaskTree) -> list[str]:
    """Move a worktree's work on top of what has been committed since. Return the files in conflict."""
    with tree.run.writing:
        latest = head(tree.run.root)
    if tree.base == latest:
        return []
    _keep_what_lies_outside(tree)
    saved = tree.saved if tree.work else None
    unfinished.take_out(tree)
    with tree.leaving_ignored_files([".gitignore"]):
        linked_trees.move_to(tree.root, latest)
    tree.base = latest
    return unfinished.put_in(tree, saved) if saved else []


def copy_state(tree: TaskTree) -> dict[Path, bytes | None]:
    """A worktree's state is only a copy, for its checks to read. Returns what was put there."""
    run = tree.run
    held, there = state_backup.copies(run.workspace), Workspace(tree.root)
    names = ("project.json", "policy.json", f"scopes/{run.scope}/sprint.json")
    copies = {there.home / name: held.get(run.workspace.home / name) for name in names}
    for path, content in copies.items():
        if content is None:
            path.unlink(missing_ok=True)
        elif read_if_any(path) != content:
            there.prepare(path).write_bytes(content)
    return copies
