"""Refuse to go on when a sparse checkout has left out a file that Kyro would take for missing."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from shlex import join

from kyro.domain.errors import KyroError
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.text import listing, unique
from kyro.store.workspace import Workspace

SKIP_WORKTREE = "S "


def require_workspace_checked_out(workspace: Workspace, cwd: Path) -> None:
    if not (workspace.home / "project.json").exists():
        require_checked_out(workspace, cwd, [workspace.home / "project.json", workspace.home / "kyro.json"])


def require_checked_out(workspace: Workspace, cwd: Path, files: Iterable[Path]) -> None:
    """Refuse if a sparse checkout left out any of these files, since a new one would replace the tracked one."""
    missing = {workspace.relative(path) for path in files if not os.path.lexists(path)}
    if not missing:
        return
    from kyro.proof import git  # Most calls miss no file, and need no subprocess.

    tops = sorted({PurePosixPath(name).parts[0] for name in missing})
    rows = git.names(workspace.root, "ls-files", "-z", "-t", "--", *tops)
    hidden = sorted(missing.intersection(row[2:] for row in rows if row.startswith(SKIP_WORKTREE)))
    if hidden:
        message = f"this sparse checkout leaves out {listing(hidden)}, which git tracks"
        raise KyroError("INVALID_PROJECT_STATE", message, _checkout_command(workspace.root, cwd, hidden))


def _checkout_command(root: Path, cwd: Path, hidden: list[str]) -> str:
    from kyro.proof import git

    def is_on(setting: str) -> bool:
        return git.line(root, "config", "--type=bool", setting) == "true"

    # git takes patterns only at the top of the repository, which may be above the workspace.
    prefix = git.line(root, "rev-parse", "--show-prefix") or ""
    top = Path(os.path.relpath(root / ("../" * prefix.count("/")), cwd.resolve())).as_posix()
    folders = unique(
        prefix + (STATE_FOLDER if name.startswith(f"{STATE_FOLDER}/") else name.split("/")[0]) for name in hidden
    )
    if not is_on("core.sparseCheckout"):
        words = ["restore", "--ignore-skip-worktree-bits", "--", *(prefix + name for name in hidden)]
    elif is_on("core.sparseCheckoutCone"):
        words = ["sparse-checkout", "add", *folders]
    else:
        patterns = (name if name.removeprefix(prefix) in hidden else f"{name}/**" for name in folders)
        words = ["sparse-checkout", "add", *(f"/{pattern}" for pattern in patterns)]
    return join(["git", *([] if top == "." else ["-C", top]), *words])
