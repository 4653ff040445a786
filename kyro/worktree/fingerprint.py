"""The content of the user's files, as digests that line endings do not affect."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterable
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Fingerprint
from kyro.domain.places import INSTALLED, STATE_FOLDER
from kyro.worktree import differences

CHUNK_BYTES = 2**16
# Left to itself, git would compare two versions of a large sprint.json line by line.
OUTSIDE_STATE = (".", f":(exclude){STATE_FOLDER}")


def counts(path: str) -> bool:
    """Kyro's own files are not the work, and nor is the bytecode that running a Python check leaves behind."""
    return not path.startswith((f"{STATE_FOLDER}/", *INSTALLED)) and "__pycache__/" not in path


def changed_work(root: Path, commit: str | None, *, line_endings: bool = False) -> list[str]:
    return list(filter(counts, differences.changed_since(root, commit, OUTSIDE_STATE, line_endings=line_endings)))


def fingerprint(root: Path, paths: Iterable[str]) -> Fingerprint:
    """Folders, which is how git lists a submodule, are left out."""
    modes = {path: _mode(f"{root}/{path}") for path in sorted(set(paths))}
    return {
        _storable(path): _content_digest(f"{root}/{path}", mode)
        for path, mode in modes.items()
        if not stat.S_ISDIR(mode)
    }


def _storable(path: str) -> str:
    try:
        path.encode()
    except UnicodeEncodeError:
        message = f"the file name {os.fsencode(path)!r} is not UTF-8, so it cannot be recorded"
        raise invalid(message, "rename the file, or add it to .gitignore") from None
    return path


def _mode(file: str) -> int:
    try:
        return os.lstat(file).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return 0


def _content_digest(file: str, mode: int) -> str | None:
    if stat.S_ISLNK(mode):
        # As git stores it: Windows spells the target with backslashes.
        return hashlib.sha256(os.fsencode(os.readlink(file).replace(os.sep, "/"))).hexdigest()
    if not stat.S_ISREG(mode):
        return None
    with open(file, "rb") as stream:
        return stream_digest(stream.read)


def stream_digest(read: Callable[[int], bytes]) -> str:
    """The digest of whatever `read` gives, which is the same for a file on disk and for its copy in git."""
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
