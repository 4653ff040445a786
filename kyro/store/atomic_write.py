"""Write several files as one change, so that a crash leaves the old state or the new.

One file of a change is its commit point. Those before it are harmless without it. If the writer dies once that file is
in place, the next writer puts the rest in place.
"""

import json
import os
from contextlib import suppress
from pathlib import Path

from kyro.log import note
from kyro.store.stamps import checksum
from kyro.store.workspace import Workspace, read_if_any, read_quietly
from kyro.store.writing import put_in_place, write_synced

# None removes the file.
Writes = dict[Path, bytes | None]


def write_all(workspace: Workspace, writes: Writes, commit_point: int) -> None:
    """Write or remove these files as one change. All are staged before any is replaced, so a full disk is harmless."""
    # Files outside Kyro's folder are installed ones, which the same command completes.
    is_journalled = len(writes) > commit_point + 1 and all(path.is_relative_to(workspace.home) for path in writes)
    try:
        for index, (path, data) in enumerate(writes.items()):
            workspace.prepare(path)
            if data is not None:
                write_synced(workspace.prepare(_staged(workspace, index)), data)
        if is_journalled:
            _write_journal(workspace, writes, commit_point)
    except BaseException:
        _clear(workspace)
        raise
    for index, (path, data) in enumerate(writes.items()):
        _put(workspace, path, None if data is None else _staged(workspace, index))
    if is_journalled:
        _journal(workspace).unlink()


def finish_interrupted(workspace: Workspace) -> None:
    """Finish a write that a crash interrupted, skipping files that have changed since. Needs the writer lock."""
    if not os.path.lexists(_journal(workspace)):
        return
    # A journal that is not whole was being written, so nothing was replaced yet.
    with suppress(ValueError, TypeError, RecursionError):
        entries = json.loads(read_quietly(_journal(workspace)))
        (_, first, _, committed), *rest = entries
        if checksum(read_if_any(_own_file(workspace, first))) == committed:
            for index, name, before, after in rest:
                path, staged = _own_file(workspace, name), _staged(workspace, int(index))
                if checksum(read_if_any(path)) == before and (after is None or checksum(read_if_any(staged)) == after):
                    _put(workspace, workspace.prepare(path), staged if after else None)
    _clear(workspace)


def _own_file(workspace: Workspace, name: str) -> Path:
    """Resolve a name in the journal, and raise if it is outside Kyro's folder. Anyone could commit a journal."""
    path = Path(os.path.realpath(workspace.home / name))
    return workspace.home / path.relative_to(workspace.home.resolve())


def _journal(workspace: Workspace) -> Path:
    return workspace.personal / "staged-journal"


def _staged(workspace: Workspace, index: int) -> Path:
    return workspace.personal / f"staged-{index}"


def _write_journal(workspace: Workspace, writes: Writes, commit_point: int) -> None:
    entries = [
        [index, path.relative_to(workspace.home).as_posix(), checksum(read_if_any(path)), checksum(data)]
        for index, (path, data) in enumerate(writes.items())
        if index >= commit_point
    ]
    write_synced(workspace.prepare(_journal(workspace)), json.dumps(entries).encode())


def _clear(workspace: Workspace) -> None:
    for leftover in workspace.personal.glob("staged-*"):
        with suppress(OSError):
            leftover.unlink()


def _put(workspace: Workspace, path: Path, staged: Path | None) -> None:
    if staged:
        put_in_place(staged, path)
        _sync_folder(path.parent)
    else:
        _remove(path, workspace.root)
    note("wrote" if staged else "removed", path=workspace.relative(path))


def _remove(path: Path, root: Path) -> None:
    """Remove the file, and the folders that it leaves empty."""
    path.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in path.relative_to(root).parents[:-1]:
            (root / folder).rmdir()


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
