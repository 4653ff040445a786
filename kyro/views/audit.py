"""Show the trace and the decision log as text, and export the trace as Markdown or CSV."""

import csv
import io
import json
import re

from kyro.domain.model import Json
from kyro.domain.records.events import event_sprint, event_tasks, sprint_key
from kyro.domain.text import counted, shorten
from kyro.views import markdown

COLUMNS = ("time", "scope", "sprint", "actor", "type", "command", "task", "message", "reason", "details")
IN_A_COLUMN = ("v", "ts", "scope", "sprintN", "actor", "type", "command", "taskId", "message", "reason", "surface")
# Where a spreadsheet would begin a formula. In much of Europe it also starts a new cell at a semicolon.
FORMULA_START = r"(^|;)(?=[\"\uff02]*[-=+@\uff0d\uff1d\uff0b\uff20])"


def _row(event: Json) -> dict[str, str]:
    details = {key: value for key, value in event.items() if key not in IN_A_COLUMN}
    if isinstance(details.get("args"), dict) and details["args"].keys() <= {"task", "tasks"}:
        del details["args"]
    cells = event | {"time": event["ts"], "sprint": event_sprint(event), "task": " ".join(event_tasks(event))}
    cells["details"] = json.dumps(details, ensure_ascii=False) if details else None
    return {name: "" if cells.get(name) is None else str(cells[name]) for name in COLUMNS}


def _what(row: dict[str, str]) -> str:
    if row["message"]:
        return f"{row['command']}: {row['message']}"
    return " ".join(filter(None, (row["type"], row["command"], row["task"], row["details"])))


def _unreadable(data: Json) -> list[str]:
    return [f"{counted(data['unreadableLines'], 'line')} could not be read."] if data["unreadableLines"] else []


def events(data: Json) -> str:
    def line(row: dict[str, str]) -> str:
        why = f" ({row['reason']})" if row["reason"] else ""
        return shorten(f"{row['time']} {row['actor'] or '-'} {_what(row)}{why}", 340)

    lines = [line(_row(event)) for event in data["events"]]
    return "\n".join(_unreadable(data) + (lines or ["No events."]))


def events_markdown(data: Json) -> str:
    rows = [[row["time"], row["actor"], row["task"], _what(row), row["reason"]] for row in map(_row, data["events"])]
    table = markdown.table(("Time", "Actor", "Task", "Change", "Reason"), rows) if rows else "No events."
    return "\n\n".join([table, *_unreadable(data)])


def events_csv(data: Json) -> str:
    sheet = io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(COLUMNS)
    writer.writerows(map(_inert, _row(event).values()) for event in data["events"])
    return sheet.getvalue().removesuffix("\n")


def _inert(cell: str) -> str:
    """Keep a spreadsheet from reading a cell as a formula. Unprintable characters go first, as they could hide one."""
    line = "".join(character if character.isprintable() else " " for character in cell).strip()
    return re.sub(FORMULA_START, r"\1'", line)


def decisions_text(data: Json) -> str:
    return "\n".join(line for entry in data["decisions"] for line in _decision(entry)) or "No decisions are logged."


def _decision(entry: Json) -> list[str]:
    facts = [entry["at"][:10], entry["by"], *(sprint_key(name, entry["sprint"]) for name in entry["tasks"])]
    if "confidence" in entry:
        facts.append(f"confidence {entry['confidence']}")
    return [
        f"{entry['id']} ({', '.join(facts)}) {entry['decision']}",
        f"  because: {entry['rationale']}",
        *(f"  not chosen: {alternative}" for alternative in entry["alternatives"]),
    ]
