"""Temporary folders that only the user can read, and that do not pile up when Kyro is killed."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.store.locks import held_lock

PREFIX = "kyro-scratch-"


@contextmanager
def folder() -> Iterator[Path]:
    """Yield a temporary folder, and remove it afterwards. A lock file beside it shows that it is in use."""
    temporary = Path(tempfile.gettempdir()).resolve()
    _remove_abandoned(temporary)
    path = temporary / f"{PREFIX}{os.urandom(6).hex()}"
    lock = path.with_suffix(".lock")
    try:
        with held_lock(lock):
            path.mkdir(0o700)
            try:
                yield path
            finally:
                remove(path)
    finally:
        lock.unlink(missing_ok=True)


def _remove_abandoned(temporary: Path) -> None:
    for path in temporary.glob(f"{PREFIX}{'?' * 12}"):
        lock = path.with_suffix(".lock")
        with suppress(OSError, KyroError):
            # Another user's folder fails here. A link is never one of Kyro's.
            if path.is_symlink() or lock.is_symlink() or not os.access(path, os.W_OK):
                continue
            with held_lock(lock, wait=0):
                remove(path)
            lock.unlink()


def remove(path: Path) -> None:
    """Remove a file or folder, even if parts are read-only. Links are removed and never followed."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    for parent, folders, files in os.walk(path):
        for inside in (Path(parent, name) for name in folders + files):
            with suppress(OSError):
                if not inside.is_symlink() and (inside.is_dir() or os.name == "nt"):
                    inside.chmod(stat.S_IRWXU)
    shutil.rmtree(path, ignore_errors=True)
