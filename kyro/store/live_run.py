"""The file in which `kyro run` says what it is doing."""

from contextlib import suppress
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.store import jsonfile
from kyro.store.workspace import Workspace, read_quietly


def _file(workspace: Workspace) -> Path:
    return workspace.personal / "run" / "live.json"


def write(workspace: Workspace, facts: Json) -> None:
    from kyro.store.writing import put_in_place

    staged = workspace.prepare(_file(workspace).with_suffix(".new"))
    staged.write_bytes(jsonfile.encode(facts))
    put_in_place(staged, _file(workspace))


def remove(workspace: Workspace) -> None:
    workspace.destination(_file(workspace)).unlink(missing_ok=True)


def read(workspace: Workspace) -> Json | None:
    """Return what the run is doing, or None if none is live. A killed run leaves its file, but not its lock."""
    if not (content := read_quietly(_file(workspace))):
        return None
    from kyro.store.state_backup import is_running

    with suppress(KyroError, OSError, ValueError, TypeError):
        return dict(jsonfile.decode(content)) if is_running(workspace) else None
    return None
