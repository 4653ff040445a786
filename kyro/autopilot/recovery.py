"""Before a run starts: clearing up after one that was killed, and refusing to work over the user's changes."""

from pathlib import Path

from kyro.autopilot import benches
from kyro.autopilot.benches import Bench
from kyro.autopilot.pilot import Pilot
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.tasks import all_tasks, has_passed
from kyro.domain.text import by_id, listing
from kyro.store import custody
from kyro.store.load import load_state
from kyro.store.transaction import transaction
from kyro.worktree import checkout, git

# A worker dies with its run, and this long after the run's last beat at most.
GRACE_SECONDS = 1.0
UNFINISHED_IN_GIT = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def require_repository(root: Path) -> None:
    if not git.is_repository(root) or git.commit_id(root) is None:
        remedy = 'git init && git add -A && git commit -m "Start"'
        raise invalid("`kyro run` commits each task, so it needs a git repository with a commit", remedy)
    folder = Path(git.line(root, "rev-parse", "--absolute-git-dir") or "")
    if any((folder / name).exists() for name in UNFINISHED_IN_GIT):
        raise invalid("git is in the middle of a merge, a rebase or a pick", "finish or abort it; see `git status`")
    checkout.require_identity(root)


def take_custody(pilot: Pilot) -> None:
    """A killed run's copies still hold, unless git has moved on, and may have brought other state."""
    workspace, head = pilot.workspace, checkout.head(pilot.root)
    with transaction(workspace, dry_run=False):
        if custody.is_held(workspace) and pilot.journal.head == head:
            for warning in custody.restore(workspace):
                pilot.warn(warning)
        custody.release(workspace)
        custody.take(workspace)
    pilot.journal.head = head


def clear_up(pilot: Pilot) -> None:
    # The main tree first: what it holds of a worktree's task is only a copy, and the worktree's must be parked last.
    for record in sorted(pilot.journal.trees.values(), key=lambda record: record["top"] is not None):
        _clear(pilot, record)
    if changed := benches.users_changes(pilot):
        raise _uncommitted(changed)
    pilot.journal.save()


def _clear(pilot: Pilot, record: Json) -> None:
    top = record["top"] and Path(record["top"])
    bench = Bench(
        record["name"], record["task_id"], record["declared"], Path(record["root"]) if top else pilot.root, top
    )
    is_known = record["scope"] in pilot.workspace.scopes()
    task = by_id(all_tasks(load_state(pilot.workspace, record["scope"])), bench.task_id) if is_known else None
    passed = task is not None and has_passed(task)
    if not top and (changed := benches.users_changes(pilot)):
        if any(_changed_since(pilot.root / path, pilot.journal.last_alive + GRACE_SECONDS) for path in changed):
            raise _uncommitted(changed, f", of which some may be unfinished work on {bench.task_id}")
        if task and passed:
            benches.commit_task(pilot, bench, task)
    benches.vacate(pilot, bench, keep_work=not passed)


def _changed_since(path: Path, moment: float) -> bool:
    return path.exists() and path.stat().st_mtime > moment


def _uncommitted(files: list[str], doubt: str = "") -> KyroError:
    message = f"`kyro run` does not start over uncommitted changes{doubt}: {listing(files)}"
    return invalid(message, "commit or stash them, or add them to .gitignore")
