"""Finding the checkpoint of a closed sprint in the middle of a merge."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from kyro.domain.errors import KyroError
from kyro.domain.model import LedgerEntry, State
from kyro.domain.versions import checkpoint
from kyro.domain.versions.legacy import upgrade
from kyro.proof import git
from kyro.store import archive
from kyro.store.load import checked, parse_checked
from kyro.store.workspace import read_quietly


def state_before_close(root: Path, sprint_file: str, entry: LedgerEntry) -> State | None:
    """The scope just before the close that `entry` records, or None if its checkpoint is nowhere to be found."""
    if "checkpoint" not in entry or "checkpointSha256" not in entry:
        return None
    name = str(PurePosixPath(sprint_file).with_name("archive") / archive.file_name(entry["checkpoint"]))
    for content in _versions(root, name):
        with suppress(KyroError):
            record = parse_checked(content, name, "checkpoint")
            if not any(checkpoint.faults(record, entry, {})):
                return upgrade(checked(record["beforeClose"], name, "sprint")).state
    return None


def _versions(root: Path, name: str) -> Iterator[bytes]:
    """Yield a file's content on disk and in each commit that changed it. A merge driver is not told which has it."""
    yield read_quietly(root / name)
    everywhere = ("--all", "--reflog", "--ignore-missing", "FETCH_HEAD")
    for commit in (git.line(root, "rev-list", *everywhere, "--", name) or "").split():
        yield git.attempt(root, "cat-file", "blob", f"{commit}:./{name}") or b""
