"""Versions of files, and the edits that lead from one version to another."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from kyro.proof import git

PLAIN, EXECUTABLE, LINK, SUBMODULE, ABSENT = "100644", "100755", "120000", "160000", "000000"
RAW = ("-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--relative", "--ignore-submodules=none")


class Version(NamedTuple):
    """A file's mode and the id of its content, as git names them."""

    mode: str
    blob: str


class Edit(NamedTuple):
    """A file's version before and after a change. None stands for no file."""

    before: Version | None
    after: Version | None


Edits = dict[str, Edit]


def version(mode: str, blob: str) -> Version | None:
    return None if mode == ABSENT else Version(mode, blob)


def from_json(rows: Any) -> Edits:
    return {path: Edit(*(side and Version(*side) for side in sides)) for path, sides in rows.items()}


def reverse(edits: Edits) -> Edits:
    return {path: Edit(after, before) for path, (before, after) in edits.items()}


def combine(*steps: Edits) -> Edits:
    """Combine successive sets of edits into one. A file that ends as it began is still listed."""
    whole: Edits = {}
    for step in steps:
        for path, edit in step.items():
            whole[path] = Edit(whole.get(path, edit).before, edit.after)
    return whole


def effective(edits: Edits) -> Edits:
    return {path: edit for path, edit in sorted(edits.items()) if edit.before != edit.after}


def under(folder: str, edits: Edits) -> Edits:
    return {f"{folder}/{path}" if folder else path: edit for path, edit in edits.items()}


def between_commits(root: Path, old: str | None, new: str | None) -> Edits:
    """Return the edits between two commits, also inside submodules. A commit of None stands for no files at all."""
    if old == new:
        return {}
    ends = [commit or git.line(root, "hash-object", "-t", "tree", "--stdin") or "" for commit in (old, new)]
    edits: Edits = {}
    for path, edit in raw_edits(git.names(root, "diff-tree", *RAW, *ends)):
        commits = [side.blob if is_submodule(side) and side else None for side in edit]
        edits[path] = edit
        # A submodule that cannot be looked into stands for all its files.
        if any(commits) and git.is_top(root / path) and all(git.commit_id(root / path, c) for c in commits if c):
            edits[path] = Edit(*(None if is_submodule(side) else side for side in edit))
            edits |= under(path, between_commits(root / path, *commits))
    return effective(edits)


def raw_edits(fields: Sequence[str]) -> Iterator[tuple[str, Edit]]:
    """Read the output of `git diff --raw -z`, in which a row of modes and ids comes before each path."""
    for row, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = row.strip().removeprefix(":").split()
        yield path, Edit(version(old_mode, old_blob), version(new_mode, new_blob))


def is_submodule(side: Version | None) -> bool:
    return side is not None and side.mode == SUBMODULE


def blob_ids(root: Path, paths: Sequence[str], *options: str, variables: git.Variables = git.NONE) -> list[str]:
    """Return the ids that git would give these files' contents. A link's content is its target."""
    command = ("hash-object", *options)
    links = {path for path in paths if (root / path).is_symlink()}
    files = [path for path in paths if path not in links]
    # Whole paths, since git reads these from the repository's top, and quoted, since a name may hold a line feed.
    given = b"".join(_quoted(root / path) + b"\n" for path in files)
    printed = git.output(root, *command, "--stdin-paths", given=given, variables=variables) if files else b""
    ids = dict(zip(files, (printed or b"").split(), strict=True))
    for path in links:
        ids[path] = git.output(root, *command, "--stdin", given=link_target(root / path), variables=variables) or b""
    return [ids[path].decode().strip() for path in paths]


def link_target(link: Path) -> bytes:
    """Return a symbolic link's target as git stores it, with forward slashes on Windows too."""
    return os.fsencode(os.readlink(link).replace(os.sep, "/"))  # noqa: PTH115 (Path would tidy the spelling)


def _quoted(path: Path) -> bytes:
    name = os.fsencode(path).replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
    return b'"%s"' % name
