"""Find a repository's submodules, and sort paths by the submodule that holds them."""

from collections.abc import Iterable
from pathlib import Path

from kyro.proof import git


def top_of(root: Path) -> Path:
    return next(folder for folder in (root, *root.parents) if git.is_top(folder))


def direct(root: Path) -> list[str]:
    """List the submodules under `root` that are checked out, without the submodules inside those."""
    top = top_of(root)
    if not (top / ".gitmodules").is_file():
        return []
    rows = git.names(top, "config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    folders = [(top / row.partition("\n")[2]).resolve() for row in rows]
    return [folder.relative_to(root).as_posix() for folder in folders if root in folder.parents and git.is_top(folder)]


def every(root: Path) -> list[str]:
    """List the submodules at every depth, each before those inside it."""
    return [path for name in direct(root) for path in (name, *(f"{name}/{inner}" for inner in every(root / name)))]


def split(root: Path, files: Iterable[str]) -> tuple[list[str], dict[str, list[str]]]:
    """Return the paths for this repository's own commit, and the files of each submodule that has any."""
    names, own = direct(root), []
    inner: dict[str, list[str]] = {}
    for path in files:
        if name := next((name for name in names if path.startswith(f"{name}/")), None):
            inner.setdefault(name, []).append(path.removeprefix(f"{name}/"))
        else:
            own.append(path)
    return [*own, *inner], inner


def out_of_step(root: Path) -> dict[str, str]:
    """Map each direct submodule that is not at the commit in git's index to that commit."""
    recorded = git.tracked(root, direct(root))
    return {name: commit for name, (_, commit) in recorded.items() if commit != git.commit_id(root / name)}
