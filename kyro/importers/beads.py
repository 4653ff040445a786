"""Beads: the issues exported to `.beads/issues.jsonl`."""

import re
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.importers import markdown
from kyro.importers.backlog import Backlog, Importer, Item
from kyro.importers.files import (
    CORRECT_IT,
    child,
    paragraphs,
    read_text,
    records_of,
    require_few_enough,
    status_of,
    text_of,
    texts_of,
)
from kyro.importers.source import unread_fields
from kyro.store import jsonfile

PLACES = (".beads/issues.jsonl", "issues.jsonl")
FIELDS = {"_type", "id", "title", "status", "description", "design", "notes", "comments", "acceptance_criteria"}
FIELDS |= {"dependencies", "issue_type", "priority", "labels"}
ABANDONED = r"(?i)(won.?t[ -]?(fix|do)|duplicate( of\b|\W*$)|(abandoned|cancell?ed|obsolete|superseded|not planned)\b)"


def _file(path: Path) -> Path | None:
    files = [path] if path.suffix.lower() == ".jsonl" else [child(path, place) for place in PLACES]
    return next(filter(Path.is_file, files), None)


def _read(path: Path) -> Backlog:
    file = _file(path) or path
    backlog = Backlog("beads", file, "Beads")
    # Only "\n" ends a line: JSON text may hold the other characters that `splitlines` splits at.
    lines = [(n, line) for n, line in enumerate(read_text(file, jsonfile.MAX_BYTES).split("\n"), 1) if line.strip()]
    require_few_enough(len(lines))
    backlog.counted = []
    issues = []
    for number, line in lines:
        place = f"{file.name} line {number}"
        record = jsonfile.parse(line.encode(), place, "export it again: bd export -o .beads/issues.jsonl")
        if not isinstance(record, dict):
            raise invalid(f"{place} is not an object", CORRECT_IT)
        if (kind := text_of(record, "_type", place) or "issue") != "issue":
            backlog.notes.append(f"{place} is a {kind}, not an issue; skipped")
        elif text_of(record, "status", place).lower() == "tombstone":
            backlog.notes.append(f"{text_of(record, 'id', place)} was deleted; skipped")
        else:
            item = _item(record, place, backlog.notes)
            backlog.counted.append(item)
            issues.append(record)
            if item.status == "done" and re.match(ABANDONED, reason := text_of(record, "close_reason", place)):
                backlog.notes.append(f'{item.id} was closed as "{reason[:60]}"; taken as cancelled')
                item = item._replace(status="cancelled")
            backlog.items.append(item)
    backlog.notes += unread_fields(issues, FIELDS)
    return backlog


def _item(record: Json, place: str, notes: list[str]) -> Item:
    name, priority = text_of(record, "id", place), text_of(record, "priority", place)
    links: dict[str, list[str]] = {"blocks": [], "parent-child": []}
    for link in records_of(record, "dependencies", place):
        links.setdefault(text_of(link, "type", place) or "blocks", []).append(text_of(link, "depends_on_id", place))
    criteria = markdown.blocks(text_of(record, "acceptance_criteria", place), place)
    comments = [f"Comment: {text_of(comment, 'text', place)}" for comment in records_of(record, "comments", place)]
    if others := [f"{kind} {listing(ids)}" for kind, ids in links.items() if kind not in ("blocks", "parent-child")]:
        notes.append(f"{name} has links that set no order, so they are not imported: {'; '.join(others)}")
    headings = [block.text for block in criteria if block.kind == "heading"]
    if headings:
        notes.append(f"{name} has headings among its criteria, which are not imported: {'; '.join(headings)}")
    return Item(
        name,
        text_of(record, "title", place),
        status_of(text_of(record, "status", place), name, notes),
        description=text_of(record, "description", place),
        context=paragraphs(text_of(record, "design", place), text_of(record, "notes", place), *comments),
        criteria=[markdown.unboxed(block) for block in criteria if block.kind != "heading"],
        depends_on=links["blocks"],
        parent=next(iter(links["parent-child"]), ""),
        is_epic=text_of(record, "issue_type", place).lower() == "epic",
        priority=f"P{priority}" if priority.isdecimal() else priority,
        labels=texts_of(record, "labels", place),
    )


IMPORTER = Importer("beads", lambda path: _file(path) is not None, _read)
