"""Undo images: what the last few changes in this clone replaced."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.model import Json
from kyro.store.load import stamp
from kyro.store.workspace import Workspace, read_if_any

CHANGES_KEPT = 20


class Replacement(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes


class Entry(NamedTuple):
    file: Path
    about: Json

    def image(self, index: int) -> Path:
        return self.file.with_suffix(f".{index}")


def _entry_files(workspace: Workspace) -> list[Path]:
    return sorted((workspace.personal / "undo").glob("[0-9]" * 9 + ".json"))


def _mark(content: bytes | None) -> str | None:
    return None if content is None else stamp(content).decode()


def remember(workspace: Workspace, about: Json, replacements: list[Replacement]) -> None:
    """Called after the change is safe. If this fails, `undo` finds the files changed by other means, and refuses."""
    files = _entry_files(workspace)
    number = int(files[-1].stem) + 1 if files else 1
    marks = [
        {"path": workspace.relative(r.path), "before": _mark(r.before), "after": _mark(r.after)} for r in replacements
    ]
    entry = Entry(workspace.personal / "undo" / f"{number:09}.json", about | {"files": marks})
    for index, replacement in enumerate(replacements):
        if replacement.before is not None and not about["final"]:
            workspace.prepare(entry.image(index)).write_bytes(replacement.before)
    workspace.prepare(entry.file).write_text(json.dumps(entry.about))
    for old in files[: 1 - CHANGES_KEPT]:
        forget(old)


def forget(entry_file: Path) -> None:
    for path in entry_file.parent.glob(f"{entry_file.stem}.*"):
        path.unlink(missing_ok=True)


def latest(workspace: Workspace, scope: str | None) -> Entry | None:
    for file in reversed(_entry_files(workspace)):
        with suppress(ValueError):  # A writer was killed while it wrote this one.
            about = json.loads(file.read_bytes())
            if scope in (None, about["scope"]):
                return Entry(file, about)
    return None


def images(workspace: Workspace, entry: Entry) -> tuple[dict[Path, bytes | None], list[str]]:
    """What to put back, and the files that are no longer as the change left them or whose image is damaged."""
    restored, moved_on = {}, []
    for index, file in enumerate(entry.about["files"]):
        path = workspace.root / file["path"]
        restored[path] = read_if_any(entry.image(index))
        if (_mark(restored[path]), _mark(read_if_any(path))) != (file["before"], file["after"]):
            moved_on.append(file["path"])
    return restored, moved_on
