"""Fingerprints of a sprint's many changed files, reading only those that were touched since the last call."""

import os
import time
from collections.abc import Sequence

from kyro.domain.model import Fingerprint
from kyro.store.stamps import read_cache, version, write_cache
from kyro.store.workspace import Workspace
from kyro.worktree.fingerprint import fingerprint

CACHE = "contents.json"
# File systems round times, FAT to two seconds, so a file newer than this could change again and look the same.
SETTLED_AFTER_NS = 3 * 10**9


def known_contents(workspace: Workspace, paths: Sequence[str]) -> Fingerprint:
    """A write through a memory map may leave no sign here, so this only says which files to look at."""
    cached, root, settled_by = read_cache(workspace, CACHE), str(workspace.root), time.time_ns() - SETTLED_AFTER_NS
    keys = {path: _key(root, path, settled_by) for path in sorted(paths)}
    found = {path: cached[key] for path, key in keys.items() if key in cached}
    found |= fingerprint(workspace.root, keys.keys() - found.keys())
    current = {key: found[path] for path, key in keys.items() if key and path in found}
    if current != cached:
        write_cache(workspace, CACHE, current)
    return {path: found[path] for path in keys if path in found}


def _key(root: str, path: str, settled_by: int) -> str:
    try:
        stat = os.lstat(f"{root}/{path}")
    except OSError:
        return ""
    return f"{path} {version(stat)}" if max(stat.st_mtime_ns, stat.st_ctime_ns) < settled_by else ""
