"""List what a working tree holds beyond its last commit."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kyro.autopilot.repository import submodules
from kyro.domain.evidence.ownership import among
from kyro.domain.evidence.places import is_work
from kyro.proof import edits, git, snapshot
from kyro.proof.edits import Edits
from kyro.proof.experiment.copy import LEFT_OUT, holds_dependencies
from kyro.store.stamps import signature_of

# The signature of a cache or a folder of dependencies, whose files are not listed one by one.
WHOLE_FOLDER = "folder"
STATUS_WITH_IGNORED = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignored=matching")


def changes(root: Path) -> Edits:
    """Return the uncommitted edits that a commit can hold. Those in a repository that is no submodule are left out."""
    now = snapshot.take(root)
    holders = {git.holder(root, path)[0].relative_to(root).as_posix() for path in now.edits} - {"."}
    staged_repositories = git.tracked(root, holders.difference(submodules.every(root)))
    is_in_another = among([*now.nested, *staged_repositories])
    return {path: edit for path, edit in now.edits.items() if not is_in_another(path)}


def changes_outside(root: Path) -> Edits:
    """Return the edits in the rest of the repository, if the workspace is only a folder. Paths begin with `..`."""
    top = submodules.top_of(root)
    if top == root:
        return {}
    inside = root.relative_to(top)
    found = {path: edit for path, edit in changes(top).items() if not Path(path).is_relative_to(inside)}
    return edits.under("/".join([".."] * len(inside.parts)), found)


def uncommitted_files(root: Path) -> dict[str, str]:
    """Return the signature of each file that is not as HEAD has it: edited, new, ignored or in an inner repository."""
    known = submodules.every(root)
    names = list(changes_outside(root))
    for folder in ("", *(f"{name}/" for name in known)):
        prefix = (root / folder).relative_to(submodules.top_of(root / folder))
        paths = (Path(row[3:]) for row in git.names(root / folder, *STATUS_WITH_IGNORED, "--", "."))
        names += [folder + path.relative_to(prefix).as_posix() for path in paths if prefix in path.parents]
    return {path: signature for name in names if name not in known for path, signature in _walk(root, name)}


def _walk(root: Path, name: str) -> Iterator[tuple[str, str]]:
    waiting = [name]
    while waiting:
        path = waiting.pop()
        whole = f"{root}/{path}"
        if not is_work(f"{path}/"):
            continue
        if os.path.islink(whole) or not os.path.isdir(whole):  # noqa: PTH112, PTH114 (pathlib triples the time)
            if signature := signature_of(whole, follow_symlinks=False):
                yield path, signature
        elif path.rpartition("/")[2] in LEFT_OUT or holds_dependencies(Path(whole)):
            yield path, WHOLE_FOLDER
        else:
            with suppress(OSError):
                waiting += [f"{path}/{entry}" for entry in os.listdir(whole)]  # noqa: PTH208


def staged_as_they_are(root: Path) -> set[str]:
    """List the paths that are staged and have not been edited since, those in submodules too."""
    rows = {path: row for path, row in snapshot.listed(root).items() if row.is_staged and not row.is_edited}
    inner = (f"{name}/{path}" for name in submodules.direct(root) for path in staged_as_they_are(root / name))
    return {*rows, *inner}
