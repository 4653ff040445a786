"""A comparison of two revisions, for a terminal or a pull request comment. What needs a person comes first."""

from collections import Counter
from collections.abc import Iterable

from kyro.domain.model import Json
from kyro.domain.sprint.tasks import GRADES
from kyro.domain.text import capped, counted
from kyro.views.diff_items import COLUMNS, COMMENT, PLAIN, SECTIONS, Lines, Pen, finished_cells
from kyro.views.grades import grade_counts

# GitHub refuses a comment of more than 65,536 characters. The rest is for headings, and for whoever posts it.
COMMENT_BYTES = 56_000
MOST_DETAILS = 12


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
        is_table = key == "finished"
        rows = (
            _row(finished_cells(row, COMMENT)) if is_table else _bullet(describe(row, COMMENT)) for row in data[key]
        )
        items = _fitting(rows, room // (len(keys) - done))
        room -= sum(len(item.encode()) + 1 for item in items)
        if left_out := len(data[key]) - len(items):
            items += [""] * is_table + [f"- and {left_out} more; `--format text` lists them all"]
        top = [_row(COLUMNS), _row(["---"] * len(COLUMNS))] if is_table else []
        blocks[key] = "\n".join([f"### {heading} ({len(data[key])})", "", *top, *items])
    return "\n\n".join([f"## {_title(data)}", *_opening(data, COMMENT), *(blocks[key] for key in keys)])


def _row(cells: Iterable[str]) -> str:
    # A table is split into cells before code spans are read, so a pipe is escaped inside those too.
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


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
