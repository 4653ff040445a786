"""Turning the paths that someone typed into files of the workspace."""

import os
from collections.abc import Sequence
from pathlib import Path

from kyro.app.session import Session
from kyro.domain.errors import invalid
from kyro.domain.evidence.ownership import recorded_files
from kyro.domain.evidence.places import is_work
from kyro.domain.model import State
from kyro.domain.sprint.tasks import all_tasks
from kyro.proof import git


def named_files(session: Session, state: State | None, names: Sequence[str]) -> list[str]:
    """Return the files that `--file` names, relative to the workspace. A folder stands for the files in it."""
    return [path for name in names for path in _named(session, state, name) if is_work(path)]


def paths_meant(session: Session, name: str) -> list[str]:
    """Return the workspace paths that a typed name may mean: from the current folder first, then from the root."""
    root = session.workspace.root
    places = [Path(os.path.normpath(base / name.replace("\\", "/"))) for base in (session.cwd, root)]
    places = [Path(os.path.realpath(place.parent), place.name) for place in places]
    return [place.relative_to(root).as_posix() for place in places if place.is_relative_to(root)]


def _named(session: Session, state: State | None, name: str) -> list[str]:
    root, paths = session.workspace.root, paths_meant(session, name)
    if not paths:
        raise invalid(f"--file {name} is outside the workspace", "name only files of this project")
    for path in paths:
        if (root / path).is_dir():
            walked = (file.relative_to(root).as_posix() for file in (root / path).rglob("*"))
            return git.files_under(root, path) if git.is_repository(root) else list(walked)
        if os.path.lexists(root / path):
            return [path]
    for path in paths:
        if git.has_known(root, path) or (state and any(path in recorded_files(task) for task in all_tasks(state))):
            return [path]
    raise invalid(f"--file {name} does not exist, and is not a deletion", "correct the path, or leave out --file")
