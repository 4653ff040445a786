"""A sprint's many changed files with their digests, reading only those that were touched since an earlier call."""

import os
import time
from pathlib import Path

from kyro.domain.model import Fingerprint
from kyro.store.stamps import read_cache, version, version_of, write_cache
from kyro.store.workspace import Workspace
from kyro.worktree import git
from kyro.worktree.fingerprint import OUTSIDE_STATE, counts, fingerprint

CACHE = "contents.json"
# File systems round times, FAT to two seconds, so a file newer than this could change again and look the same.
SETTLED_AFTER_NS = 3 * 10**9
# What it costs to open a file, and to save one entry of the cache, each as the bytes that could be read meanwhile.
OPENING_COST, SAVING_COST = 2**14, 2**7


def known_changes(workspace: Workspace, commit: str | None) -> Fingerprint:
    """A write through a memory map may leave no sign here, so this only says which files to look at."""
    root, cached, settled_by = workspace.root, _remembered(workspace), time.time_ns() - SETTLED_AFTER_NS
    rows = git.seem_changed(root, commit, *OUTSIDE_STATE)
    keys: dict[str, str] = {}
    known: Fingerprint = {}
    unknown: dict[str, str] = {}
    for path, row in rows.items():
        key = row + path
        # git has just looked at every tracked file. Where it names the content, a second look adds nothing.
        if key not in cached and not git.names_content(row):
            stat = _settled(root, path, settled_by)
            key = f"{key}\0{version(stat)}" if stat else ""
        keys[path] = key
        if key in cached:
            known[path] = cached[key]
        elif counts(path):
            unknown[path] = row
    read = fingerprint(root, git.really_changed(root, commit, unknown, *OUTSIDE_STATE))
    learnt = {path: stat for path in read if keys[path] and (stat := _settled(root, path, settled_by))}
    if sum(OPENING_COST + stat.st_size for stat in learnt.values()) > SAVING_COST * len(known):
        kept = known | {path: read[path] for path in learnt}
        digests = {keys[path]: content for path, content in kept.items()}
        write_cache(workspace, CACHE, {"clone": _clone(workspace), "digests": digests})
    return known | read


def _remembered(workspace: Workspace) -> Fingerprint:
    cache = read_cache(workspace, CACHE)
    return cache["digests"] if cache.get("clone") == _clone(workspace) != "" else {}


def _clone(workspace: Workspace) -> str:
    """git's ids are alike in every clone, so without this a cache that someone committed could hide a change."""
    return version_of(f"{workspace.cache}/.gitignore")


def _settled(root: Path, path: str, settled_by: int) -> os.stat_result | None:
    try:
        stat = os.lstat(f"{root}/{path}")
    except OSError:
        return None
    return stat if max(stat.st_mtime_ns, stat.st_ctime_ns) < settled_by else None
