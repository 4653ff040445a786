"""Before a run starts: clearing up after one that was killed, and refusing to work over the user's changes."""

import time
from pathlib import Path

from kyro.autopilot import commits, ending, turns, unfinished, worktrees
from kyro.autopilot.repository import committing, submodules
from kyro.autopilot.repository.commands import head
from kyro.autopilot.run import Run
from kyro.autopilot.task_trees import PUT_AWAY, TaskTree
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.sprint.tasks import all_tasks, has_passed
from kyro.domain.text import by_id, listing
from kyro.proof import git
from kyro.store import state_backup
from kyro.store.load import load_state
from kyro.store.transaction import transaction
from kyro.store.workspace import Workspace

GIT_WAIT_SECONDS = 60
UNFINISHED_IN_GIT = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def require_repository(root: Path) -> None:
    if not git.is_repository(root) or git.commit_id(root) is None:
        remedy = 'git init && git add -A && git commit -m "Start"'
        raise invalid("`kyro run` commits each task, so it needs a git repository with a commit", remedy)
    folder = _git_folder(root)
    if any((folder / name).exists() for name in UNFINISHED_IN_GIT):
        raise invalid("git is in the middle of a merge, a rebase or a pick", "finish or abort it; see `git status`")
    committing.require_identity(root)


def require_no_links(workspace: Workspace) -> None:
    """The run reads, touches and deletes its own files as well as writing them, and anyone can commit a link there."""
    for path in state_backup.run_folder(workspace).rglob("*"):
        workspace.destination(path)


def _git_folder(root: Path) -> Path:
    return Path(git.line(root, "rev-parse", "--absolute-git-dir") or "")


def _wait_for_git(root: Path) -> None:
    """A commit outlives the run that began it, for as long as its hooks take."""
    lock, deadline = _git_folder(root) / "index.lock", time.monotonic() + GIT_WAIT_SECONDS
    while lock.exists():
        if time.monotonic() > deadline:
            raise KyroError("GIT_FAILED", f"git holds {lock}", "wait for git, or delete that file if no git is running")
        time.sleep(0.05)


def back_up_state(run: Run) -> None:
    """A killed run's copies still hold, unless a person has since edited a file or moved git on."""
    workspace, journal = run.workspace, run.journal
    earlier = journal.head and git.commit_id(run.root, journal.head)
    if was_killed := state_backup.is_held(workspace):
        _wait_for_git(run.root)
    with transaction(workspace, dry_run=False):
        if was_killed and earlier and committing.take_back_workers_commits(run.root, earlier):
            state_backup.take(workspace, filter(journal.changed_since_the_end, state_backup.guarded_files(workspace)))
            run.restore_state()
        state_backup.release(workspace)
        state_backup.take(workspace)
    journal.head = head(run.root)


def clear_up(run: Run) -> None:
    journal = run.journal
    # The main tree first: what it holds of a worktree's task is only a copy, and the worktree's must be parked last.
    for place, record in sorted(journal.trees.items(), key=lambda row: row[1]["top"] is not None):
        if not record["top"] or git.attempt(Path(record["root"]), "rev-parse", "HEAD"):
            _clear(TaskTree.from_record(run, record), record)
        journal.trees.pop(place, None)
    for top in sorted(journal.worktrees):
        worktrees.remove(run, Path(top))
    unfinished.drop_spare_branches(run)
    journal.ended_at = 0.0
    journal.unignored = {path for path in journal.unignored if (run.root / path).exists()}
    journal.save()
    if changed := TaskTree.without_a_task(run).changes():
        raise _uncommitted(list(changed))
    if behind := submodules.out_of_step(submodules.top_of(run.root)):
        message = f"a submodule is not at the commit that git records for it: {listing(behind)}"
        raise invalid(message, "git submodule update --recursive")
    ending.commit_close(run)


def _clear(tree: TaskTree, record: Json) -> None:
    run = tree.run
    is_known = record["scope"] in run.workspace.scopes()
    task = by_id(all_tasks(load_state(run.workspace, record["scope"])), record["task_id"]) if is_known else None
    if task and has_passed(task) and _was_committed(tree):
        tree.mark_committed()
        unfinished.forget(tree)
    elif tree.is_merging:
        unfinished.claim_what_git_staged(tree)
    else:
        _claim_leftovers(tree, turns.open_turn(tree) if "work" in record else {})
    if not tree.top:
        now = tree.changes()
        if edited := [path for path in now if not tree.is_as_claimed(path, now)]:
            raise _uncommitted(edited, f", of which some may be unfinished work on {record['task_id']}")
    unfinished.vacate(tree, record["scope"] if task else None)
    turns.forget_turn(tree)


def _was_committed(tree: TaskTree) -> bool:
    """A commit that a hook changed, and that the run had no time to look at, is taken back."""
    root, names = tree.run.root, "--format=%(trailers:key=Kyro-Task,valueonly,separator=%x00)"
    if tree.top or tree.owner.name not in git.names(root, "log", "-z", "-100", names):
        return bool(tree.top)
    is_last = git.names(root, "log", "-z", "-1", names) == [tree.owner.name]
    if not (tree.saved and is_last) or commits.holds_the_work(tree, tree.saved):
        return True
    committing.undo_commit(root, tree.saved, is_made=True)
    return False


def _claim_leftovers(tree: TaskTree, before: turns.Signatures | None) -> None:
    """`before` is given if an implementer was at work. It wrote nothing after the run's end, so the user did that."""
    journal = tree.run.journal
    if before is None:
        now = tree.changes()
        new = [path for path in tree.unclaimed(now) if path not in tree.work and now[path].before is None]
        journal.byproducts.update(path for path in new if not journal.changed_since_the_end(tree.root / path))
    elif tree.top:
        committing.take_back_workers_commits(tree.root, tree.base)
        turns.end_turn(tree, before)
    else:
        written = tree.unclaimed(turns.work_after_turn(tree, before))
        if head(tree.root) == tree.base and not any(journal.changed_since_the_end(tree.root / p) for p in written):
            turns.end_turn(tree, before)


def _uncommitted(files: list[str], doubt: str = "") -> KyroError:
    message = f"`kyro run` does not start over uncommitted changes{doubt}: {listing(files)}"
    return invalid(message, PUT_AWAY)
