"""Undo images: what the last few changes in this clone replaced."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.places import STATE_FOLDER
from kyro.store.stamps import mark
from kyro.store.workspace import Workspace, read_if_any, read_quietly

CHANGES_KEPT = 20
SCOPE_NAME = r"(?!\.\.)[^/\\\0]+"
STATE_FILE = rf"{re.escape(STATE_FOLDER)}/(project|local|\.local/learnings|scopes/{SCOPE_NAME}/sprint)\.json"


class Replacement(NamedTuple):
    path: Path
    before: bytes | None
    after: bytes
    # A second name of the file that held `before`. It may still be the live file, so it is moved but never written.
    link: Path | None = None


class Entry(NamedTuple):
    file: Path
    about: Json

    def image(self, index: int) -> Path:
        return self.file.with_suffix(f".{index}")


def _entry_files(workspace: Workspace) -> list[Path]:
    return sorted((workspace.personal / "undo").glob("[0-9]" * 9 + ".json"))


def linked(workspace: Workspace, index: int, replacement: Replacement) -> Replacement:
    """Call this before the file is replaced. Where the file system has hard links, its image then needs no copy."""
    with suppress(OSError, KyroError):
        link = workspace.prepare(workspace.personal / "undo" / f"link-{index}")
        link.unlink(missing_ok=True)
        # A file with another name could be written through it.
        if not replacement.path.is_symlink() and replacement.path.stat().st_nlink == 1:
            link.hardlink_to(replacement.path)
            return replacement._replace(link=link)
    return replacement


def remember(workspace: Workspace, about: Json, replacements: list[Replacement]) -> None:
    """Called after the change is safe. If this fails, `undo` finds the files changed by other means, and refuses."""
    files = _entry_files(workspace)
    number = int(files[-1].stem) + 1 if files else 1
    marks = [
        {"path": workspace.relative(r.path), "before": mark(r.before), "after": mark(r.after)} for r in replacements
    ]
    entry = Entry(workspace.personal / "undo" / f"{number:09}.json", about | {"files": marks})
    for index, replacement in enumerate(replacements):
        if replacement.before is not None and not about["final"]:
            _keep_image(workspace.prepare(entry.image(index)), replacement.before, replacement.link)
    workspace.prepare(entry.file).write_text(json.dumps(entry.about), encoding="utf-8")
    for old in files[: 1 - CHANGES_KEPT]:
        forget(old)


def _keep_image(image: Path, content: bytes, link: Path | None) -> None:
    image.unlink(missing_ok=True)
    if link:
        link.rename(image)
    else:
        image.write_bytes(content)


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
    """An entry could have been committed, so it is not trusted to name a file that is not state."""
    described = all(key in about for key in ("command", "message", "by", "at", "final"))
    marked = (
        re.fullmatch(STATE_FILE, file["path"]) and "before" in file and "after" in file for file in about["files"]
    )
    return described and all(marked) and bool(re.fullmatch(SCOPE_NAME, about["scope"] or "none"))


def images(workspace: Workspace, entry: Entry) -> tuple[dict[Path, bytes | None], list[str]]:
    """What to put back, and the files that are no longer as the change left them or whose image is damaged."""
    restored, moved_on = {}, []
    for index, file in enumerate(entry.about["files"]):
        path = workspace.root / file["path"]
        restored[path] = read_if_any(entry.image(index))
        # An undo that was killed may have put the files back already.
        if mark(restored[path]) != file["before"] or mark(read_if_any(path)) not in (file["after"], file["before"]):
            moved_on.append(file["path"])
    return restored, moved_on
