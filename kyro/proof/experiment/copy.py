"""A scratch copy of the project, in which files can be put back as they were."""

import glob
import os
import re
import shlex
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.evidence.file_kinds import is_source
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.proof import git, scratch
from kyro.proof.edits import EXECUTABLE, LINK, PLAIN
from kyro.proof.runners.runner import Redirect
from kyro.store.locks import held_lock
from kyro.store.workspace import Workspace

MOST_MEGABYTES = 2000
MOST_IGNORED_MEGABYTES = 200
# Smaller files count as this many bytes, since each file takes time to copy whatever its size.
SMALLEST_FILE = 4096
# Caches and build folders. The copy makes its own, since sharing one would let the old code spoil the workspace's.
LEFT_OUT = (".git", ".tox", ".nox", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", "target")
SIGNS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
# A file may be deleted, unreadable, or listed below what has become a link.
UNCOPIABLE = (FileNotFoundError, FileExistsError, NotADirectoryError, PermissionError)
MAVEN_SOURCE = r"(?P<module>(?:[^/]+/)*?)src/main/java/(?P<package>(?:[^/]+/)*)[^/]+\.java"
NAMES_A_NEIGHBOUR = r"\.\./(\w[\w.-]*)"
SETTINGS = ("*.toml", "*.cfg", "*.ini", "*.txt", "*.json", "go.*", "Makefile", "conftest.py", "tests/conftest.py")
# In the copy these would point the user's environment at it, so there they do nothing.
INSTALLING = {
    "uv": "sync|pip|venv|add|lock",
    **dict.fromkeys(("poetry", "pdm", "pipenv"), "install|sync"),
    **dict.fromkeys(("npm", "pnpm", "yarn"), "install|ci|i"),
}


class CannotTell(Exception):
    """The experiment cannot be made or trusted. The message says why."""


class File(NamedTuple):
    mode: str
    content: bytes


Files = Mapping[str, File | None]


class Copy:
    """A scratch copy of the whole repository, since a project may need all of it. `root` is the workspace in it."""

    def __init__(self, workspace: Path, folder: Path, commands: Iterable[str]) -> None:
        self.source = Path(git.line(workspace, "rev-parse", "--show-toplevel") or workspace).resolve()
        self.top = folder / "tree" / self.source.name
        self.root = self.top / workspace.relative_to(self.source)
        self._workspace, self._folder = workspace, folder
        self._own_files = {workspace / STATE_FOLDER / name for name in (".local", ".cache")} | {folder}
        self._replaced: dict[str, File | None] = {}
        self._clock = time.time()
        self._copy_repository()
        self._copy_files()
        self._link_neighbours(workspace, commands)
        self.variables = self._environment()

    def show(self, files: Files) -> None:
        """Make the copy match the workspace, except for these files. None removes a file."""
        for path in files.keys() - self._replaced.keys():
            self._replaced[path] = read(self.root / path)
        wanted = {path: file for path, file in (self._replaced | dict(files)).items() if read(self.root / path) != file}
        for path in wanted:
            self._remove(path)
        # Build tools go by the time, and must see each version as newer than what they built from the last.
        self._clock = max(self._clock + 1, time.time())
        for path, file in wanted.items():
            if file:
                self._write(path, file)

    def redirect(self, changed: Sequence[str]) -> Redirect:
        return Redirect(self.source, self.top, changed)

    def source_files_beside(self, changed: Iterable[str]) -> list[str]:
        """List the source files of the Node packages that changed, or of the whole workspace if there are none."""
        folders = (folder for path in changed for folder in Path(path).parents[:-1])
        packages = {folder.as_posix() for folder in folders if (self.root / folder / "package.json").is_file()}
        files = (path for folder in packages or ["."] for path in git.files_under(self._workspace, folder))
        return list(filter(is_source, files))

    def inside(self, text: str) -> str:
        """The text, with the workspace's path replaced by the copy's."""
        return re.sub(rf"{re.escape(str(self.source))}(?![\w.-])", lambda _: str(self.top), text)

    def _place(self, path: str) -> Path:
        target = self.root / path
        if not target.parent.resolve().is_relative_to(self.top):
            raise CannotTell(f"{path} lies in a folder of dependencies, which the copy shares with the workspace")
        return target

    def _remove(self, path: str) -> None:
        target = self._place(path)
        with suppress(NotADirectoryError):
            scratch.remove(target)
        for compiled in _compiled_from(self.root, Path(path)):
            compiled.unlink()
        # Python would import an empty folder as a package.
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                if [entry.name for entry in (self.root / folder).iterdir()] == ["__pycache__"]:
                    scratch.remove(self.root / folder / "__pycache__")
                (self.root / folder).rmdir()

    def _write(self, path: str, file: File) -> None:
        target = self._place(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        if file.mode == LINK:
            target.symlink_to(os.fsdecode(file.content))
            return
        target.write_bytes(file.content)
        target.chmod(0o755 if file.mode == EXECUTABLE else 0o644)
        os.utime(target, (self._clock, self._clock))

    def _copy_repository(self) -> None:
        """Make the copy a git clone that shares the user's objects, since some test suites run git."""
        self.top.mkdir(parents=True)
        git.attempt(self.top, "clone", "--quiet", "--shared", "--no-checkout", "--template=", str(self.source), ".")
        if (self.top / ".git").exists():
            git.attempt(self.top, "config", "--remove-section", "remote.origin")
            git.attempt(self.top, "read-tree", "HEAD")

    def _copy_files(self) -> None:
        names = git.files_under(self.source, ".")
        if sum(_size(f"{self.source}/{name}") for name in names) > MOST_MEGABYTES * 10**6:
            raise CannotTell(f"the project is larger than {MOST_MEGABYTES} MB, which is the most that Kyro copies")
        listed = git.names(self.source, *git.NEW_FILES, "--ignored", "--directory")
        room = MOST_IGNORED_MEGABYTES * 10**6
        ignored = [self._ignored_files(self.source / name, room) for name in listed]
        for group in sorted(filter(None, ignored), key=lambda group: sum(map(_size, group))):
            room -= sum(map(_size, group))
            names += [file.relative_to(self.source).as_posix() for file in group] if room >= 0 else []
        by_folder: dict[str, set[str]] = {}
        for folder, _, name in (path.rpartition("/") for path in names):
            by_folder.setdefault(folder, set()).add(name)
        for folder, wanted in by_folder.items():
            with suppress(*UNCOPIABLE):
                self._copy_folder(self.source / folder, self.top / folder, wanted)

    def _ignored_files(self, top: Path, room: int) -> list[Path]:
        """List the files under an ignored path, or none if they exceed `room`. A dependency folder is one entry."""
        found, waiting = [], [top]
        while waiting and room >= 0:
            path = waiting.pop()
            if path.name in LEFT_OUT or path in self._own_files or "-pytest-" in path.name:
                continue
            if path.is_dir() and not path.is_symlink() and not holds_dependencies(path):
                with suppress(PermissionError):
                    waiting += path.iterdir()
            else:
                found.append(path)
                room -= _size(path)
        return found if room >= 0 else []

    def _copy_folder(self, folder: Path, target: Path, wanted: set[str]) -> None:
        """Copy the wanted entries. Plain files go by their paths as text, since there may be very many."""
        if folder.resolve() != folder:
            return
        if entries := [entry for entry in os.scandir(folder) if entry.name in wanted]:
            target.mkdir(parents=True, exist_ok=True)
        for entry in entries:
            with suppress(*UNCOPIABLE):
                if entry.is_symlink():
                    self._copy_link(Path(entry), target / entry.name)
                elif entry.is_file():
                    _copy_file(entry, f"{target}/{entry.name}")
                elif entry.name == "node_modules":
                    self._link_packages(Path(entry), target / entry.name)
                elif holds_dependencies(Path(entry)):
                    (target / entry.name).symlink_to(entry, target_is_directory=True)

    def _copy_link(self, link: Path, target: Path) -> None:
        """Copy a symbolic link. A target inside the project moves into the copy, and one outside stays the same."""
        real, spelled = Path(os.path.realpath(link)), link.readlink()
        if not real.is_relative_to(self.source):
            spelled = real
        elif spelled.is_absolute():
            spelled = self.top / real.relative_to(self.source)
        target.symlink_to(spelled, target_is_directory=link.is_dir())

    def _link_packages(self, folder: Path, target: Path) -> None:
        """Link each package of node_modules separately, so that the project's own packages lead to the copy."""
        target.mkdir()
        for package in folder.iterdir():
            if package.is_symlink():
                self._copy_link(package, target / package.name)
            elif package.name.startswith("@") or package.name == ".bin":
                self._link_packages(package, target / package.name)
            elif package.name not in (".cache", ".vite", ".vite-temp"):
                (target / package.name).symlink_to(package, target_is_directory=package.is_dir())

    def _link_neighbours(self, workspace: Path, commands: Iterable[str]) -> None:
        """Link the folders beside the project that its settings or its checks name, as in `../library`."""
        files = (file for pattern in SETTINGS for file in workspace.glob(pattern) if _size(file) < 10**6)
        texts = [*commands, *(file.read_text("utf-8", "replace") for file in files if file.is_file())]
        for name in set(re.findall(NAMES_A_NEIGHBOUR, "\n".join(texts))) - {self.source.name}:
            if (neighbour := self.source.parent / name).exists():
                (self.top.parent / name).symlink_to(neighbour, target_is_directory=neighbour.is_dir())

    def _environment(self) -> dict[str, str]:
        variables = git.environment()
        for name in variables.keys() & {"PATH", "PYTHONPATH", "NODE_PATH"}:
            entries = variables[name].split(os.pathsep)
            inside = (entry if holds_dependencies(Path(entry).parent) else self.inside(entry) for entry in entries)
            variables[name] = os.pathsep.join(inside)
        (stand_ins := self._folder / "bin").mkdir()
        for name, actions in INSTALLING.items():
            if program := shutil.which(name):
                script = f'#!/bin/sh\ncase "$1" in {actions}) exit 0;; esac\nexec {shlex.quote(program)} "$@"\n'
                (stand_ins / name).write_text(script, encoding="utf-8")
                (stand_ins / name).chmod(0o755)
        path = os.pathsep.join([str(stand_ins), variables.get("PATH", os.defpath)])
        own = {"UV_NO_SYNC": "1", "CARGO_TARGET_DIR": str(self._folder / "target"), "PWD": str(self.root)}
        return variables | own | {"PATH": path}


@contextmanager
def warm_build_folder(workspace: Workspace, folder: Path) -> Iterator[None]:
    """Have cargo keep its builds of the dependencies for the next copy. One copy at a time may use them."""
    with ExitStack() as held:
        if workspace.exists and any(any(workspace.root.glob(name)) for name in ("Cargo.toml", "*/Cargo.toml")):
            with suppress(KyroError, OSError):
                held.enter_context(held_lock(workspace.prepare(workspace.cache / "target.lock"), wait=0))
                workspace.destination(workspace.cache / "target").mkdir(exist_ok=True)
                (folder / "target").symlink_to(workspace.cache / "target", target_is_directory=True)
        yield


def _compiled_from(root: Path, source: Path) -> Iterator[Path]:
    """Yield what was compiled from a file, since Python and Maven may go on using that once the file is gone."""
    stem = glob.escape(source.stem)
    yield from (root / source.parent).glob(f"__pycache__/{stem}.*")
    if found := re.fullmatch(MAVEN_SOURCE, source.as_posix()):
        classes = root / found["module"] / "target/classes" / found["package"]
        yield from [*classes.glob(f"{stem}.class"), *classes.glob(f"{stem}$*.class")]


def _copy_file(file: os.DirEntry[str], target: str) -> None:
    # cargo goes by the time, and its build folder may still hold what it made from another copy's files.
    (shutil.copy if file.name.endswith(".rs") else shutil.copy2)(file, target)


def read(file: Path) -> File | None:
    if file.is_symlink():
        return File(LINK, os.fsencode(file.readlink()))
    if not file.is_file():
        return None
    return File(EXECUTABLE if file.stat().st_mode & 0o100 else PLAIN, file.read_bytes())


def holds_dependencies(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / sign) for sign in SIGNS_OF_AN_ENVIRONMENT)  # noqa: PTH110
    return is_environment or folder.name == "node_modules"


def _size(file: Path | str) -> int:
    try:
        return max(os.lstat(file).st_size, SMALLEST_FILE)
    except OSError:
        return 0
