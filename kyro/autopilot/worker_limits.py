"""Taking back what a worker had no right to do: edit Kyro's state, commit, or edit code that it was only to read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kyro.autopilot.run import Halt, Run
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Fingerprint
from kyro.domain.text import listing
from kyro.proof import checkout, git
from kyro.proof.fingerprint import fingerprint
from kyro.store import state_backup
from kyro.store.load import LEARNINGS_FILE
from kyro.store.transaction import transaction
from kyro.store.workspace import read_if_any

ARCHIVED = "scopes/*/archive/*"


@contextmanager
def within_limits(run: Run, root: Path, role: str, *, may_edit: bool) -> Iterator[list[str]]:
    """Gives a list that afterwards names the existing files that a reader edited."""
    base, branch = checkout.head(root), git.branch(root)
    held = state_backup.copies(run.workspace)
    records = _uncommitted_records(run) if root == run.root else {}
    outside = fingerprint(root, checkout.uncommitted_outside(root))
    seen = None if may_edit else checkout.snapshot(root, checkout.uncommitted(root), f"What the {role} was given")
    content = fingerprint(root, seen.files) if seen else {}
    edited: list[str] = []
    try:
        yield edited
    finally:
        with transaction(run.workspace, dry_run=False):
            run.restore_state(held)
            _restore_records(run, records)
        if git.branch(root) != branch or not checkout.take_back_commits(root, base):
            message = f"HEAD moved while the {role} worked; it was {branch or 'detached'}, at {base[:12]}"
            raise Halt("error", message, "see `git reflog`; go back there unless you moved it, then run this again")
        _restore_archives(run, root)
        _report_strays(run, root, role, outside)
        if seen and (now := fingerprint(root, checkout.uncommitted(root))) != content:
            changed = [path for path in now | content if now.get(path, "") != content.get(path, "")]
            edited += _take_back_edits(run, root, role, seen, changed)


def _uncommitted_records(run: Run) -> dict[Path, bytes]:
    """What `git clean`, `git stash` or `git reset --hard` would take, that git and the backup do not hold."""
    places = [f"{STATE_FOLDER}/{name}" for name in ("scopes", "trace", "local.json", LEARNINGS_FILE)]
    paths = {run.root / name for name in git.names(run.root, "ls-files", "-z", "-o", "-m", "--", *places)}
    return {
        path: path.read_bytes() for path in paths - set(state_backup.guarded_files(run.workspace)) if path.is_file()
    }


def _restore_records(run: Run, records: dict[Path, bytes]) -> None:
    for path, before in records.items():
        found = read_if_any(path)
        if found is None or (path.match(ARCHIVED) and found != before):
            run.workspace.prepare(path).write_bytes(before)
        elif path.suffix == ".ndjson" and not found.startswith(before):
            known = set(before.splitlines(keepends=True))
            added = b"".join(line for line in found.splitlines(keepends=True) if line not in known)
            run.workspace.prepare(path).write_bytes(before + added)


def _report_strays(run: Run, root: Path, role: str, before: Fingerprint) -> None:
    """They are left alone, since the user may be at work in another part of the repository."""
    after = fingerprint(root, checkout.uncommitted_outside(root))
    if strays := [path for path, content in after.items() if before.get(path, "") != content]:
        run.warn(f"changed outside the workspace while the {role} worked, so not committed: {listing(strays)}")


def _restore_archives(run: Run, root: Path) -> None:
    changed = git.names(root, "diff", "-z", "--name-only", "--relative", "--diff-filter=a", "HEAD", "--", STATE_FOLDER)
    if archived := [path for path in changed if Path(path).match(ARCHIVED)]:
        checkout.restore(root, archived)
        run.warn(f"closed history was edited, so that was discarded: {listing(archived)}")


def _take_back_edits(run: Run, root: Path, role: str, seen: checkout.Snapshot, changed: list[str]) -> list[str]:
    """New files, such as a test run leaves, go too, but they do not void the answer."""
    new = checkout.untracked(root) - set(seen.files)
    files = checkout.uncommitted(root)
    found = checkout.snapshot(root, files, f"What the {role} left")
    checkout.restore(root, files)
    if seen.files:
        checkout.apply(root, seen.commit)
    run.warn(f"the {role} may not edit, so its changes to {listing(changed)} were taken back; see {found.commit[:12]}")
    return [path for path in changed if path not in new and path not in run.journal.byproducts]
