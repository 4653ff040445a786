"""Keep the earlier content of the files that the last few changes in this clone replaced, for `kyro undo`."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Json
from kyro.store.stamps import checksum
from kyro.store.workspace import Workspace, read_if_any, read_quietly

CHANGES_KEPT = 20
SCOPE_NAME = r"(?!\.\.)[^/\\\0]+"
STATE_FILE = rf"{re.escape(STATE_FOLDER)}/(project|local|\.local/learnings|scopes/{SCOPE_NAME}/sprint)\.json"


class Replacement(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes
    # `after`, as the value that it was made from.
    document: object


class Entry(NamedTuple):
    file: Path
    about: Json

    def image(self, index: int) -> Path:
        return self.file.with_suffix(f".{index}")


def _entry_files(workspace: Workspace) -> list[Path]:
    return sorted((workspace.personal / "undo").glob("[0-9]" * 9 + ".json"))


def remember(workspace: Workspace, about: Json, replacements: list[Replacement]) -> None:
    """Save what a finished change replaced. If this fails, `undo` sees that the files have changed, and refuses."""
    files = _entry_files(workspace)
    number = int(files[-1].stem) + 1 if files else 1
    checksums = [
        {"path": workspace.relative(r.path), "before": checksum(r.before), "after": checksum(r.after)}
        for r in replacements
    ]
    entry = Entry(workspace.personal / "undo" / f"{number:09}.json", about | {"files": checksums})
    for index, replacement in enumerate(replacements):
        if replacement.before is not None and not about["final"]:
            workspace.prepare(entry.image(index)).write_bytes(replacement.before)
    workspace.prepare(entry.file).write_text(json.dumps(entry.about), encoding="utf-8")
    for old in files[: 1 - CHANGES_KEPT]:
        forget(old)


def forget(entry_file: Path) -> None:
    for path in entry_file.parent.glob(f"{entry_file.stem}.*"):
        path.unlink(missing_ok=True)


def latest(workspace: Workspace, scope: str | None) -> Entry | None:
    for file in reversed(_entry_files(workspace)):
        # A writer may have been killed while it wrote this one.
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            about = json.loads(read_quietly(file))
            if _is_whole(about) and scope in (None, about["scope"]):
                return Entry(file, about)
    return None


def _is_whole(about: Json) -> bool:
    """Return whether an undo entry is complete and names only state files. Anyone could have committed one."""
    described = all(key in about for key in ("command", "message", "by", "at", "final"))
    listed = (
        re.fullmatch(STATE_FILE, file["path"]) and "before" in file and "after" in file for file in about["files"]
    )
    return described and all(listed) and bool(re.fullmatch(SCOPE_NAME, about["scope"] or "none"))


def images(workspace: Workspace, entry: Entry) -> tuple[dict[Path, bytes | None], list[str]]:
    """Return the contents to restore, and the files that have changed since or whose saved copy is damaged."""
    restored, moved_on = {}, []
    for index, file in enumerate(entry.about["files"]):
        path = workspace.root / file["path"]
        restored[path] = read_if_any(entry.image(index))
        # An undo that was killed may have put the files back already.
        if checksum(restored[path]) != file["before"] or checksum(read_if_any(path)) not in (
            file["after"],
            file["before"],
        ):
            moved_on.append(file["path"])
    return restored, moved_on
