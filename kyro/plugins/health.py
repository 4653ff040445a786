"""Count each plugin's failures in this clone only, since a plugin that fails here may work for everyone else."""

import json
from contextlib import suppress
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.store.workspace import Workspace, read_quietly
from kyro.store.writing import replace_whole

FAILURES_TO_SUSPEND = 3
FILE_NAME = "plugins.json"


class Health(NamedTuple):
    # Failures in a row, for each part, so that a scanner that works does not reset the count of a broken gate.
    failures: dict[str, int]
    last_failure: str
    # As they were when it last failed, since an upgrade may have added some that project.json does not know.
    gates: Json

    @property
    def in_a_row(self) -> int:
        return max(self.failures.values(), default=0)

    @property
    def is_suspended(self) -> bool:
        return self.in_a_row >= FAILURES_TO_SUSPEND


def health_of(workspace: Workspace, plugin: str) -> Health:
    return _read(workspace).get(plugin, Health({}, "", {}))


def note_failure(workspace: Workspace, plugin: str, part: str, message: str, gates: Json) -> Health:
    before = health_of(workspace, plugin)
    health = Health(before.failures | {part: before.failures.get(part, 0) + 1}, message, gates or before.gates)
    _write(workspace, _read(workspace) | {plugin: health})
    return health


def note_success(workspace: Workspace, plugin: str, part: str) -> None:
    health = health_of(workspace, plugin)
    if health.failures.pop(part, 0):
        _write(workspace, _read(workspace) | {plugin: health})


def forget(workspace: Workspace, plugin: str) -> None:
    everyone = _read(workspace)
    if everyone.pop(plugin, None):
        _write(workspace, everyone)


def _read(workspace: Workspace) -> dict[str, Health]:
    """Read every plugin's failure counts. If the file is missing or damaged, they start again from zero."""
    try:
        stored = json.loads(read_quietly(workspace.personal / FILE_NAME))
        return {plugin: Health(**entry) for plugin, entry in stored.items()}
    except (ValueError, TypeError, AttributeError):
        return {}


def _write(workspace: Workspace, everyone: dict[str, Health]) -> None:
    # Reads call plugins too, and must neither wait for the lock nor fail in a read-only folder.
    with suppress(OSError, KyroError):
        stored = {plugin: health._asdict() for plugin, health in everyone.items()}
        replace_whole(workspace.prepare(workspace.personal / FILE_NAME), json.dumps(stored).encode())
