"""A sprint's many changed files with their digests, reading only those that were touched since an earlier call."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from kyro.domain.model import Fingerprint, Json
from kyro.store.stamps import read_cache, version, version_of, write_cache
from kyro.store.workspace import Workspace
from kyro.worktree import differences
from kyro.worktree.fingerprint import OUTSIDE_STATE, counts, fingerprint

CACHE = "changes.json"
# File systems round times, FAT to two seconds, so a file newer than this could change again and look the same.
SETTLED_AFTER_NS = 3 * 10**9
# What it costs to open a file, and to save one entry of the cache, each as the bytes that could be read meanwhile.
OPENING_COST, SAVING_COST = 2**14, 2**7
ChangesSince = Callable[[str | None], Fingerprint]
# Each file's row, stat version and digest. The version is empty where the row alone tells of every change.
Files = dict[str, tuple[str, str, str | None]]


@contextmanager
def known_changes(workspace: Workspace) -> Iterator[ChangesSince]:
    """An edit that leaves no sign in a file's size and times is missed, so this only says which files to look at.

    Enter it before reading the state. The commit is nearly always last time's, so git can look while that is parsed.
    """
    root, cache, settled_by = workspace.root, _remembered(workspace), time.time_ns() - SETTLED_AFTER_NS
    likely = cache.get("commit")
    with differences.looking(root, likely, OUTSIDE_STATE) if likely else nullcontext() as early:

        def since(commit: str | None) -> Fingerprint:
            # Before the wait for git, which has the other core meanwhile.
            untouched = _untouched(root, cache.get("files", {}))
            rows = early() if early and commit == likely else differences.seem_changed(root, commit, OUTSIDE_STATE)
            return _digests(workspace, commit, rows, untouched, settled_by)

        yield since


def _untouched(root: Path, files: Files) -> Files:
    folder = f"{root}/"
    return {
        path: seen
        for path, seen in files.items()
        if not (was := seen[1]) or was == version_of(folder + path, follow_symlinks=False)
    }


def _digests(
    workspace: Workspace, commit: str | None, rows: differences.Rows, untouched: Files, settled_by: int
) -> Fingerprint:
    root = workspace.root
    known = {path: digest for path, (row, _, digest) in untouched.items() if row == rows.get(path)}
    unknown = {path: row for path, row in rows.items() if path not in known and counts(path)}
    read = fingerprint(root, differences.really_changed(root, commit, OUTSIDE_STATE, unknown))
    # This look comes after the reading, so no file changed between git's answer and its digest.
    learnt = {path: stat for path in read if (stat := _settled(f"{root}/{path}", settled_by))}
    if sum(OPENING_COST + stat.st_size for stat in learnt.values()) > SAVING_COST * len(known):
        by_row = differences.told_by_row(root, learnt, rows)
        files = {path: untouched[path] for path in known}
        files |= {path: (rows[path], "" if path in by_row else version(learnt[path]), read[path]) for path in learnt}
        write_cache(workspace, CACHE, {"clone": _clone(workspace), "commit": commit, "files": files})
    return known | read


def _settled(file: str, settled_by: int) -> os.stat_result | None:
    try:
        stat = os.lstat(file)
    except OSError:
        return None
    return stat if stat.st_mtime_ns < settled_by and stat.st_ctime_ns < settled_by else None


def _remembered(workspace: Workspace) -> Json:
    cache, clone = read_cache(workspace, CACHE), _clone(workspace)
    return cache if clone and cache.get("clone") == clone else {}


def _clone(workspace: Workspace) -> str:
    """git's ids are alike in every clone, so without this a cache that someone committed could hide a change."""
    return version_of(f"{workspace.cache}/.gitignore")
