"""Backlog.md: a folder of Markdown files with YAML front matter, one a task."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kyro.domain.model import Json
from kyro.domain.text import counted
from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Group, Importer, Item, Status
from kyro.importers.files import (
    CORRECT_IT,
    child,
    paragraphs,
    read_text,
    require_few_enough,
    status_of,
    text_of,
    texts_of,
)
from kyro.importers.markdown import Block
from kyro.importers.source import FENCE_COMMENT, Source, left_out, unread_fields
from kyro.store.textfile import split_front_matter, yaml_fields

LIVE = ("tasks", "completed")
FIELDS = {"id", "title", "status", "dependencies", "parent_task_id", "milestone", "priority", "labels"}
CRITERIA = "^(acceptance criteria|definition of done)"
NOTES = ("implementation plan", "implementation notes")
# Nothing here reads these fields, and `assignee: @name`, which Backlog.md once wrote, is not YAML.
HANDLES = re.compile(r"^(assignee|reporter):.*(\n[ \t-].*)*", re.MULTILINE)


class Section(NamedTuple):
    title: str
    line: int
    # The text below the heading, by line number.
    lines: dict[int, str]
    blocks: list[Block]


def _folder(path: Path) -> Path | None:
    if path.name in ("config.yml", *LIVE):
        path = path.parent
    elif path.parent.name in LIVE and path.is_file():
        path = path.parent.parent
    return next(filter(_is_backlog, [child(path, "backlog"), path / ".backlog", path]), None)


def _is_backlog(folder: Path) -> bool:
    is_marked = folder.name.lower() in ("backlog", ".backlog") or (folder / "config.yml").is_file()
    return is_marked and any(any(child(folder, name).glob("*.[mM][dD]")) for name in LIVE)


def _read(path: Path) -> Backlog:
    folder = _folder(path) or path
    config = yaml_fields(read_text(file), file.name, CORRECT_IT) if (file := folder / "config.yml").is_file() else {}
    title = text_of(config, "project_name", "config.yml") or "Backlog"
    backlog = Backlog(title, folder, title)
    columns = [status.lower() for status in texts_of(config, "statuses", "config.yml")]
    files = sorted((file for name in LIVE for file in child(folder, name).rglob("*.[mM][dD]")), key=_natural)
    require_few_enough(len(files))
    sources, records = [], []
    for file in files:
        text = read_text(file)
        if parts := split_front_matter(text):
            head, body = parts
            records.append(yaml_fields(HANDLES.sub("", head), file.name, CORRECT_IT))
            # Blank lines stand in for the front matter, so that the notes give the file's own line numbers.
            body = "\n" * (text.count("\n") - body.count("\n")) + body
            blocks = markdown.blocks(body, file.name)
            sources.append(Source(file.relative_to(folder).as_posix(), blocks))
            item = _item(records[-1], file.name, columns, backlog.notes)
            backlog.items.append(_with_text(item, sources[-1], _sections(body, blocks)))
        else:
            backlog.notes.append(f"{file.name} has no front matter; skipped")
    for name in ("drafts", "archive"):
        if count := len(list((folder / name).rglob("*.md"))):
            backlog.notes.append(f"{name}/ is not live work; skipped {counted(count, 'file')}")
    backlog.notes += [*unread_fields(records, FIELDS), *left_out(sources)]
    backlog.items = _with_current_prefix(backlog.items)
    return backlog


def _natural(file: Path) -> list[str]:
    return [part.zfill(12) if part.isdecimal() else part for part in re.split(r"(\d+)", file.name.lower())]


def _item(fields: Json, place: str, columns: list[str], notes: list[str]) -> Item:
    name = text_of(fields, "id", place) or place.partition(" - ")[0]
    status = text_of(fields, "status", place)
    unknown: list[str] = []
    standing = status_of(status, name, unknown)
    if unknown and status.lower() in columns:
        standing = _status_of_column(status.lower(), columns)
    else:
        notes += unknown
    return Item(
        name,
        text_of(fields, "title", place),
        standing,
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


def _sections(body: str, blocks: list[Block]) -> list[Section]:
    """Split the body at its main headings. Newer files fence a section with comments, and use any heading inside."""
    groups: list[list[Block]] = [[]]
    is_fenced = False
    for block in blocks:
        if fence := FENCE_COMMENT.fullmatch(block.text):
            is_fenced = fence[1] == "BEGIN"
        elif block.kind == "heading" and block.depth <= 2 and not is_fenced:
            groups.append([block])
        else:
            groups[-1].append(block)
    lines = body.split("\n")
    starts = [0, *(group[0].end for group in groups[1:])]
    ends = [*(group[0].line - 1 for group in groups[1:]), len(lines)]
    sections = []
    for number, (group, start, end) in enumerate(zip(groups, starts, ends, strict=True)):
        title, line, inner = (group[0].text, group[0].line, group[1:]) if number else ("", 0, group)
        sections.append(Section(title, line, dict(enumerate(lines[start:end], start + 1)), inner))
    return sections


def _text(lines: dict[int, str], without: Sequence[Block] = ()) -> str:
    taken = {number for block in without for number in range(block.line, block.end + 1)}
    return FENCE_COMMENT.sub("", "\n".join(line for number, line in lines.items() if number not in taken)).strip()


def _with_text(item: Item, source: Source, sections: list[Section]) -> Item:
    """Whatever is neither the description nor a criterion goes into the context, as written."""
    description, notes, others, criteria = [], [], [], []
    for title, line, lines, blocks in sections:
        text = _text(lines)
        listed = [block for block in blocks if _is_criterion(block)]
        criteria += [re.sub(r"^#\d+ ", "", markdown.unboxed(block)) for block in listed]
        if title.lower() == "description":
            description.append(text)
        elif title.lower() in NOTES:
            notes.append(text)
        elif listed:
            if any(block.kind != "heading" and not _is_criterion(block) for block in blocks):
                others.append(_text(lines, without=listed))
            else:
                blocks = listed
        elif text:
            source.use_heading(title)
            others.append(f"{title}:\n{text}" if title else text)
        source.use(*blocks)
        if text:
            source.section_lines.add(line)
    context = paragraphs(*notes, *others)
    return item._replace(description=paragraphs(*description), context=context, criteria=criteria, file=source.name)


def _is_criterion(block: Block) -> bool:
    """Under a translated heading, a criterion is known by its box and number."""
    return block.kind == "item" and (block.is_under(CRITERIA) or bool(re.match(r"\[.\] #\d+ ", block.text)))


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
