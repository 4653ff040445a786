"""Writing one file so that neither a kill nor a full disk leaves a part of it."""

import os
import time
from pathlib import Path

WINDOWS_IN_USE = (5, 32)  # ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION
SECONDS_BETWEEN_TRIES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1)


def write_synced(path: Path, content: bytes) -> None:
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def replace_whole(path: Path, content: bytes) -> None:
    """Replace one file atomically, outside any transaction."""
    staged = path.with_name(f"{path.name}.{os.urandom(4).hex()}.staged")
    try:
        write_synced(staged, content)
        put_in_place(staged, path)
    finally:
        staged.unlink(missing_ok=True)


def put_in_place(staged: Path, target: Path) -> None:
    """Rename a staged file over its target. On Windows, retry briefly while a reader has the target open."""
    for pause in SECONDS_BETWEEN_TRIES:
        try:
            staged.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in WINDOWS_IN_USE:
                raise
        time.sleep(pause)
    staged.replace(target)
