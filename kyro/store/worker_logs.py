"""Keep each worker's brief and output, masked, in a folder that git ignores."""

import os
from contextlib import suppress
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.log import mask
from kyro.store import jsonfile
from kyro.store.state_backup import run_folder
from kyro.store.workspace import Workspace, read_quietly
from kyro.store.writing import replace_whole

LOGS_KEPT = 500
# Of longer output, the end is kept.
LONGEST_OUTPUT = 2**19


def _folder(workspace: Workspace) -> Path:
    return run_folder(workspace) / "logs"


def new_file(workspace: Workspace, now: str) -> Path:
    folder = _folder(workspace)
    with suppress(OSError, KyroError):
        for old in sorted(folder.glob("*.json"))[:-LOGS_KEPT]:
            workspace.destination(old).unlink(missing_ok=True)
    return folder / f"{now.replace(':', '')}-{os.urandom(3).hex()}.json"


def write(workspace: Workspace, file: Path, log: Json) -> None:
    """A log that cannot be written must not stop the work."""
    # Masked before it is cut, so that no secret is cut in two.
    masked = mask({key: _valid(value) if isinstance(value, str) else value for key, value in log.items()})
    masked |= {key: masked[key][-LONGEST_OUTPUT:] for key in ("output", "errors") if key in masked}
    with suppress(OSError, KyroError):
        replace_whole(workspace.prepare(file), jsonfile.encode(masked))


def _valid(text: str) -> str:
    return text.encode(errors="replace").decode()


def read(workspace: Workspace) -> list[Json]:
    """Return the logs, oldest first. One that is damaged is left out."""
    logs = []
    for file in sorted(_folder(workspace).glob("*.json")):
        with suppress(KyroError, ValueError, TypeError):
            logs.append(dict(jsonfile.decode(read_quietly(workspace.destination(file)))))
    return logs
