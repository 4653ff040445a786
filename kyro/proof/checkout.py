"""What `kyro run` does to a git working tree. Nothing else in Kyro stages or commits, and nothing pushes."""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.proof import git
from kyro.proof import snapshot as snapshots
from kyro.proof.process import OWN_GROUP

WORKER_NAME = "kyro worker"
PATHS_ON_INPUT = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Snapshot(NamedTuple):
    """Uncommitted work, as a commit on top of HEAD that no branch holds yet. Equal work has an equal `tree`."""

    commit: str
    tree: str
    files: list[str]


def _git(root: Path, *arguments: str, given: bytes = b"", variables: Mapping[str, str] = {}) -> str:
    # In a session of its own and with its input in a file, so that git finishes whatever stops Kyro.
    # Not through GitPython, which would run the repository's hooks in the C locale.
    with tempfile.TemporaryFile() as source:
        source.write(given)
        source.seek(0)
        done = subprocess.run(
            ["git", "--literal-pathspecs", *arguments],
            cwd=root,
            stdin=source,
            capture_output=True,
            env=git.environment() | dict(variables),
            start_new_session=True,
            creationflags=OWN_GROUP,
        )
    if done.returncode:
        raise git.failed(arguments[0], done.stdout + done.stderr)
    return done.stdout.decode(errors="replace").strip()


def _stage(root: Path, files: Sequence[str], variables: Mapping[str, str] = {}) -> None:
    options = ("--add", "--remove", "--replace", "-z", "--stdin")
    _git(root, "update-index", *options, given=git.as_input(_without_folders(root, files)), variables=variables)


def _without_folders(root: Path, files: Iterable[str]) -> list[str]:
    """git refuses the name of a file that became a folder; staging what is in it replaces the file."""

    def is_folder(path: Path) -> bool:
        return path.is_dir() and not path.is_symlink() and not (path / ".git").exists()

    return [name for name in files if not is_folder(root / name)]


def head(root: Path) -> str:
    return _git(root, "rev-parse", "HEAD")


def require_identity(root: Path) -> None:
    if git.attempt(root, "var", "GIT_COMMITTER_IDENT") is None:
        raise KyroError("GIT_FAILED", "git does not know who commits here", "git config user.email you@example.com")


def uncommitted(root: Path) -> list[str]:
    """The user's files that differ from HEAD, even in line endings. A repository inside this one is not its work."""
    now = snapshots.take(root)
    own = [path for path in now.edits if git.holder(root, path)[0] == root]
    holders = {git.holder(root, path)[0] for path in now.edits} - {root}
    # git commits a submodule as one entry.
    submodules = git.tracked(root, (folder.relative_to(root).as_posix() for folder in holders))
    return sorted([*own, *submodules])


def uncommitted_outside(root: Path) -> list[str]:
    """The same for the rest of the repository, if the workspace is only a folder of it. Paths begin with `..`."""
    prefix = git.line(root, "rev-parse", "--show-prefix")
    if not prefix:
        return []
    top = "../" * prefix.count("/")
    return [top + path for path in uncommitted(root / top) if not path.startswith(prefix)]


def untracked(root: Path) -> set[str]:
    return set(git.names(root, *git.NEW_FILES))


def snapshot(root: Path, files: Sequence[str], message: str) -> Snapshot:
    with tempfile.TemporaryDirectory() as folder:
        own_index = {"GIT_INDEX_FILE": str(Path(folder, "index"))}
        _git(root, "read-tree", "HEAD", variables=own_index)
        _stage(root, files, own_index)
        tree = _git(root, "write-tree", variables=own_index)
    commit = _git(root, "commit-tree", "--no-gpg-sign", "-p", "HEAD", tree, given=message.encode(errors="replace"))
    return Snapshot(commit, tree, list(files))


def restore(root: Path, files: Sequence[str]) -> None:
    """Make these files what HEAD has, which for a new one is nothing."""
    if not files:
        return
    _stage(root, files)
    # New files go first, since one may stand where a folder was, or lie in a folder that was a file.
    if added := set(files).intersection(git.staged(root, "--diff-filter=A")):
        _git(root, "update-index", "--force-remove", "-z", "--stdin", given=git.as_input(added))
        for name in added:
            _delete(root, name)
    if differing := set(files).intersection(git.staged(root)):
        _git(root, "restore", "--source=HEAD", "--staged", "--worktree", *PATHS_ON_INPUT, given=git.as_input(differing))


def _delete(root: Path, name: str) -> None:
    """With the folders that it leaves empty."""
    (root / name).unlink()
    with suppress(OSError):
        for folder in Path(name).parents[:-1]:
            (root / folder).rmdir()


def apply(root: Path, commit: str) -> list[str]:
    """Merge a snapshot's changes into the tree, and return the files that are left with conflict markers."""
    conflicted = []
    try:
        _git(root, "cherry-pick", "--no-commit", "--no-rerere-autoupdate", commit)
    except KyroError:
        conflicted = git.names(root, "diff", "-z", "--name-only", "--diff-filter=U", "--relative")
        if not conflicted:
            raise
        _stage(root, conflicted)
    # This forgets the message that git has prepared, which would turn up in the user's next commit.
    _git(root, "cherry-pick", "--quit")
    return conflicted


def commit(root: Path, files: Sequence[str], message: str) -> str:
    """Only these files, whatever else is staged. The repository's hooks run."""
    _stage(root, files)
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "message")
        text.write_bytes(message.replace("\0", "").encode(errors="replace"))
        options = ("--quiet", "--only", "--allow-empty", *PATHS_ON_INPUT)
        given = git.as_input(_without_folders(root, files))
        _git(root, "commit", *options, "--cleanup=whitespace", "--file", str(text), given=given)
    return head(root)


def take_back_commits(root: Path, base: str) -> bool:
    """Turn a worker's own commits, amendments too, back into uncommitted work. False if HEAD moved another way."""
    if head(root) == base:
        return True
    committers = set(_git(root, "log", "--format=%cn", f"{base}..HEAD").splitlines())
    if committers != {WORKER_NAME}:
        return False
    # In two steps, so that what the user has staged outside the workspace stays staged.
    _git(root, "reset", "--quiet", "--soft", base)
    _git(root, "reset", "--quiet", "--", ".")
    return True


def free_branch_name(root: Path, name: str) -> str:
    """The name gets a number if it must. On macOS and Windows, names that differ only in case are one branch."""
    taken = set(_git(root, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").lower().splitlines())
    choices = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 3)))
    return next(choice for choice in choices if choice.lower() not in taken)


def new_branch(root: Path, name: str, commit: str) -> None:
    _git(root, "branch", name, commit)


def drop_branch(root: Path, name: str, commit: str) -> None:
    """Only if it still is where Kyro left it."""
    git.attempt(root, "update-ref", "-d", f"refs/heads/{name}", commit)


def add_worktree(root: Path, top: Path) -> Path:
    """A detached copy of HEAD at `top`. Returns the folder in it that matches `root`."""
    _git(root, "worktree", "add", "--quiet", "--detach", str(top), "HEAD")
    return top / _git(root, "rev-parse", "--show-prefix")


def move_to(root: Path, commit: str) -> None:
    _git(root, "checkout", "--quiet", "--force", "--detach", commit)


def remove_worktree(root: Path, top: Path) -> None:
    # The folder goes first, since git will not remove one that is damaged.
    shutil.rmtree(top, ignore_errors=True)
    git.attempt(root, "worktree", "remove", "--force", "--force", str(top))
