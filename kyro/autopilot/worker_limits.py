"""Take back what no worker has the right to do: edit Kyro's state, or commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kyro.autopilot.repository import committing, saved_work
from kyro.autopilot.run import Halt, Run
from kyro.autopilot.task_trees import TaskTree
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.proof import git
from kyro.store import state_backup
from kyro.store.load import LEARNINGS_FILE
from kyro.store.transaction import transaction
from kyro.store.workspace import read_if_any

ARCHIVED = "scopes/*/archive/*"


@contextmanager
def within_limits(tree: TaskTree, role: str) -> Iterator[None]:
    run, root, base, branch = tree.run, tree.root, tree.base, git.branch(tree.root)
    held = state_backup.copies(run.workspace)
    records = {} if tree.top else _uncommitted_records(run)
    edited_before = _edited_archives(root)
    try:
        yield
    finally:
        with run.writing, transaction(run.workspace, dry_run=False):
            run.restore_state(held)
            _restore_records(run, records)
        if git.branch(root) != branch or not committing.take_back_workers_commits(root, base):
            message = f"HEAD moved while the {role} worked; it was {branch or 'detached'}, at {base[:12]}"
            raise Halt("error", message, "see `git reflog`; go back there unless you moved it, then run this again")
        if edited := _edited_archives(root) - edited_before:
            for path in sorted(edited):
                _warn_of_edited_history(run, path, read_if_any(root / path))
            saved_work.take_out(root, saved_work.save(root, edited, f"Closed history as the {role} left it"))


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
            if found is not None:
                _warn_of_edited_history(run, run.workspace.relative(path), found)
            run.workspace.prepare(path).write_bytes(before)
        elif path.suffix == ".ndjson" and not found.startswith(before):
            known = set(before.splitlines(keepends=True))
            added = b"".join(line for line in found.splitlines(keepends=True) if line not in known)
            run.workspace.prepare(path).write_bytes(before + added)


def _edited_archives(root: Path) -> set[str]:
    changed = git.differing_from(root, "HEAD", "--diff-filter=a")
    return {path for path in changed if path.startswith(f"{STATE_FOLDER}/") and Path(path).match(ARCHIVED)}


def _warn_of_edited_history(run: Run, path: str, content: bytes | None) -> None:
    kept = content is not None and state_backup.set_aside(run.workspace, Path(path).name, content)
    where = f"; what it held is in {kept}" if kept else ""
    run.warn(f"closed history was edited in {path}, so that was discarded{where}")
