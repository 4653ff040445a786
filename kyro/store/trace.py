"""The audit trail: one JSON object a line, only ever appended to, and never a source of truth."""

import json
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.model import Json
from kyro.store.jsonfile import MAX_BYTES
from kyro.store.settings import setting
from kyro.store.workspace import Workspace

# Changes that belong to no scope. A scope's name cannot begin with an underscore.
PROJECT_TRAIL = "_project"


def _file(workspace: Workspace, scope: str) -> Path:
    return workspace.home / "trace" / scope / "events.ndjson"


def append(workspace: Workspace, scope: str, now: str, events: list[Json]) -> None:
    if not setting(workspace, "trace"):
        return
    records = ({"v": 1, "ts": now, "scope": scope, **event} for event in events)
    lines = "".join(json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n" for record in records)
    with workspace.prepare(_file(workspace, scope)).open("ab+") as stream:
        # A killed writer may have left half a line, which must not swallow this one.
        stream.seek(max(stream.tell() - 1, 0))
        separator = b"" if stream.read(1) in (b"", b"\n") else b"\n"
        stream.write(separator + lines.encode(errors="replace"))


def read(workspace: Workspace, scope: str) -> tuple[list[Json], int]:
    """Return a scope's events in order of time, and the number of lines that could not be read."""
    written_by_version_4 = workspace.scope_folder(scope) / "trace" / "events.ndjson"
    paths = [path for path in (written_by_version_4, _file(workspace, scope)) if path.is_file()]
    parsed = [_event(line) for path in paths for line in _newest_lines(path) if line.strip()]
    events = [event for event in parsed if event]
    return sorted(events, key=lambda event: event["ts"]), len(parsed) - len(events)


def _newest_lines(path: Path) -> Iterator[bytes]:
    """Yield the lines in the file's last `MAX_BYTES`. Refusing a long trace would stop a sprint from closing."""
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - MAX_BYTES, 0))
        yield from stream


def _event(line: bytes) -> Json | None:
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    whole = isinstance(event, dict) and isinstance(event.get("ts"), str) and isinstance(event.get("type"), str)
    return event if whole else None
