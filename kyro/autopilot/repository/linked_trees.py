"""Add, move and remove the git worktrees in which tasks run side by side."""

import shutil
from pathlib import Path

from kyro.autopilot.repository import submodules
from kyro.autopilot.repository.commands import head, run_git
from kyro.autopilot.repository.saved_work import follow_index, parts
from kyro.proof import git, main_tree


def add(root: Path, top: Path) -> Path:
    """Check out HEAD at `top`, with its submodules. Return the folder in it that matches `root`."""
    source = submodules.top_of(root)
    run_git(root, "worktree", "add", "--quiet", "--detach", str(top), "HEAD")
    main_tree.record(top, source)
    # Clones and not worktrees, since `git submodule update` in a worktree would change the original's settings.
    for name in submodules.every(source):
        run_git(top, "clone", "--quiet", "--shared", "--no-checkout", str(source / name), name)
        run_git(top / name, "checkout", "--quiet", "--force", "--detach", head(source / name))
    follow_index(top)
    return top / root.relative_to(source)


def send_to_main_tree(root: Path, saved: str, main: Path) -> None:
    """Copy the submodules' part of saved work to the main tree. The rest is already in the repository they share."""
    for folder, commit in list(parts(root, saved))[1:]:
        if git.is_top(target := main / folder.relative_to(root)):
            run_git(target, "-c", "protocol.version=2", "fetch", "--quiet", "--no-tags", str(folder), commit)


def move_to(root: Path, commit: str) -> None:
    run_git(root, "checkout", "--quiet", "--force", "--no-recurse-submodules", "--detach", commit)
    follow_index(submodules.top_of(root))


def remove(root: Path, top: Path) -> None:
    # The folder goes first, since git will not remove one that is damaged.
    shutil.rmtree(top, ignore_errors=True)
    git.attempt(root, "worktree", "remove", "--force", "--force", str(top))
