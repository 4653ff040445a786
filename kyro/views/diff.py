"""A comparison of two revisions, for a terminal or a pull request comment. What needs a second look comes first."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from kyro.domain.model import Json
from kyro.domain.sprint.tasks import GRADES
from kyro.domain.text import capped, comparable, counted, shorten
from kyro.views import markdown
from kyro.views.grades import grade_counts, grounds

# GitHub refuses a comment of more than 65,536 characters. The rest is for headings, and for whoever posts it.
COMMENT_BYTES = 56_000
LONGEST_VALUE = 300
MOST_DETAILS = 12
JOINERS = "\u200c\u200d"


class Pen(NamedTuple):
    """How users' words and commands are written. Nothing of theirs reaches a line any other way."""

    text: Callable[[Any], str]
    code: Callable[[Any], str]


def _one_line(value: Any) -> str:
    words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join("".join(c if c.isprintable() or c in JOINERS else " " for c in words).split())


def _short(value: Any) -> str:
    return shorten(_one_line(value), LONGEST_VALUE)


PLAIN = Pen(_one_line, _one_line)
COMMENT = Pen(lambda value: markdown.comment_text(_short(value)), lambda value: markdown.code(_short(value) or " "))

# The first line is the item, and any others are its details.
Lines = Iterator[str]


def _where(row: Json, pen: Pen) -> str:
    place = pen.code(row["scope"]) if row["scope"] else "project"
    return f"{place} sprint {pen.text(row['sprint'])}" if row["sprint"] else place


def _task(row: Json, pen: Pen) -> str:
    return f"{_where(row, pen)}, {pen.text(row['id'])}: {pen.text(row['title'])}"


def _cautions(row: Json, pen: Pen) -> Lines:
    yield f"{_task(row, pen)} ({pen.text(row['standing'].replace('_', ' '))})"
    yield from map(pen.text, row["cautions"])


def _history(row: Json, pen: Pen) -> Lines:
    yield f"{_where(row, pen)}: {pen.text(row['detail'])}"


def _file(path: str, pen: Pen) -> Lines:
    yield pen.code(path)


def _voided(row: Json, pen: Pen) -> Lines:
    now = "has passed again" if row["standing"] == "passed" else f"now {pen.text(row['standing'].replace('_', ' '))}"
    yield f"{_task(row, pen)} ({now})"


def _change(row: Json, pen: Pen) -> Lines:
    field, before, after = row["field"], row["before"], row["after"]
    subject = f"{_where(row, pen)}, {pen.text(row['target'].replace(':', ' ', 1))}: {pen.text(field)}"
    show = pen.code if field in ("checks", "run", "paths", "files_to_touch") else pen.text
    if field in ("added", "removed") and isinstance(record := before or after, dict):
        yield subject
        for key in ("title", "statement", "rule", "then", "run", "on", "kind", "acceptance_criteria", "checks"):
            if value := record.get(key):
                show = pen.code if key in ("run", "checks") else pen.text
                yield from (f"{key}: {show(item)}" for item in _items(value))
    elif isinstance(before, list) and isinstance(after, list):
        removed, added = [item for item in before if item not in after], [item for item in after if item not in before]
        yield subject if removed or added else f"{subject} reordered"
        yield from (f"removed: {show(item)}" for item in removed)
        yield from (f"added: {show(item)}" for item in added)
    else:
        yield subject
        yield from (f"{when}: {'not set' if v is None else show(v)}" for when, v in (("was", before), ("now", after)))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _amendment(row: Json, pen: Pen) -> Lines:
    yield f"{_where(row, pen)}, by {pen.text(row['by'] or 'someone')}: {pen.text(row['reason'] or 'no reason given')}"
    for check in _items(row["removedChecks"]):
        if isinstance(check, dict):
            yield f"check removed from {pen.text(check.get('taskId'))}: {pen.code(check.get('command'))}"
    yield from (f"changed: {pen.text(place)}" for place in _items(row["changed"]))


def _scope(row: Json, pen: Pen) -> Lines:
    yield f"{_where(row, pen)} {row['change']}: {pen.text(row['title'])}"


def _sprint(row: Json, pen: Pen) -> Lines:
    outcome = f" as {pen.text(row['outcome'])}" if row["outcome"] else ""
    yield f"{_where(row, pen)} {row['change']}{outcome}: {pen.text(row['title'])} ({counted(row['taskCount'], 'task')})"


