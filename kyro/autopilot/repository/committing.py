"""Make commits on the user's branch, and take back those that should not stand."""

import shlex
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from kyro.autopilot.repository import submodules
from kyro.autopilot.repository.commands import (
    PATHS_ON_INPUT,
    as_pathspecs,
    head,
    run_git,
    stage,
    unstage,
    without_folders,
)
from kyro.autopilot.repository.listing import changes
from kyro.autopilot.repository.saved_work import parts
from kyro.domain.errors import KyroError
from kyro.proof import git

WORKER_NAME = "kyro worker"


def require_identity(root: Path) -> None:
    if git.attempt(root, "var", "GIT_COMMITTER_IDENT") is None:
        raise KyroError("GIT_FAILED", "git does not know who commits here", "git config user.email you@example.com")


def commit(root: Path, files: Iterable[str], message: str) -> None:
    """Commit only these files, whatever else is staged. Those in a submodule are first committed there. Hooks run."""
    own, inner = submodules.split(root, files)
    for name, paths in inner.items():
        # A submodule that was only moved to another commit needs no commit of its own.
        if edited := set(paths).intersection(changes(root / name)):
            commit(root / name, edited, message)
    stage(root, own)
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "message")
        text.write_bytes(message.replace("\0", "").encode(errors="replace"))
        options = ("--quiet", "--only", "--allow-empty", "--cleanup=whitespace", "--file", str(text), *PATHS_ON_INPUT)
        run_git(root, "commit", *options, given=as_pathspecs(without_folders(root, own)))
    # With --only, what a hook stages reaches the commit but not the index.
    committed = git.names(root, "diff-tree", "-r", "-z", "--name-only", "--relative", "HEAD^", "HEAD")
    unstage(root, set(git.staged(root)).intersection([*own, *committed]))


def undo_commit(root: Path, saved: str, *, is_made: bool) -> None:
    """Take back the commits just made of this saved work. Those in submodules exist even if the outer one does not."""
    for folder, commit in list(parts(root, saved))[0 if is_made else 1 :]:
        base = git.commit_id(folder, f"{commit}^")
        if base and git.commit_id(folder, "HEAD^") == base:
            committed = git.names(folder, "diff-tree", "-r", "-z", "--name-only", "--relative", base, "HEAD")
            run_git(folder, "reset", "--quiet", "--soft", base)
            unstage(folder, committed)


def take_back_workers_commits(root: Path, base: str) -> bool:
    """Turn a worker's own commits, amendments too, back into uncommitted work. False if HEAD moved another way."""
    if head(root) == base:
        return True
    committers = set(run_git(root, "log", "--format=%cn", f"{base}..HEAD").splitlines())
    if committers != {WORKER_NAME}:
        return False
    # In two steps, so that what the user has staged outside the workspace stays staged.
    run_git(root, "reset", "--quiet", "--soft", base)
    run_git(root, "reset", "--quiet", "--", ".")
    return True


def try_pre_commit_hook(root: Path, copy: Path, files: Iterable[str], variables: Mapping[str, str]) -> None:
    """Stage the files in a copy of the project, and run the repository's pre-commit hook there."""
    hook = root / run_git(root, "rev-parse", "--git-path", "hooks/pre-commit")
    with suppress(KyroError):
        stage(copy, submodules.split(root, files)[0])
        # An alias starts the hook as git would: from the top of the tree, and on Windows with git's own shell.
        run_git(copy, "-c", f"alias.try-hook=!{shlex.quote(hook.as_posix())}", "try-hook", variables=variables)
