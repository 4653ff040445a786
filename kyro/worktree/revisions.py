"""The two ends of a comparison, and the workspace's files at each. Nothing is checked out."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, cast

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Fingerprint
from kyro.domain.places import STATE_FOLDER
from kyro.worktree import git
from kyro.worktree.fingerprint import changed_work, counts, fingerprint, stream_digest

DEEPEN = "git fetch --unshallow (in GitHub Actions, check out with fetch-depth: 0)"


class Span(NamedTuple):
    base: str
    head: str | None
    warnings: list[str]


def find_span(root: Path, base: str, head: str | None) -> Span:
    """Read revisions as `git diff` does. No head means the working tree."""
    if not git.is_repository(root):
        raise invalid("this is not a git repository, or git is not installed", "run it in a clone of the project")
    dots = None
    if head is None and (ends := re.fullmatch(r"(.*?)(\.\.\.?)(.*)", base)):
        base, dots, head = ends[1] or "HEAD", ends[2], ends[3] or "HEAD"
    first, last = _commit(root, base), None if head is None else _commit(root, head)
    fork = git.line(root, "merge-base", first, last or "HEAD")
    if dots == "...":
        if fork is None:
            raise _missing(root, f"{base} and {head} have no commit in common", f"kyro diff {base} {head}")
        return Span(fork, last, [])
    if fork in (None, first):
        return Span(first, last, [])
    later = head or "HEAD"
    return Span(first, last, [f"{base} has commits that {later} lacks, which show as undone; try {base}...{later}"])


def _commit(root: Path, revision: str) -> str:
    commit = None if revision.startswith(("-", "^")) else git.commit_id(root, revision)
    if commit is None:
        raise _missing(root, f'"{revision}" names no commit', "name a branch, tag or commit; see: git branch --all")
    return commit


def _missing(root: Path, fact: str, remedy: str) -> KyroError:
    if git.line(root, "rev-parse", "--is-shallow-repository") == "true":
        return invalid(f"{fact} in this shallow clone", DEEPEN)
    return invalid(fact, remedy)


class Commit:
    """The workspace's files in one commit, all read through one git process."""

    def __init__(self, root: Path, commit: str, reader: subprocess.Popen[bytes]) -> None:
        self.id = commit
        self._requests, self._replies = cast(IO[bytes], reader.stdin), cast(IO[bytes], reader.stdout)
        self._unread = 0
        listed = git.output(root, "ls-tree", "-r", "-z", commit)
        if listed is None:
            raise invalid(f"git cannot list the files of {commit[:7]}", "git fsck")
        rows = (row.split(maxsplit=2) for row in listed.split(b"\0") if row)
        entries = (rest.split(b"\t", 1) for _, kind, rest in rows if kind == b"blob")
        self.blobs = {os.fsdecode(path): blob for blob, path in entries}

    def state_files(self) -> list[str]:
        return [path for path in self.blobs if path.startswith(f"{STATE_FOLDER}/")]

    def open(self, path: str) -> "Commit":
        """Move to a file, whose content `read` then gives."""
        while self.read(2**20):
            pass
        self._requests.write(self.blobs[path] + b"\n")
        self._requests.flush()
        # A line feed follows each file's content.
        header = (self._replies.readline().strip() or self._replies.readline()).split()
        if len(header) != 3:
            raise invalid(f"git cannot read {path} at {self.id[:7]}", "git fetch, then git fsck")
        self._unread = int(header[2])
        return self

    def read(self, most: int) -> bytes:
        data = self._replies.read(min(most, self._unread))
        self._unread -= len(data)
        return data

    def fingerprint(self, paths: Iterable[str]) -> Fingerprint:
        return {path: stream_digest(self.open(path).read) if path in self.blobs else None for path in paths}


@contextmanager
def reading(root: Path, commit: str | None) -> Iterator[Commit | None]:
    if commit is None:
        yield None
        return
    command = ["git", "cat-file", "--batch"]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        yield Commit(root, commit, reader)


def changed_code(root: Path, base: Commit, head: Commit | None) -> Fingerprint:
    """The later content of each of the user's files that differs by more than line endings."""
    if head is None:
        after = fingerprint(root, changed_work(root, base.id))
    else:
        paths = sorted(filter(counts, base.blobs.keys() | head.blobs.keys()))
        after = head.fingerprint(path for path in paths if base.blobs.get(path) != head.blobs.get(path))
    before = base.fingerprint(after)
    return {path: content for path, content in after.items() if content != before[path]}
