"""Before a run starts: clearing up after one that was killed, and refusing to work over the user's changes."""

import time
from pathlib import Path

from kyro.autopilot import commits, ending, task_trees, unfinished, worktrees
from kyro.autopilot.run import Run
from kyro.autopilot.task_trees import TaskTree
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.sprint.tasks import all_tasks, has_passed
from kyro.domain.text import by_id, listing
from kyro.proof import checkout, git
from kyro.store import state_backup
from kyro.store.load import load_state
from kyro.store.transaction import transaction
from kyro.store.workspace import Workspace

# A worker dies with its run, and this long after the run's last beat at most.
GRACE_SECONDS = 1.0
GIT_WAIT_SECONDS = 60
UNFINISHED_IN_GIT = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def require_repository(root: Path) -> None:
    if not git.is_repository(root) or git.commit_id(root) is None:
        remedy = 'git init && git add -A && git commit -m "Start"'
        raise invalid("`kyro run` commits each task, so it needs a git repository with a commit", remedy)
    folder = _git_folder(root)
    if any((folder / name).exists() for name in UNFINISHED_IN_GIT):
        raise invalid("git is in the middle of a merge, a rebase or a pick", "finish or abort it; see `git status`")
    checkout.require_identity(root)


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
    """A killed run's copies still hold, unless a person has moved git on, which may have brought other state."""
    workspace = run.workspace
    earlier = run.journal.head and git.commit_id(run.root, run.journal.head)
    if was_killed := state_backup.is_held(workspace):
        _wait_for_git(run.root)
    with transaction(workspace, dry_run=False):
        if was_killed and earlier and checkout.take_back_commits(run.root, earlier):
            run.restore_state()
        state_backup.release(workspace)
        state_backup.take(workspace)
    run.journal.head = checkout.head(run.root)


def clear_up(run: Run) -> None:
    # The main tree first: what it holds of a worktree's task is only a copy, and the worktree's must be parked last.
    for record in sorted(run.journal.trees.values(), key=lambda record: record["top"] is not None):
        _clear(run, record)
    for top in sorted(run.journal.worktrees):
        worktrees.remove(run, Path(top))
    unfinished.drop_spare_branches(run)
    if changed := task_trees.users_changes(run):
        raise _uncommitted(changed)
    ending.commit_close(run)
    run.journal.save()


def _clear(run: Run, record: Json) -> None:
    top = record["top"] and Path(record["top"])
    root = Path(record["root"]) if top else run.root
    task_tree = TaskTree(record["name"], record["task_id"], record["declared"], root, top)
    is_known = record["scope"] in run.workspace.scopes()
    task = by_id(all_tasks(load_state(run.workspace, record["scope"])), task_tree.task_id) if is_known else None
    passed = task is not None and has_passed(task)
    changed = [] if top else task_trees.users_changes(run)
    if any(_changed_since(run.root / path, run.journal.last_alive + GRACE_SECONDS) for path in changed):
        raise _uncommitted(changed, f", of which some may be unfinished work on {task_tree.task_id}")
    if task and passed:
        if not top and (changed or not commits.is_last_commit(run, task_tree)):
            commits.commit_task(run, task_tree, task)
        unfinished.forget(run, task_tree)
    unfinished.vacate(run, task_tree, keep_work=not passed)


def _changed_since(path: Path, moment: float) -> bool:
    return path.exists() and path.stat().st_mtime > moment


def _uncommitted(files: list[str], doubt: str = "") -> KyroError:
    message = f"`kyro run` does not start over uncommitted changes{doubt}: {listing(files)}"
    return invalid(message, task_trees.PUT_AWAY)
