"""Tell cheaply whether a file has changed since Kyro last read it, and cache what was worked out from it."""

import os
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from kyro import __version__
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.store import cache, jsonfile
from kyro.store.workspace import Workspace, read_quietly


def stamp(data: bytes) -> bytes:
    return f"{__version__} {checksum(data)}".encode()


def checksum(content: bytes | None) -> str | None:
    """Return a fast hash of the bytes, or None for no file. Unlike a stamp, it stays the same after an upgrade."""
    return None if content is None else xxh3_64_hexdigest(content)


def stamp_file(workspace: Workspace, path: Path) -> Path:
    return cache.folder(workspace) / "stamps" / f"{path.relative_to(workspace.home)}.stamp"


def is_stamped(workspace: Workspace, path: Path, data: bytes) -> bool:
    """Whether these are the bytes that Kyro last validated, which need no second check."""
    return read_quietly(stamp_file(workspace, path)) == stamp(data)


def put_stamp(workspace: Workspace, path: Path, data: bytes, document: object) -> None:
    """Record that these bytes are valid, if they decode to exactly `document`. Later reads then skip validation."""
    if jsonfile.decodes_to(data, document):
        cache.keep(workspace, stamp_file(workspace, path), stamp(data))


def signature(stat: os.stat_result) -> str:
    """Return a file's inode, size and times as text, to tell whether it may have changed. It differs in every clone."""
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def signature_of(file: str, *, follow_symlinks: bool = True) -> str:
    """Return a file's signature, or "" if it is missing. It takes text, since making many Paths triples the time."""
    try:
        return signature(os.stat(file, follow_symlinks=follow_symlinks))  # noqa: PTH116
    except OSError:
        return ""


def _cache_file(workspace: Workspace, name: str) -> Path:
    """Return the path of a cache file. Its first line is a checksum, so its name must not end in .json."""
    return cache.folder(workspace) / f"{name}.cache"


def read_cache(workspace: Workspace, name: str) -> Json:
    """Return a cache file's content, or {} if it is missing, damaged or written by another release."""
    first_line, _, rows = read_quietly(_cache_file(workspace, name)).partition(b"\n")
    found: Json = jsonfile.decode(rows) if first_line == stamp(rows) else {}
    return found


def write_cache(workspace: Workspace, name: str, content: Json) -> None:
    with suppress(KyroError):  # A title may hold half of a surrogate pair.
        rows = jsonfile.encode(content)
        cache.keep(workspace, _cache_file(workspace, name), stamp(rows) + b"\n" + rows)
