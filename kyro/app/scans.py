"""Scanning what a piece of work added to the user's files."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from kyro.domain.errors import KyroError, problems_error
from kyro.domain.evidence.places import is_work
from kyro.plugins import in_force
from kyro.proof import git
from kyro.proof.texts import MAX_BYTES, ChangedFiles
from kyro.scanning.scan import Hit
from kyro.scanning.scanner import Scanner
from kyro.store.workspace import Workspace


def scan_changes(root: Path, changes: ChangedFiles, paths: Iterable[str]) -> list[Hit]:
    """Scan these files, and return the hits on lines that the work added or changed."""
    return _scan_all(root, ((path, changes.content(path)) for path in paths), changes.earlier_content)


def staged_files(root: Path) -> list[str]:
    return list(filter(is_work, git.staged(root, variables=git.index_being_committed())))


def scan_staged(root: Path, paths: Iterable[str]) -> list[Hit]:
    def content(revision: str, path: str) -> bytes:
        found = git.attempt(root, "cat-file", "blob", f"{revision}:./{path}", variables=git.index_being_committed())
        return found if found and len(found) <= MAX_BYTES else b""

    hits = _scan_all(root, ((path, content(":0", path)) for path in paths), partial(content, "HEAD"))
    return [Hit("the scan", 0, outage) for outage in in_force.outages(Workspace(root))] + hits


def _scan_all(root: Path, files: Iterable[tuple[str, bytes]], earlier: Callable[[str], bytes]) -> list[Hit]:
    scanners = in_force.scanners(Workspace(root))
    return [hit for path, content in files if content for hit in _new_hits(path, content, earlier, scanners)]


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in content.splitlines()]


def _new_hits(path: str, content: bytes, earlier: Callable[[str], bytes], scanners: Sequence[Scanner]) -> list[Hit]:
    lines = [] if b"\0" in content else _lines(content)
    numbered = list(enumerate(lines, 1))
    hits = [hit for scanner in scanners for hit in scanner.scan(path, numbered)]
    old = set(_lines(earlier(path))) if hits else set()
    return [hit for hit in hits if not hit.line or lines[hit.line - 1] not in old]


def secrets_error(hits: list[Hit]) -> KyroError | None:
    remedy = (
        "move it to the environment or an ignored file; if it is no secret, add the comment `kyro: allow` to its line"
    )
    secrets = [str(hit) for hit in hits if hit.is_secret]
    return problems_error(secrets, "this looks like a secret", remedy, "SECRET_FOUND")


def refuse_secrets(hits: list[Hit]) -> list[str]:
    """Raise if any hit is a secret. Otherwise return the first hits as warnings."""
    if error := secrets_error(hits):
        raise error
    return [str(hit) for hit in hits[:10]]
