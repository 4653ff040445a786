"""What a power cut would find: a file is synced before its rename, and its folder after it."""

import os
import stat
from pathlib import Path
from typing import NamedTuple

import pytest

from kyro.store import userfile
from kyro.store.atomic_write import write_all
from kyro.store.workspace import Workspace
from kyro.store.writing import replace_whole

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows cannot sync a folder")


class Synced(NamedTuple):
    """A rename keeps the inode, so that names a staged file too. The size shows that nothing was still buffered."""

    inode: int
    size: int | None


def identity(status):
    return Synced(status.st_ino, None if stat.S_ISDIR(status.st_mode) else status.st_size)


def synced(path):
    return identity(path.stat())


def renamed(path):
    return "renamed", path.resolve()


@pytest.fixture
def steps(monkeypatch):
    """Every sync and rename, in order. Each still happens."""
    seen, real_fsync, real_replace = [], os.fsync, Path.replace

    def fsync(descriptor):
        seen.append(identity(os.fstat(descriptor)))
        real_fsync(descriptor)

    def replace(staged, target):
        seen.append(renamed(target))
        return real_replace(staged, target)

    monkeypatch.setattr(os, "fsync", fsync)
    monkeypatch.setattr(Path, "replace", replace)
    return seen


def test_a_verb_syncs_the_whole_state_then_renames_it_then_syncs_its_folder(project, steps):
    project.plan()
    steps.clear()
    project.ok("debt", "add", "--title", "Slow")
    state = project.sprint_file()
    assert steps[:3] == [synced(state), renamed(state), synced(state.parent)]


def test_a_change_of_two_files_syncs_both_and_the_journal_first_and_each_folder_before_going_on(project, steps):
    first, second = project.home / "a" / "first", project.home / "b" / "second"
    write_all(Workspace(project.root), {first: b"one", second: b"second"}, commit_point=0)
    one, two, journal, *rest = steps
    assert (one, two) == (synced(first), synced(second))
    assert isinstance(journal, Synced) and journal.size
    assert rest == [renamed(first), synced(first.parent), renamed(second), synced(second.parent)]


def test_a_file_with_no_transaction_is_synced_before_its_rename(tmp_path, steps):
    path = tmp_path / "alone"
    replace_whole(path, b"content")
    assert steps[:2] == [synced(path), renamed(path)]


def test_the_users_settings_are_synced_before_their_rename(project, home, steps):
    project.ok("config", "set", "run.jobs", 2, "--layer", "user")
    assert steps[:2] == [synced(userfile.path()), renamed(userfile.path())]
