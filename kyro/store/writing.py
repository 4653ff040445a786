"""Writing one file so that neither a kill nor a full disk leaves a part of it."""

import os
from pathlib import Path


def write_synced(path: Path, content: bytes) -> None:
    with path.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def replace_whole(path: Path, content: bytes) -> None:
    """For a file that has no transaction."""
    staged = path.with_name(f"{path.name}.{os.urandom(4).hex()}.staged")
    try:
        write_synced(staged, content)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)
