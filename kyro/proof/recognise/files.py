"""List a project's files and read its manifests. A damaged manifest gives a warning and not an error."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.domain.evidence.checks import matches
from kyro.domain.model import Json
from kyro.proof import git
from kyro.store.textfile import yaml_fields
from kyro.store.workspace import read_quietly

INSTALLED = r"(^|/)(\.[^/]+|node_modules|site-packages|venv|__pycache__)/"
# A project in one of these is not the repository's own work, unless a workspace lists it.
NOT_OURS = (
    r"(?i)(^|/)(examples?|samples?|demos?|templates?|docs?|_*(tests?|fixtures?)_*|testdata|benchmarks?|vendor"
    r"|third[-_]?party|external|build|dist|target)/"
)
DEEPEST_PROJECT = 3
# Outside git nothing says what is ignored, and the folder may be someone's whole home.
MOST_FOLDERS_WALKED = 2000


class Files:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.warnings: list[str] = []
        self._names = sorted({name for name in _listed(root) if name.isprintable() and not re.search(INSTALLED, name)})

    def named(self, pattern: str, under: Path) -> list[Path]:
        """The files at any depth whose own name matches the regular expression."""
        prefix, fits = "" if under == self.root else f"{self.name(under)}/", re.compile(pattern).fullmatch
        return [self.root / name for name in self._names if name.startswith(prefix) and fits(name.rpartition("/")[2])]

    def projects(self, manifests: str, under: Path) -> list[Path]:
        """The folders below this one that may be projects of their own, the outer ones first."""
        names = {self.name(path.parent) for path in self.named(manifests, under) if path.parent != under}
        ours = (name for name in names if name.count("/") < DEEPEST_PROJECT and not re.search(NOT_OURS, f"{name}/"))
        return [self.root / name for name in sorted(ours, key=lambda name: (name.count("/"), name))]

    def members(self, workspace: Path, globs: Iterable[str], manifest: str) -> list[Path]:
        """Return the folders with this manifest that a workspace's globs select. A leading `!` excludes."""
        wanted: list[str] = []
        unwanted: list[str] = []
        for glob in (one for given in globs for one in _without_braces(given)):
            place = glob.removeprefix("!").removeprefix("./").strip("/")
            (unwanted if glob.startswith("!") else wanted).append(f"/{place}/{manifest}")
        found = {path.relative_to(workspace).as_posix(): path.parent for path in self.named(manifest, workspace)}
        found.pop(manifest, None)
        try:
            return [
                folder for name, folder in found.items() if matches(wanted, [name]) and not matches(unwanted, [name])
            ]
        except KyroError:
            self.warn(f"the workspace in {self.name(workspace / manifest)} lists a member that is not a pattern")
            return []

    def inside(self, folder: Path, given: Iterable[object]) -> list[Path]:
        """The paths that a manifest in this folder gives, without those that lead out of the project."""
        names = [name.replace("\\", "/") for name in given if isinstance(name, str) and name.isprintable()]
        return [path for name in names if (path := Path(os.path.normpath(folder / name))).is_relative_to(self.root)]

    def upwards(self, folder: Path) -> list[Path]:
        return [place for place in (folder, *folder.parents) if place.is_relative_to(self.root)]

    def name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def json(self, path: Path) -> Json:
        return self._parsed(path, json.loads)

    def toml(self, path: Path) -> Json:
        return self._parsed(path, tomllib.loads)

    def yaml(self, path: Path) -> Json:
        return self._parsed(path, lambda content: yaml_fields(content, path.name, "correct it"))

    def _parsed(self, path: Path, parse: Callable[[str], object]) -> Json:
        if not os.path.isfile(path):
            return {}
        with suppress(ValueError, RecursionError, KyroError):
            if isinstance(found := parse(text(path)), dict):
                return found
        self.warn(f"{self.name(path)} cannot be read, so a check may be missing; correct it, or use `kyro check add`")
        return {}


def text(path: Path) -> str:
    data = read_quietly(path)
    # Windows PowerShell writes UTF-16 for `pip freeze > requirements.txt`.
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    return re.sub(r"\r\n?", "\n", data.decode(encoding, errors="replace"))


def has(folder: Path, *names: str) -> bool:
    return any(os.path.exists(folder / name) for name in names)


def table(value: object, *keys: str) -> Json:
    """Return the nested table under these keys, or {} if it is missing or is not a table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def strings(value: object) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _without_braces(glob: str) -> list[str]:
    parts = re.fullmatch(r"(.*?)\{([^{}]*)\}(.*)", glob)
    return [f"{parts[1]}{choice}{parts[3]}" for choice in parts[2].split(",")] if parts else [glob]


def _listed(root: Path) -> Iterable[str]:
    with suppress(KyroError):
        if git.is_installed() and (names := git.names(root, *git.NEW_FILES, "--cached")):
            return names
    return (name for names in islice(_walk(root), MOST_FOLDERS_WALKED) for name in names)


def _walk(root: Path) -> Iterator[list[str]]:
    for folder, inner, names in os.walk(root):
        inner[:] = sorted(name for name in inner if not re.search(INSTALLED, f"{name}/") and name != "target")
        yield [Path(folder, name).relative_to(root).as_posix() for name in names]
