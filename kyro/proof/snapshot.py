"""Snapshots of the working files. Taking one writes nothing.

A snapshot is a commit and the edits that the working files have on top of it, so its size follows the uncommitted
work and not the repository. It holds modes, links and deletions, and the files of submodules and nested repositories.
"""

import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kyro.domain.evidence.places import is_work
from kyro.proof import edits, git
from kyro.proof.edits import Edit, Edits, Version

STATUS = ("status", "--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
# How many fields come before the path in each kind of line: changed, in conflict, and untracked.
FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class Snapshot(NamedTuple):
    """The working files as a commit and edits. `nested` has the commits of inner repositories, except submodules."""

    commit: str | None
    edits: Edits
    nested: dict[str, str | None]


class Listed(NamedTuple):
    """A path that `git status` shows. `mode` is the working file's, where git gives it."""

    committed: Version | None
    mode: str | None
    is_staged: bool = False
    # The working file differs from what is staged.
    is_edited: bool = True


def take(root: Path, planned: Iterable[str] = ()) -> Snapshot:
    """Take a snapshot of the working files. A repository that git ignores counts only if a `planned` path is in it."""
    commit, found, nested = _look(root)
    for folder in ignored_repositories(root, planned):
        if folder not in nested:
            nested[folder], inner, _ = _look(root / folder)
            found |= edits.under(folder, inner)
    return Snapshot(commit, only_work(edits.effective(found)), nested)


def of_commit(commit: str | None) -> Snapshot:
    return Snapshot(commit, {}, {})


def from_json(stored: Any) -> Snapshot:
    commit, rows, nested = stored
    return Snapshot(commit, edits.from_json(rows), dict(nested))


def between(root: Path, old: Snapshot, new: Snapshot) -> Edits:
    """Return the edits from one snapshot to a later one. In a new nested repository, only uncommitted ones count."""
    committed = edits.between_commits(root, old.commit, new.commit)
    for folder, commit in new.nested.items():
        earlier = old.nested.get(folder, commit)
        if earlier != commit and (earlier is None or git.commit_id(root / folder, earlier)):
            committed |= edits.under(folder, edits.between_commits(root / folder, earlier, commit))
    return only_work(edits.combine(edits.reverse(old.edits), committed, new.edits))


def only_work(found: Edits) -> Edits:
    return {path: edit for path, edit in found.items() if is_work(path)}


def versions(root: Path, now: Snapshot, paths: Sequence[str]) -> dict[str, Version | None]:
    """Return these files' versions in a snapshot that was just taken. Unedited ones come from git's index."""
    indexed = git.tracked(root, (path for path in paths if path not in now.edits))
    found = {path: now.edits[path].after if path in now.edits else None for path in paths}
    return found | {path: Version(*entry) for path, entry in indexed.items()}


def listed(root: Path, folder: str = ".") -> dict[str, Listed]:
    """What `git status` shows under the folder, by the path from `root`."""
    prefix = os.fsdecode(git.output(root, "rev-parse", "--show-prefix") or b"").removesuffix("\n")
    found: dict[str, Listed] = {}
    for row in git.names(root, *STATUS, "--", folder):
        if row[0] not in FIELDS_BEFORE_PATH:
            continue
        *fields, name = row.split(" ", FIELDS_BEFORE_PATH[row[0]])
        path = name.removeprefix(prefix).removesuffix("/")
        if row[0] == "1":
            found[path] = Listed(edits.version(fields[3], fields[6]), fields[5], *(sign != "." for sign in fields[1]))
        elif row[0] == "u":
            found[path] = Listed(edits.version(fields[4], fields[8]), fields[6])
        else:
            # A file that was taken out of the index is listed twice: as deleted, then as untracked.
            found[path] = Listed(found[path].committed if path in found else None, None)
    return found


def _look(root: Path) -> Snapshot:
    rows = {path: row for path, row in listed(root).items() if is_work(path)}
    repositories = [path for path in rows if git.is_top(root / path)]
    keeps_modes = any(row.mode is None for row in rows.values()) and git.keeps_modes(root)
    modes = {path: _mode(root / path, row.mode, keeps_modes=keeps_modes) for path, row in rows.items()}
    present = [path for path, mode in modes.items() if mode != edits.ABSENT]
    blobs = dict(zip(present, edits.blob_ids(root, present), strict=True))
    found = {
        path: Edit(row.committed, edits.version(modes[path], blobs.get(path, "")))
        for path, row in rows.items()
        if not (path in repositories and edits.is_submodule(row.committed))
    }
    nested: dict[str, str | None] = {}
    for folder in repositories:
        was, mode, is_staged, _ = rows[folder]
        if mode is None and _is_linked_worktree(root / folder):
            continue
        inner = _look(root / folder)
        recorded = was.blob if was and edits.is_submodule(was) else None
        if mode is None:
            nested[folder] = inner.commit
        elif recorded is None or _has_moved_on(root / folder, recorded, inner.commit, is_staged=is_staged):
            found |= edits.under(folder, edits.between_commits(root / folder, recorded, inner.commit))
        found = edits.combine(found, edits.under(folder, inner.edits))
        nested |= {f"{folder}/{name}": commit for name, commit in inner.nested.items()}
    return Snapshot(git.commit_id(root), found, nested)


def _has_moved_on(submodule: Path, recorded: str, commit: str | None, *, is_staged: bool) -> bool:
    """Return whether someone moved a submodule to another commit. One that only lags behind after a merge was not."""
    if not (commit and git.commit_id(submodule, recorded)):
        return False
    return is_staged or git.merge_base(submodule, recorded, commit) != commit


def _mode(file: Path, known: str | None, *, keeps_modes: bool) -> str:
    try:
        mode = file.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return edits.ABSENT
    if not (stat.S_ISREG(mode) or stat.S_ISLNK(mode)):
        return edits.ABSENT
    if known:
        return known
    if stat.S_ISLNK(mode):
        return edits.LINK
    return edits.EXECUTABLE if keeps_modes and mode & stat.S_IXUSR else edits.PLAIN


def _is_linked_worktree(folder: Path) -> bool:
    """Return whether the folder is a linked git worktree, and so a workspace of its own."""
    return len(set((git.line(folder, "rev-parse", "--git-dir", "--git-common-dir") or "").splitlines())) > 1


def ignored_repositories(root: Path, planned: Iterable[str]) -> list[str]:
    inside = (Path(path) for path in planned if ".." not in path and not Path(path).is_absolute())
    folders = {folder.as_posix() for path in inside for folder in (path, *path.parents) if folder.name}
    tops = sorted(name for name in folders if git.is_top(root / name))
    return [folder for folder in tops if git.attempt(root, "--no-literal-pathspecs", "check-ignore", "--", folder)]
