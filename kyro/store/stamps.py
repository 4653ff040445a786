"""Telling cheaply whether a file is still what Kyro last saw, and keeping what was learnt from it in the cache."""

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
    """A checksum that, unlike a stamp, outlasts an upgrade. None stands for no file."""
    return None if content is None else xxh3_64_hexdigest(content)


def stamp_file(workspace: Workspace, path: Path) -> Path:
    return cache.folder(workspace) / "stamps" / f"{path.relative_to(workspace.home)}.stamp"


def is_stamped(workspace: Workspace, path: Path, data: bytes) -> bool:
    """Whether these are the bytes that Kyro last validated, which need no second check."""
    return read_quietly(stamp_file(workspace, path)) == stamp(data)


def put_stamp(workspace: Workspace, path: Path, data: bytes, document: object) -> None:
    """Note that these bytes are valid. They are then read as they stand, so they must give exactly this document."""
    if jsonfile.decodes_to(data, document):
        cache.keep(workspace, stamp_file(workspace, path), stamp(data))


def signature(stat: os.stat_result) -> str:
    """What git's index also goes by. A cache that someone committed matches no file of another clone."""
    return f"{stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def signature_of(file: str, *, follow_symlinks: bool = True) -> str:
    """Empty if there is no such file. It takes text, because making a Path for each of many triples the time."""
    try:
        return signature(os.stat(file, follow_symlinks=follow_symlinks))  # noqa: PTH116
    except OSError:
        return ""


def _cache_file(workspace: Workspace, name: str) -> Path:
    """Its first line is a checksum, so its name must not end in .json."""
    return cache.folder(workspace) / f"{name}.cache"


def read_cache(workspace: Workspace, name: str) -> Json:
    """Empty if it is missing, damaged or another release's."""
    first_line, _, rows = read_quietly(_cache_file(workspace, name)).partition(b"\n")
    found: Json = jsonfile.decode(rows) if first_line == stamp(rows) else {}
    return found


def write_cache(workspace: Workspace, name: str, content: Json) -> None:
    with suppress(KyroError):  # A title may hold half of a surrogate pair.
        rows = jsonfile.encode(content)
        cache.keep(workspace, _cache_file(workspace, name), stamp(rows) + b"\n" + rows)
