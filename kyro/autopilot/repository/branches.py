"""Branches that hold saved work. Work in a submodule gets a branch of the same name there."""

import re
from contextlib import suppress
from pathlib import Path

from kyro.autopilot.repository.commands import run_git
from kyro.autopilot.repository.saved_work import parts
from kyro.domain.errors import KyroError
from kyro.proof import git


def free_name(root: Path, wanted: str, saved: str) -> str:
    """The name gets a number if it must. On macOS and Windows, names that differ only in case are one branch."""
    name, listing = "kyro/" + re.sub(r"[^\w/-]", "_", wanted), ("for-each-ref", "--format=%(refname:lstrip=2)")
    taken = {line for folder, _ in parts(root, saved) for line in run_git(folder, *listing).lower().splitlines()}
    choices = (name, *(f"{name}-{number}" for number in range(2, len(taken) + 3)))
    return next(choice for choice in choices if choice.lower() not in taken)


def create(root: Path, name: str, saved: str) -> None:
    for folder, commit in parts(root, saved):
        run_git(folder, "branch", name, commit)


def is_at(root: Path, name: str, saved: str) -> bool:
    return git.commit_id(root, f"refs/heads/{name}") == saved


def drop(root: Path, name: str, saved: str) -> None:
    """Delete the branch, if it still is where Kyro left it."""
    for folder, commit in parts(root, saved) if is_at(root, name, saved) else []:
        with suppress(KyroError):
            run_git(folder, "update-ref", "-d", f"refs/heads/{name}", commit)
