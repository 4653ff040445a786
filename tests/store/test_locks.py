"""Kyro 0.1 locks with locket. A writer of that release and one of this must exclude each other."""

import locket
import pytest

from kyro.domain.errors import KyroError
from kyro.store.locks import held_lock


def test_a_writer_waits_for_one_of_the_first_release(tmp_path):
    lock = tmp_path / "writer.lock"
    with locket.lock_file(str(lock)), pytest.raises(KyroError, match="writer lock"), held_lock(lock, wait=0.05):
        pass


def test_a_writer_of_the_first_release_waits_and_then_locks_the_same_file(tmp_path):
    lock = tmp_path / "writer.lock"
    with held_lock(lock):
        held = lock.stat().st_ino
        with pytest.raises(locket.LockError):
            locket.lock_file(str(lock), timeout=0).acquire()
    assert lock.stat().st_ino == held
