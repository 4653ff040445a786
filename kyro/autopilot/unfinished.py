"""Unfinished work never stays in a tree. It is set aside on a branch, from which the next attempt takes it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from kyro.app.change import changing
from kyro.autopilot.journal import Parked
from kyro.autopilot.repository import branches, linked_trees, saved_work
from kyro.autopilot.repository import listing as files_in
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.task_trees import TaskTree
from kyro.domain.evidence.ownership import among
from kyro.domain.sprint.tasks import find_task, has_passed
from kyro.domain.sprint.verdicts import void_verdict
from kyro.domain.text import listing
from kyro.proof.edits import Edits
from kyro.store import state_backup


@contextmanager
def occupied(tree: TaskTree, *, is_copy: bool = False) -> Iterator[None]:
    """However this ends, the work is not left in the tree. If the run is killed, the next one sees to that.

    With `is_copy`, the work is also in a worktree, and needs no branch from here.
    """
    tree.require_as_claimed()
    tree.record()
    try:
        yield
    finally:
        vacate(tree, tree.run.scope, is_copy=is_copy)


def vacate(tree: TaskTree, scope: str | None, *, is_copy: bool = False) -> None:
    """`scope` is None if the task no longer exists."""
    if tree.is_merging:
        claim_what_git_staged(tree)
    if scope and tree.owner.task_id and not (tree.top or tree.is_committed):
        withdraw_pass(tree.run, scope, tree.owner.task_id)
    if is_copy:
        take_out(tree)
    else:
        set_aside(tree)
    tree.run.journal.trees.pop(str(tree.root), None)
    tree.run.journal.save()


def withdraw_pass(run: Run, scope: str, task_id: str) -> None:
    """The state must not call a task passed while its code is in no commit."""
    with run.writing, changing(run.acting("run")._replace(scope=scope)) as change:
        task = find_task(change.state, task_id)
        if has_passed(task):
            void_verdict(task)
            change.commit(f"The pass of {task_id} is withdrawn until its work is committed", {"taskId": task_id})


def set_aside(tree: TaskTree) -> str | None:
    """Move the work to a branch, from which the task's next attempt takes it. Return the branch, if there is work."""
    run, journal, name = tree.run, tree.run.journal, tree.owner.name
    earlier = journal.parked.get(name)
    if tree.saved and (earlier is None or earlier.commit != tree.saved) and saved_work.edits_of(tree.root, tree.saved):
        share(tree, tree.saved)
        with run.worktree_list:
            branch = branches.free_name(run.root, name, tree.saved)
            # Each branch is in the journal before it exists and until it is gone, so a kill leaves no stray one.
            journal.spare.append(Parked(branch, tree.saved))
            journal.save()
            branches.create(run.root, branch, tree.saved)
            journal.parked[name] = journal.spare[-1]
            journal.spare[-1:] = [earlier] if earlier else []
            journal.save()
    take_out(tree)
    drop_spare_branches(run)
    return journal.parked[name].branch if name in journal.parked else None


def share(tree: TaskTree, saved: str) -> None:
    if tree.top:
        linked_trees.send_to_main_tree(tree.root, saved, tree.run.root)


def take_out(tree: TaskTree) -> None:
    """Take the work out of the tree. A file that has changed since it was claimed is the user's, and stays."""
    if tree.work:
        now = tree.changes()
        files = [path for path in tree.work if tree.is_as_claimed(path, now)]
        with tree.leaving_ignored_files(files):
            saved_work.take_out(tree.root, saved_work.save(tree.root, files, f"Taken out for {tree.owner.name}"))
        tree.work = {}
        tree.record()


def put_in(tree: TaskTree, saved: str) -> list[str]:
    """Merge saved work into the tree in place of its work, and claim it. Return the files in conflict."""
    take_out(tree)
    tree.require_as_claimed()
    coming = saved_work.edits_of(tree.root, saved)
    _make_room(tree, coming)
    tree.saved, tree.is_merging = saved, True
    tree.record()
    with tree.leaving_ignored_files(coming):
        conflicted = saved_work.put_in(tree.root, saved)
    claim_what_git_staged(tree)
    tree.require_as_claimed()
    tree.claim(tree.work)
    return conflicted


def claim_what_git_staged(tree: TaskTree) -> None:
    """An edit that the user makes at the same moment is not staged, and so is told from the merge's."""
    now, is_staged = files_in.changes(tree.root), among(files_in.staged_as_they_are(tree.root))
    tree.work, tree.is_merging = {path: edit for path, edit in now.items() if is_staged(path)}, False
    tree.record()


def _make_room(tree: TaskTree, coming: Edits) -> None:
    """git would write over an ignored file without a word."""
    run, new = tree.run, [path for path, edit in coming.items() if edit.before is None]
    present = [path for path in new if os.path.lexists(tree.root / path)]
    uncommitted = files_in.uncommitted_files(tree.root) if present else {}
    is_new = among(present)
    in_the_way = [path for path in uncommitted if is_new(path)]
    if users := [path for path in in_the_way if path not in run.journal.byproducts and path not in tree.side_files]:
        message = f"the work on {tree.owner.task_id} would replace files that git does not track: {listing(users)}"
        raise Halt("error", message, "move them away, then run the same command again")
    for path in in_the_way:
        kept = state_backup.set_aside(run.workspace, (tree.root / path).name, (tree.root / path).read_bytes())
        (tree.root / path).unlink()
        run.warn(f"the work on {tree.owner.task_id} replaces the untracked {path}; what it held is in {kept}")


def keep_on_a_branch(tree: TaskTree, files: list[str], name: str) -> str:
    """Save files that will be discarded on a branch that is the user's to delete, and return its name."""
    saved = saved_work.save(tree.root, files, f"Discarded from {name}")
    share(tree, saved)
    with tree.run.worktree_list:
        branch = branches.free_name(tree.run.root, name, saved)
        branches.create(tree.run.root, branch, saved)
    return branch


def go_back_to_claim(tree: TaskTree, now: Edits, name: str) -> str:
    """Undo the edits since the claim, and return the branch that keeps them."""
    branch = keep_on_a_branch(tree, list(now), name)
    tree.work = dict(now)
    tree.record()
    if tree.saved:
        put_in(tree, tree.saved)
    else:
        take_out(tree)
    return branch


def drop_spare_branches(run: Run) -> None:
    with run.worktree_list:
        for spare in set(run.journal.spare) - set(run.journal.parked.values()):
            branches.drop(run.root, *spare)
        run.journal.spare.clear()


def resume(tree: TaskTree) -> list[str]:
    """Bring back work that was parked. Return the files in conflict."""
    run = tree.run
    parked = run.journal.parked.get(tree.owner.name)
    if parked is None or not branches.is_at(run.root, *parked):
        return []
    run.say(f"{tree.owner.task_id}: carrying on from {parked.branch}")
    return put_in(tree, parked.commit)


def forget(tree: TaskTree) -> None:
    """Once a task is committed, its rounds and its earlier work are of no more use."""
    journal, name = tree.run.journal, tree.owner.name
    journal.stories.pop(name, None)
    for path in [path for path, file in journal.side_files.items() if file.task == name]:
        del journal.side_files[path]
    if parked := journal.parked.get(name):
        with tree.run.worktree_list:
            branches.drop(tree.run.root, *parked)
        del journal.parked[name]
