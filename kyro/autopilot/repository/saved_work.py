"""Save uncommitted work as a commit on top of HEAD, take it out of a tree, and put it into one.

The work in a submodule is saved as a commit there, which a line in the outer commit's message names.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from kyro.autopilot.repository import submodules
from kyro.autopilot.repository.commands import run_git, stage
from kyro.domain.errors import KyroError
from kyro.proof import edits, git
from kyro.proof.edits import Edits

IN_A_SUBMODULE = "Kyro-Submodule: "
HISTORY = "refs/kyro/work"


def save(root: Path, files: Iterable[str], message: str) -> str:
    """Return a commit with these files as they are now. No branch holds it, and the index is left alone."""
    own, inner = submodules.split(root, files)
    lines = [IN_A_SUBMODULE + json.dumps([name, save(root / name, inner[name], message)]) for name in inner]
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        run_git(root, "read-tree", "HEAD", variables=own_index)
        stage(root, own, own_index)
        tree = run_git(root, "write-tree", variables=own_index)
    text = "\n".join([message, "", *lines]).encode(errors="replace")
    return run_git(root, "commit-tree", "--no-gpg-sign", "-p", "HEAD", tree, given=text)


def parts(root: Path, saved: str) -> Iterator[tuple[Path, str]]:
    """Yield each repository that saved work lies in, with its commit there, the outermost first."""
    yield root, saved
    names = submodules.direct(root)
    for line in run_git(root, "cat-file", "commit", saved).splitlines() if names else []:
        if line.startswith(IN_A_SUBMODULE):
            name, commit = json.loads(line.removeprefix(IN_A_SUBMODULE))
            if name in names:
                yield from parts(root / name, commit)


def edits_of(root: Path, saved: str) -> Edits:
    steps = [
        edits.under("/".join(folder.relative_to(root).parts), edits.between_commits(folder, f"{commit}^", commit))
        for folder, commit in parts(root, saved)
    ]
    return edits.effective(edits.combine(*steps))


def remember(root: Path, saved: str) -> None:
    """Enter saved work in a reflog, so that it can be found after the files have changed again."""
    for folder, commit in parts(root, saved):
        run_git(folder, "update-ref", "--create-reflog", "-m", "kyro run", HISTORY, commit)


def take_out(root: Path, saved: str) -> None:
    """Make the saved files what HEAD has. git refuses if one has changed since it was saved."""
    remember(root, saved)
    for folder, commit in reversed(list(parts(root, saved))):
        stage(folder, git.names(folder, "diff-tree", "-r", "-z", "--name-only", "--relative", "HEAD", commit))
        run_git(folder, "read-tree", "-m", "-u", "--no-recurse-submodules", commit, "HEAD")
        follow_index(folder)


def put_in(root: Path, saved: str) -> list[str]:
    """Merge saved work into the tree and stage it. Return the files that are left with conflict markers."""
    conflicted = []
    for folder, commit in parts(root, saved):
        conflicted += [(folder / name).relative_to(root).as_posix() for name in _merge(folder, commit)]
        follow_index(folder)
    return conflicted


def _merge(root: Path, commit: str) -> list[str]:
    conflicted = []
    try:
        run_git(root, "cherry-pick", "--no-commit", "--no-rerere-autoupdate", commit)
    except KyroError:
        conflicted = git.names(root, "diff", "-z", "--name-only", "--diff-filter=U", "--relative")
        if not conflicted:
            raise
        stage(root, conflicted)
    # This forgets the message that git has prepared, which would turn up in the user's next commit.
    run_git(root, "cherry-pick", "--quit")
    return conflicted


def follow_index(root: Path) -> None:
    """Move each submodule to the commit that git's index has for it."""
    for name, commit in submodules.out_of_step(root).items():
        run_git(root / name, "checkout", "--quiet", "--detach", commit)
        follow_index(root / name)
