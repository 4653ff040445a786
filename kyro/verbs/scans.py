"""Scanning what a piece of work added to the user's files."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from kyro.domain.errors import KyroError, problems_error
from kyro.plugins import in_force
from kyro.scanning.scan import Hit, scan
from kyro.scanning.scanner import Scanner
from kyro.store.workspace import Workspace
from kyro.worktree import git
from kyro.worktree.fingerprint import counts

MAX_BYTES = 2 * 2**20


def scan_files(root: Path, paths: Iterable[str], base: str | None) -> list[Hit]:
    """Hits on lines that the file did not have at the commit `base`."""
    files = (path for path in sorted(set(paths)) if (root / path).is_file() and not (root / path).is_symlink())
    small = (path for path in files if (root / path).stat().st_size <= MAX_BYTES)
    return _scan_all(root, ((path, (root / path).read_bytes()) for path in small), base)


def scan_words(name: str, texts: list[str]) -> list[Hit]:
    """Text that is about to be stored in state."""
    return scan(name, list(enumerate("\n".join(texts).splitlines(), 1)))


def staged_files(root: Path) -> list[str]:
    return list(filter(counts, git.staged(root)))


def scan_staged(root: Path, paths: Iterable[str]) -> list[Hit]:
    contents = ((path, git.output(root, "cat-file", "blob", f":./{path}") or b"") for path in paths)
    hits = _scan_all(
        root, ((path, content) for path, content in contents if len(content) <= MAX_BYTES), git.commit_id(root)
    )
    return [Hit("the scan", 0, outage) for outage in in_force.outages(Workspace(root))] + hits


def _scan_all(root: Path, files: Iterable[tuple[str, bytes]], base: str | None) -> list[Hit]:
    scanners = in_force.scanners(Workspace(root))
    return [hit for path, content in files for hit in _new_hits(root, path, content, base, scanners)]


def _lines(content: bytes) -> list[str]:
    return [line.decode(errors="replace") for line in content.splitlines()]


def _new_hits(root: Path, path: str, content: bytes, base: str | None, scanners: Sequence[Scanner]) -> list[Hit]:
    lines = [] if b"\0" in content else _lines(content)
    numbered = list(enumerate(lines, 1))
    hits = [hit for scanner in scanners for hit in scanner.scan(path, numbered)]
    old = set(_lines(git.output(root, "cat-file", "blob", f"{base}:./{path}") or b"")) if hits and base else set()
    return [hit for hit in hits if not hit.line or lines[hit.line - 1] not in old]


def secrets_error(hits: list[Hit]) -> KyroError | None:
    remedy = (
        "move it to the environment or an ignored file; if it is no secret, add the comment `kyro: allow` to its line"
    )
    secrets = [str(hit) for hit in hits if hit.is_secret]
    return problems_error(secrets, "this looks like a secret", remedy, "SECRET_FOUND")


def refuse_secrets(hits: list[Hit]) -> list[str]:
    """Returns a warning for each of the other hits."""
    if error := secrets_error(hits):
        raise error
    return [str(hit) for hit in hits[:10]]
