"""Unfinished work never stays in a tree. It is set aside on a branch, from which the next attempt takes it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from kyro.autopilot.journal import Parked
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.task_trees import PUT_AWAY, TaskTree, users_changes, work_on
from kyro.domain.model import Json
from kyro.domain.sprint.tasks import has_passed
from kyro.domain.text import listing
from kyro.proof import checkout, git


@contextmanager
def occupied(run: Run, task_tree: TaskTree) -> Iterator[None]:
    """However this ends, the work is not left in the tree. If the run is killed, the next one sees to that."""
    if task_tree.top is None and (changed := users_changes(run)):
        raise Halt("error", f"files were edited during the run: {listing(changed)}", PUT_AWAY)
    record: Json = task_tree._asdict() | {
        "scope": run.scope,
        "root": str(task_tree.root),
        "top": task_tree.top and str(task_tree.top),
    }
    run.journal.trees[str(task_tree.root)] = record
    run.journal.save()
    try:
        yield
    finally:
        # Passed work that git refused to commit stays, for the next run to commit.
        passed = has_passed(run.task(task_tree.task_id))
        if task_tree.top or not passed or not users_changes(run):
            vacate(run, task_tree, keep_work=not passed)


def vacate(run: Run, task_tree: TaskTree, *, keep_work: bool) -> None:
    if keep_work and task_tree.root.is_dir():
        set_aside(run, task_tree)
    run.journal.trees.pop(str(task_tree.root), None)
    run.journal.save()


def set_aside(run: Run, task_tree: TaskTree) -> str | None:
    """Move the work to a branch, from which the task's next attempt takes it. Returns the branch, if there is work."""
    journal = run.journal
    work, earlier = work_on(run, task_tree), journal.parked.get(task_tree.name)
    if not work.files:
        return earlier.branch if earlier else None
    with run.worktree_list:
        branch = checkout.free_branch_name(run.root, "kyro/" + re.sub(r"[^\w/-]", "_", task_tree.name))
        # Each branch is in the journal before it exists and until it is gone, so a kill leaves no stray one.
        journal.spare.append(Parked(branch, work.commit))
        journal.save()
        checkout.new_branch(run.root, branch, work.commit)
        journal.parked[task_tree.name] = journal.spare[-1]
        journal.spare[-1:] = [earlier] if earlier else []
        journal.save()
    checkout.restore(task_tree.root, work.files)
    drop_spare_branches(run)
    return branch


def drop_spare_branches(run: Run) -> None:
    with run.worktree_list:
        for spare in set(run.journal.spare) - set(run.journal.parked.values()):
            checkout.drop_branch(run.root, *spare)
        run.journal.spare.clear()


def resume(run: Run, task_tree: TaskTree) -> list[str]:
    """Bring back work that was parked. Returns the files in conflict."""
    parked = run.journal.parked.get(task_tree.name)
    if parked is None or git.commit_id(run.root, f"refs/heads/{parked.branch}") != parked.commit:
        return []
    run.say(f"{task_tree.task_id}: carrying on from {parked.branch}")
    return checkout.apply(task_tree.root, parked.commit)


def forget(run: Run, task_tree: TaskTree) -> None:
    """Once a task is committed, its rounds and its earlier work are of no more use."""
    run.journal.stories.pop(task_tree.name, None)
    if parked := run.journal.parked.get(task_tree.name):
        checkout.drop_branch(run.root, *parked)
        del run.journal.parked[task_tree.name]
