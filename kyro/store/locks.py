"""Locks between processes. The system frees one when its holder dies, so a killed writer makes nobody wait."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Not filelock: importing it takes longer than all else that a write does.
import locket

from kyro.domain.errors import KyroError
from kyro.log import milliseconds_since, note

WAIT_SECONDS = 60


def writer_is_busy() -> KyroError:
    message = f"another Kyro process has held the writer lock for {WAIT_SECONDS} seconds"
    return KyroError("CHECKPOINT_CONFLICT", message, "wait for it or stop it, then try again")


@contextmanager
def held_lock(file: Path, wait: float = WAIT_SECONDS, busy: KyroError | None = None) -> Iterator[None]:
    started, lock = time.monotonic(), locket.lock_file(str(file), timeout=wait, retry_period=0.01)
    try:
        lock.acquire()
    except locket.LockError:
        raise busy or writer_is_busy() from None
    try:
        note("locked", waitedMs=milliseconds_since(started))
        yield
    finally:
        lock.release()
