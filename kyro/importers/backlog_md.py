"""Backlog.md: a folder of Markdown files with YAML front matter, one a task."""

import re
from pathlib import Path

from kyro.domain.model import Json
from kyro.domain.text import counted
from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Group, Importer, Item, Status
from kyro.importers.files import (
    CORRECT_IT,
    paragraphs,
    read_text,
    require_few_enough,
    status_of,
    text_of,
    texts_of,
)
from kyro.store.textfile import split_front_matter, yaml_fields

LIVE = ("tasks", "completed")
# Nothing here reads these fields, and `assignee: @name`, which Backlog.md once wrote, is not YAML.
HANDLES = re.compile(r"^(assignee|reporter):.*(\n[ \t-].*)*", re.MULTILINE)


def _folder(path: Path) -> Path | None:
    if path.name in ("config.yml", *LIVE):
        path = path.parent
    elif path.parent.name in LIVE and path.is_file():
        path = path.parent.parent
    return next(filter(_is_backlog, [path / "backlog", path / ".backlog", path]), None)


def _is_backlog(folder: Path) -> bool:
    is_marked = folder.name in ("backlog", ".backlog") or (folder / "config.yml").is_file()
    return is_marked and any(any((folder / name).glob("*.md")) for name in LIVE)


def _read(path: Path) -> Backlog:
    folder = _folder(path) or path
    config = yaml_fields(read_text(file), file.name, CORRECT_IT) if (file := folder / "config.yml").is_file() else {}
    title = text_of(config, "project_name", "config.yml") or "Backlog"
    backlog = Backlog(title, folder, title)
    columns = [status.lower() for status in texts_of(config, "statuses", "config.yml")]
    files = sorted((file for name in LIVE for file in (folder / name).rglob("*.md")), key=_natural)
    require_few_enough(len(files))
    for file in files:
        if parts := split_front_matter(read_text(file)):
            head, body = parts
            fields = yaml_fields(HANDLES.sub("", head), file.name, CORRECT_IT)
            backlog.items.append(_item(fields, body, file.name, columns, backlog.notes))
        else:
            backlog.notes.append(f"{file.name} has no front matter; skipped")
    for name in ("drafts", "archive"):
        if count := len(list((folder / name).rglob("*.md"))):
            backlog.notes.append(f"{name}/ is not live work; skipped {counted(count, 'file')}")
    backlog.items = _with_current_prefix(backlog.items)
    return backlog


def _natural(file: Path) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", file.name.lower())]


def _item(fields: Json, body: str, place: str, columns: list[str], notes: list[str]) -> Item:
    name = text_of(fields, "id", place) or place.partition(" - ")[0]
    found = markdown.blocks(body, place)
    status = text_of(fields, "status", place)
    unknown: list[str] = []
    standing = status_of(status, name, unknown)
    if unknown and status.lower() in columns:
        standing = _status_of_column(status.lower(), columns)
    else:
        notes += unknown
    criteria = [
        block for block in found if block.kind == "item" and block.is_under("^(acceptance criteria|definition of done)")
    ]
    return Item(
        name,
        text_of(fields, "title", place),
        standing,
        description=_section(body, found, "description"),
        context=paragraphs(_section(body, found, "implementation plan"), _section(body, found, "implementation notes")),
        criteria=[re.sub(r"^#\d+ ", "", markdown.unboxed(block)) for block in criteria],
        depends_on=texts_of(fields, "dependencies", place),
        parent=text_of(fields, "parent_task_id", place),
        group=Group(text_of(fields, "milestone", place) or "Tasks"),
        priority=text_of(fields, "priority", place).lower(),
        labels=texts_of(fields, "labels", place),
    )


def _status_of_column(column: str, columns: list[str]) -> Status:
    """A board's own columns run from not started to done."""
    if column == columns[0]:
        return "pending"
    return "done" if column == columns[-1] else "in_progress"


def _section(body: str, found: list[markdown.Block], title: str) -> str:
    """As written. Newer files fence a section with comments, and may then use any heading inside it."""
    lines = body.split("\n")
    headings = [block for block in found if block.kind == "heading" and block.depth <= 2]
    start = next((block.line for block in headings if block.text.lower() == title), len(lines))
    rest = "\n".join(lines[start:]).lstrip()
    if fenced := re.match(r"<!-- ([\w:]+):BEGIN -->(.*?)<!-- \1:END -->", rest, re.DOTALL):
        return fenced[2].strip()
    end = next((block.line - 1 for block in headings if block.line > start), len(lines))
    return "\n".join(lines[start:end]).strip()


def _with_current_prefix(items: list[Item]) -> list[Item]:
    """After a project changes its prefix, references still say task-4 for BACK-4."""

    def number(name: str) -> str:
        return ".".join(part.lstrip("0") for part in name.rpartition("-")[2].split("."))

    known = {item.id.lower() for item in items}
    by_number = {number(item.id): item.id for item in items}

    def current(name: str) -> str:
        is_old = name.lower() not in known and re.fullmatch(r"(?i)(task-)?[\d.]+", name)
        return by_number.get(number(name), name) if is_old else name

    return [item._replace(depends_on=[*map(current, item.depends_on)], parent=current(item.parent)) for item in items]


IMPORTER = Importer("backlog", lambda path: _folder(path) is not None, _read)
