"""Find the cache folder, and write files in it.

A read must create nothing in a fresh clone, so until the first write the user's own cache folder is used.
"""

import os
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from kyro.domain.errors import KyroError
from kyro.store import old_names, user_folders
from kyro.store.workspace import Workspace

CLONES_KEPT = 100


def make(workspace: Workspace) -> None:
    workspace.prepare(workspace.cache / ".gitignore")
    old_names.clear(workspace)


def folder(workspace: Workspace) -> Path:
    return workspace.cache if workspace.cache.is_dir() else _users_folder(workspace)


def keep(workspace: Workspace, file: Path, content: bytes) -> None:
    """Write a file under the cache folder, and ignore any failure."""
    with suppress(OSError, KyroError):
        if file.is_relative_to(workspace.cache):
            make(workspace)
            workspace.prepare(file).write_bytes(content)
        elif file.is_absolute():  # Otherwise the account has no home.
            _make_room_for(_users_folder(workspace))
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)


def _users_folder(workspace: Workspace) -> Path:
    return user_folders.cache() / "clones" / xxh3_64_hexdigest(os.fsencode(workspace.root))


def _make_room_for(clone: Path) -> None:
    if clone.is_dir():
        return
    import shutil

    user_folders.make_cache()
    clone.mkdir(0o700, parents=True)
    for old in sorted(clone.parent.iterdir(), key=os.path.getmtime)[:-CLONES_KEPT]:
        shutil.rmtree(old, ignore_errors=True)
