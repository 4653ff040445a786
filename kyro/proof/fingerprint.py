"""The content of the user's files, as digests that line endings do not affect."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Files, Fingerprint
from kyro.proof import git
from kyro.proof.edits import EXECUTABLE, link_target

CHUNK_BYTES = 2**16


def fingerprint(root: Path, paths: Iterable[str]) -> Fingerprint:
    """Map each path to the digest of its content, or to None if it is gone or has become a folder."""
    return {_storable(path): _content_digest(root / path, _mode(root / path)) for path in sorted(set(paths))}


def executables(root: Path, paths: Iterable[str]) -> list[str]:
    """Return which of these files are executable. Where the file system has no such bit, git's index decides."""
    modes = {path: _mode(root / path) for path in sorted(set(paths))}
    if modes and not git.keeps_modes(root):
        return sorted(path for path, (mode, _) in git.tracked(root, modes).items() if mode == EXECUTABLE)
    return [path for path, mode in modes.items() if stat.S_ISREG(mode) and mode & stat.S_IXUSR]


def present(root: Path, paths: Iterable[str]) -> Files:
    digests = fingerprint(root, paths)
    return Files(digests, executables(root, digests))


def _storable(path: str) -> str:
    try:
        path.encode()
    except UnicodeEncodeError:
        message = f"the file name {os.fsencode(path)!r} is not UTF-8, so it cannot be recorded"
        raise invalid(message, "rename the file, or add it to .gitignore") from None
    return path


def _mode(file: Path) -> int:
    try:
        return file.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return 0


def _content_digest(file: Path, mode: int) -> str | None:
    if stat.S_ISLNK(mode):
        return hashlib.sha256(link_target(file)).hexdigest()
    if not stat.S_ISREG(mode):
        return None
    with file.open("rb") as stream:
        return stream_digest(stream.read)


def stream_digest(read: Callable[[int], bytes]) -> str:
    """Return the digest of a stream. In text, CRLF counts as LF, so that a file on disk matches its copy in git."""
    digest = hashlib.sha256()
    chunk = read(CHUNK_BYTES)
    is_text = b"\0" not in chunk[:8000]
    held = b""
    while chunk:
        chunk = held + chunk
        # The line feed that belongs to a last carriage return may open the next chunk.
        held = b"\r" if chunk.endswith(b"\r") else b""
        chunk = chunk.removesuffix(held)
        digest.update(chunk.replace(b"\r\n", b"\n") if is_text else chunk)
        chunk = read(CHUNK_BYTES)
    digest.update(held)
    return digest.hexdigest()
