"""Keep the end of what a task's checks printed, for its reviewer. It stays in this clone's cache."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from kyro.domain.digests import digest
from kyro.domain.model import Evidence
from kyro.log import mask
from kyro.proof import process
from kyro.proof.baseline import DAMAGE
from kyro.store import cache
from kyro.store.workspace import Workspace, read_quietly

RECORDS_KEPT = 500
LINES_KEPT, CHARACTERS_KEPT = 200, 20_000
# More is masked than is kept, so that the cut falls inside no secret.
BYTES_MASKED = 3 * CHARACTERS_KEPT


def keep(workspace: Workspace, evidence: Evidence, logs: Sequence[Path]) -> None:
    """Keep the end of one log for each of the evidence's runs. It is masked now, while the secrets are known."""
    if not logs:
        return
    file = _file(workspace, evidence)
    cache.keep(workspace, file, json.dumps([_ending(log) for log in logs]).encode())
    with suppress(OSError):
        for old in sorted(file.parent.glob("*.json"), key=os.path.getmtime)[:-RECORDS_KEPT]:
            workspace.destination(old).unlink()


def read(workspace: Workspace, evidence: Evidence) -> list[str]:
    """Return the output of each of the evidence's runs, or nothing if this clone does not have it."""
    file = _file(workspace, evidence)
    with suppress(*DAMAGE):
        if os.path.realpath(file) == str(file):
            return [str(text) for text in json.loads(read_quietly(file))]
    return []


def _ending(log: Path) -> str:
    text: str = mask(process.ending(log, BYTES_MASKED)) if log.is_file() else ""
    return "\n".join(text[-CHARACTERS_KEPT:].rstrip().splitlines()[-LINES_KEPT:])


def _file(workspace: Workspace, evidence: Evidence) -> Path:
    name = digest([evidence.get(key) for key in ("recordedAt", "runs", "fingerprint")])[:32]
    return workspace.cache / "output" / f"{name}.json"
