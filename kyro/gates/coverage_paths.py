"""Finding the workspace's file that a coverage report means. Each format names files in its own way."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from kyro.proof import git

# The prefix for a file that is not found in the workspace, since state must hold no path of this machine.
ELSEWHERE = "(elsewhere)/"
GO_MODULE = r"""(?m)^[ \t]*module[ \t(]\s*["`]?([^\s"`]+)"""
JVM_PACKAGE = r"(?m)^[ \t]*package[ \t]+([\w.`]+)"


class Sources:
    """Finds the workspace's file for a name in a report. Files are listed once, and only if a format needs that."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._by_package: dict[str, dict[str, list[str]]] = {}

    def by_path(self, name: str, report: Path, first: Sequence[Path] = ()) -> str:
        """Find a file by a path from one of the `first` folders, from the root, or from a folder above the report."""
        name = name.replace("\\", "/")
        folders = (*first, self.root, *self._folders(report))
        return self._first_file(folder / name for folder in folders) or ELSEWHERE + posixpath.basename(name)

    def by_absolute_path(self, name: str, report: Path) -> str:
        """Find a file by an absolute path, or by its end, since tests in a container see the workspace elsewhere."""
        found, name = self.by_path(name, report), name.replace("\\", "/")
        if not found.startswith(ELSEWHERE) or Path(name).exists() or not re.match(r"/|[A-Za-z]:/", name):
            return found
        parts, folders = name.split("/"), self._folders(report)
        endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return self._first_file(folder / ending for ending in endings for folder in folders) or found

    def by_import_path(self, name: str, report: Path) -> str:
        """Find a Go file by its import path, using the go.mod files to map modules to folders."""
        for module in PurePosixPath(name).parents:
            if folders := self._go_modules.get(str(module)):
                inside = name.removeprefix(f"{module}/")
                nearest = sorted(folders, key=lambda folder: (-_shared(folder, report), len(folder.parts)))
                if found := self._first_file(folder / inside for folder in nearest):
                    return found
        # Outside a module, Go writes an absolute path, with or without `_` before it.
        return self.by_path(name[1:] if name.startswith("_/") else name, report)

    def by_package(self, package: str, name: str, report: Path, group: str) -> str:
        """Find a file by its JVM package and name. Among several, JaCoCo's group decides, then the report's folder."""
        if name not in self._by_package:
            self._by_package[name] = self._packages(name)

        def likelihood(path: str) -> tuple[bool, int, bool]:
            return f"/{group}/" in f"/{path}", _shared(self.root / path, report), "/src/main/" in f"/{path}"

        paths = sorted(self._by_package[name].get(package, []), key=likelihood, reverse=True)
        is_unclear = not paths or (len(paths) > 1 and likelihood(paths[0]) == likelihood(paths[1]))
        return ELSEWHERE + posixpath.join(package, name) if is_unclear else paths[0]

    def _packages(self, name: str) -> dict[str, list[str]]:
        """Group the files of this name by possible package: the one that each declares, and those its folders spell."""
        found = defaultdict(list)
        # Git still lists a file that the work has moved away.
        for path in (path for path in self._by_name.get(name, []) if (self.root / path).is_file()):
            declared = re.search(JVM_PACKAGE, _text(self.root / path))
            folders = path.split("/")[:-1]
            packages = {"/".join(folders[start:]) for start in range(len(folders))}
            for package in packages | {declared[1].replace("`", "").replace(".", "/") if declared else ""}:
                found[package].append(path)
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        root, found = self.root, defaultdict(list)
        listed = git.files_under(root, ".") if git.is_repository(root) else []
        for path in dict.fromkeys(listed or (file.relative_to(root).as_posix() for file in root.rglob("*"))):
            found[posixpath.basename(path)].append(path)
        return found

    @cached_property
    def _go_modules(self) -> dict[str, list[Path]]:
        inside = [(self.root / path).parent for path in self._by_name.get("go.mod", [])]
        found = defaultdict(list)
        for folder in (*inside, *self.root.parents):
            if declared := re.search(GO_MODULE, _text(folder / "go.mod")):
                found[declared[1]].append(folder)
        return found

    def _folders(self, report: Path) -> list[Path]:
        return [folder for folder in report.parents if folder.is_relative_to(self.root)]

    def _first_file(self, paths: Iterable[Path]) -> str | None:
        for path in paths:
            file = Path(os.path.realpath(path))
            if file.is_relative_to(self.root) and file.is_file():
                return file.relative_to(self.root).as_posix()
        return None


def _shared(path: Path, report: Path) -> int:
    """How many folders the two have in common."""
    return len(Path(os.path.commonpath([path, report])).parts)


def _text(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
