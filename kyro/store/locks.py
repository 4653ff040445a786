"""Locks between processes. The system frees one when its holder dies, so a killed writer makes nobody wait."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.log import milliseconds_since, note

WAIT_SECONDS = 60


def writer_is_busy() -> KyroError:
    message = f"another Kyro process has held the writer lock for {WAIT_SECONDS} seconds"
    return KyroError("CHECKPOINT_CONFLICT", message, "wait for it or stop it, then try again")


@contextmanager
def held_lock(file: Path, wait: float = WAIT_SECONDS, busy: KyroError | None = None) -> Iterator[None]:
    from filelock import FileLock, Timeout

    # Kyro 0.1 takes the same system lock on the same file, so that file must stay, and no other kind of lock will do.
    started, lock = time.monotonic(), FileLock(file, preserve_lock_file=True, fallback_to_soft=False)
    try:
        lock.acquire(timeout=wait, poll_interval=0.01)
    except Timeout:
        raise busy or writer_is_busy() from None
    try:
        note("locked", waitedMs=milliseconds_since(started))
        yield
    finally:
        lock.release()