def _finished(row: Json, pen: Pen) -> Lines:
    yield f"{_task(row, pen)} ({row['grade']})"
    yield from grounds(row, pen.code, pen.text)
    reviewer = row["reviewedBy"]
    review = "passed on its checks, with no reviewer" if reviewer is None else f"reviewed by {pen.text(reviewer)}"
    alone = " (a self-review)" if reviewer and comparable(reviewer) == comparable(row["by"]) else ""
    yield f"made by {pen.text(row['by'])}, {review}{alone}"
    yield from (f"waived: {pen.text(one['criterion'])} Reason: {pen.text(one['reason'])}" for one in row["waivers"])
    for run in row["runs"]:
        failed = f" (exited with {pen.text(run['exitCode'])})" if run["exitCode"] else ""
        kind = "added by the maker" if run.get("adHoc") else "check"
        yield f"{kind}: {pen.code(run['command'])}{failed}"


def _moved(row: Json, pen: Pen) -> Lines:
    grade = f", {row['grade']}" if row["grade"] else ""
    yield f"{_task(row, pen)} ({pen.text(row['standing'].replace('_', ' '))}{grade})"
    yield from grounds(row, pen.code, pen.text)
    if disposition := row["disposition"]:
        yield f"by {pen.text(disposition.get('by', 'someone'))}: {pen.text(disposition.get('reason', ''))}"
        if target := disposition.get("target"):
            yield f"goes to {pen.text(target.get('kind'))} {pen.text(target.get('id'))}"


def _audit(row: Json, pen: Pen) -> Lines:
    void = " (no longer stands)" if row["void"] else ""
    yield f"{_where(row, pen)}: {pen.text(row['verdict'])}, by {pen.text(row['by'])}{void}"
    yield from (f"found ({pen.text(one['severity'])}): {pen.text(one['detail'])}" for one in row["findings"])


def _record(row: Json, pen: Pen) -> Lines:
    status = "" if row["status"] in (row["change"], "active") else f" ({pen.text(row['status'])})"
    kind = "" if str(row["id"]).startswith(row["kind"]) else f"{row['kind']} "
    name = f"{kind}{pen.text(row['id'])} {pen.text(row['change'].replace('_', ' '))}"
    yield f"{_where(row, pen)}, {name}: {pen.text(row['title'])}{status}"


SECTIONS: dict[str, tuple[str, Callable[[Any, Pen], Lines]]] = {
    "cautions": ("Weigh first", _cautions),
    "history": ("Closed history edited or damaged", _history),
    "unreviewedFiles": ("Changed files that no review covers", _file),
    "voided": ("Passes voided", _voided),
    "changes": ("Criteria, checks and policy changed", _change),
    "amendments": ("Amendments to the plan", _amendment),
    "scopes": ("Scopes", _scope),
    "sprints": ("Sprints", _sprint),
    "finished": ("Tasks finished", _finished),
    "tasks": ("Tasks not finished", _moved),
    "qa": ("QA", _audit),
    "records": ("Debt, decisions and rules", _record),
}


def _title(data: Json) -> str:
    return f"Kyro: {data['base'][:7]} to {data['head'][:7] if data['head'] else 'the working tree'}"


def _opening(data: Json, pen: Pen) -> list[str]:
    found = Counter(row["grade"] for row in data["finished"])
    total, counts = found.total(), grade_counts({name: found[name] for name in reversed(GRADES)})
    summary = f"{counted(total, 'task')} finished" + (f": {counts}." if total else ".")
    warnings = [f"Warning: {pen.text(warning)}" for warning in data["warnings"]]
    return [summary if any(data[key] for key in SECTIONS) else "Nothing to report.", *warnings]


def as_text(data: Json) -> str:
    lines = [_title(data), *_opening(data, PLAIN)]
    for key, (heading, describe) in SECTIONS.items():
        if data[key]:
            lines += ["", f"{heading} ({len(data[key])})"]
            lines += ["  " + "\n    ".join(describe(row, PLAIN)) for row in data[key]]
    return "\n".join(lines)


def as_markdown(data: Json) -> str:
    """Each section gets a fair share of the room, so a flood in one cannot push out another."""
    keys = [key for key in SECTIONS if data[key]]
    room, blocks = COMMENT_BYTES, {}
    for done, key in enumerate(sorted(keys, key=lambda key: len(data[key]))):
        heading, describe = SECTIONS[key]
        items = _fitting((_bullet(describe(row, COMMENT)) for row in data[key]), room // (len(keys) - done))
        room -= sum(len(item.encode()) + 1 for item in items)
        if left_out := len(data[key]) - len(items):
            items.append(f"- and {left_out} more; `--format text` lists them all")
        blocks[key] = "\n".join([f"### {heading} ({len(data[key])})", "", *items])
    return "\n\n".join([f"## {_title(data)}", *_opening(data, COMMENT), *(blocks[key] for key in keys)])


def _bullet(lines: Lines) -> str:
    item, *details = lines
    return "\n  - ".join([f"- {item}", *capped(details, MOST_DETAILS)])


def _fitting(items: Iterable[str], room: int) -> list[str]:
    kept = []
    for item in items:
        if (size := len(item.encode()) + 1) <= room:
            room -= size
            kept.append(item)
    return kept
