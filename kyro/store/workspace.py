"""Finding the workspace, and where each of Kyro's files lives in it."""

import os
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.store.jsonfile import read_bytes
from kyro.store.repository import is_top_of_repository

# The TypeScript Kyro keeps its runtime in ~/.agents/kyro, so the folder alone does not make a workspace.
SIGNS_OF_A_WORKSPACE = ("project.json", "scopes", "kyro.json")


class Workspace(NamedTuple):
    root: Path

    @property
    def home(self) -> Path:
        return self.root / STATE_FOLDER

    @property
    def exists(self) -> bool:
        return any((self.home / name).exists() for name in SIGNS_OF_A_WORKSPACE)

    @property
    def personal(self) -> Path:
        return self.home / ".local"

    @property
    def cache(self) -> Path:
        return self.home / ".cache"

    def scope_folder(self, scope: str) -> Path:
        return self.home.joinpath("scopes", scope)

    def sprint_file(self, scope: str) -> Path:
        return self.scope_folder(scope) / "sprint.json"

    def scopes(self) -> list[str]:
        folder = self.home / "scopes"
        names = os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208 (pathlib triples the time)
        return sorted(name for name in names if os.path.lexists(f"{folder}/{name}/sprint.json"))

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def prepare(self, path: Path) -> Path:
        """Make the folder that `path` is about to be written in, and return `path`."""
        self.destination(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        for untracked in (self.personal, self.cache):
            ignore = untracked / ".gitignore"
            # A killed writer may have left it empty.
            if path.is_relative_to(untracked) and not (ignore.exists() and ignore.stat().st_size):
                self.destination(ignore).write_bytes(b"*\n")
        return path

    def prepare_output(self, named: Path) -> Path:
        """Make the folder for an output file that the user named, which may be outside the workspace."""
        path = Path(os.path.abspath(named))  # noqa: PTH100 (resolve would follow the links)
        if path.is_relative_to(self.root):
            return self.prepare(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def destination(self, path: Path) -> Path:
        """Return the real path that a write would reach. Refuse unsafe symbolic links, since anyone can commit one."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            problem = "leads out of the workspace through a symbolic link"
        elif real != path and ".git" in real.relative_to(self.root).as_posix().lower().split("/"):
            problem = "leads into .git through a symbolic link"
        elif real != path and self._is_behind_a_link_and_written_in_place(path, real):
            problem = f"leads to {self.relative(real)} through a symbolic link"
        elif os.path.lexists(real) and not (real.is_file() or real.is_dir()):
            problem = "is not a regular file"
        else:
            return real
        remedy = "remove it, or replace it with a real file or folder"
        raise KyroError("WRITE_NOT_PERMITTED", f"{self.relative(path)} {problem}", remedy)

    def _is_behind_a_link_and_written_in_place(self, path: Path, real: Path) -> bool:
        in_place = any(map(path.is_relative_to, (self.personal, self.cache, self.home / "trace")))
        return in_place and real != self.home.resolve() / path.relative_to(self.home)


def discover(start: Path) -> Workspace:
    """Find the nearest workspace at or above `start`, else the top of the git repository, else `start` itself."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if Workspace(folder).exists or is_top_of_repository(folder):
            return Workspace(folder)
    return Workspace(start)


def read_if_any(path: Path) -> bytes | None:
    return read_bytes(path, path.name) if path.is_file() else None


def read_quietly(path: Path) -> bytes:
    """Read a file that Kyro can do without. One that cannot be read counts as empty."""
    try:
        return read_bytes(path, path.name)
    except KyroError:
        return b""
