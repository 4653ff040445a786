"""Taking back what a worker had no right to do: edit Kyro's state, commit, or edit code that it was only to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kyro.autopilot.pilot import Halt, Pilot
from kyro.domain.places import STATE_FOLDER
from kyro.domain.text import listing
from kyro.store import custody
from kyro.store.transaction import transaction
from kyro.worktree import checkout, git
from kyro.worktree.fingerprint import fingerprint


@contextmanager
def overseen(pilot: Pilot, root: Path, role: str, *, may_edit: bool) -> Iterator[list[str]]:
    """Gives a list that afterwards names the existing files that a reader edited."""
    base, branch = checkout.head(root), git.branch(root)
    held = custody.copies(pilot.workspace)
    seen = None if may_edit else checkout.snapshot(root, checkout.uncommitted(root), f"What the {role} was given")
    content = fingerprint(root, seen.files) if seen else {}
    edited: list[str] = []
    try:
        yield edited
    finally:
        _restore_state(pilot, held)
        if git.branch(root) != branch or not checkout.take_back_commits(root, base):
            raise Halt("error", f"HEAD moved while the {role} worked", "look at `git status`, then run this again")
        _restore_archives(pilot, root)
        if seen and (now := fingerprint(root, checkout.uncommitted(root))) != content:
            changed = [path for path in now | content if now.get(path, "") != content.get(path, "")]
            edited += _take_back_edits(pilot, root, role, seen, changed)


def _restore_state(pilot: Pilot, held: custody.Copies) -> None:
    with transaction(pilot.workspace, dry_run=False):
        if not custody.is_held(pilot.workspace):
            # The worker removed the copies too, as `git clean -x` does.
            custody.keep(pilot.workspace, held)
            pilot.journal.save()
        for warning in custody.restore(pilot.workspace):
            pilot.warn(warning)


def _restore_archives(pilot: Pilot, root: Path) -> None:
    changed = git.names(root, "diff", "-z", "--name-only", "--relative", "--diff-filter=a", "HEAD", "--", STATE_FOLDER)
    if archived := [path for path in changed if Path(path).match("scopes/*/archive/*")]:
        checkout.restore(root, archived)
        pilot.warn(f"closed history was edited, so that was discarded: {listing(archived)}")


def _take_back_edits(pilot: Pilot, root: Path, role: str, seen: checkout.Snapshot, changed: list[str]) -> list[str]:
    """New files, such as a test run leaves, go too, but they do not void the answer."""
    new = checkout.untracked(root) - set(seen.files)
    files = checkout.uncommitted(root)
    found = checkout.snapshot(root, files, f"What the {role} left")
    checkout.restore(root, files)
    if seen.files:
        checkout.apply(root, seen.commit)
    pilot.warn(
        f"the {role} may not edit, so its changes to {listing(changed)} were taken back; see {found.commit[:12]}"
    )
    return [path for path in changed if path not in new and path not in pilot.journal.byproducts]
