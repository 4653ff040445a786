"""Resolve the two git revisions to compare, and read the workspace's files at each without checking them out."""

import re
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Files
from kyro.proof import git, snapshot
from kyro.proof.changes import since_commit
from kyro.proof.contents import Contents
from kyro.proof.edits import EXECUTABLE, Version
from kyro.proof.fingerprint import present
from kyro.store import jsonfile
from kyro.store.workspace import Workspace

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
    fork = git.merge_base(root, first, last or "HEAD")
    if dots == "...":
        if fork is None:
            raise _missing(root, f"{base} and {head} have no commit in common", f"kyro diff {base} {head}")
        return Span(fork, last, [])
    if fork in (None, first):
        return Span(first, last, [])
    later = head or "HEAD"
    return Span(first, last, [f"{base} has commits that {later} lacks, which show as undone; try {base}...{later}"])


def where_head_left(root: Path, revision: str) -> str:
    """Return the commit where HEAD branched off the revision, so that its later commits are not counted as changes."""
    commit = _commit(root, revision)
    return git.merge_base(root, commit, "HEAD") or commit


def default_branch(root: Path) -> str | None:
    remote = git.line(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    names = (remote, "origin/main", "origin/master", "main", "master", "trunk")
    return next((name for name in names if name and git.commit_id(root, name)), None)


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
    """Kyro's own files in one commit."""

    def __init__(self, workspace: Workspace, commit: str) -> None:
        self._commit, self._contents = commit, Contents(workspace)
        rows = (row.split("\t", 1) for row in git.names(workspace.root, "ls-tree", "-rz", commit, "--", STATE_FOLDER))
        self.files = {path: Version(*about.split()[::2]) for about, path in rows}

    def read(self, path: str) -> bytes:
        for _, blob in self._contents.blobs([(path, self.files[path])]):
            return jsonfile.read_stream(cast(BinaryIO, blob), path)
        raise invalid(f"git cannot read {path} at {self._commit[:7]}", "git fetch, then git fsck")


def changed_code(workspace: Workspace, base: str, head: str | None) -> Files:
    """The user's files that differ by more than line endings, as they are at `head` or else in the working tree."""
    root, contents = workspace.root, Contents(workspace)
    if head is None:
        return present(root, since_commit(workspace, base))
    found = snapshot.between(root, snapshot.of_commit(base), snapshot.of_commit(head))
    before = contents.fingerprint((path, old) for path, (old, _) in found.items() if old)
    after = contents.fingerprint((path, new) for path, (_, new) in found.items() if new)
    modes = {path for path, (old, new) in found.items() if old and new and old.mode != new.mode}
    changed = {path: after.get(path) for path in found if path in modes or after.get(path) != before.get(path)}
    return Files(changed, [path for path, (_, new) in found.items() if new and new.mode == EXECUTABLE])
