"""Notice that the state has changed, without reading it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kyro.domain.digests import digest
from kyro.store import live_run
from kyro.store.load import LEARNINGS_FILE
from kyro.store.stamps import signature
from kyro.store.workspace import Workspace


def revision(workspace: Workspace) -> str:
    """Return a short digest that changes after any write to the state, and as a run goes on."""
    signatures = [repr(live_run.read(workspace))]
    for path in state_paths(workspace):
        with suppress(OSError):
            signatures.append(f"{path!r} {signature(path.lstat())}")
    return digest(sorted(signatures))[:16]


def state_paths(workspace: Workspace) -> Iterator[Path]:
    yield workspace.home / LEARNINGS_FILE
    for folder, folders, files in os.walk(workspace.home):
        folders[:] = [name for name in folders if Path(folder, name) not in (workspace.cache, workspace.personal)]
        yield from (Path(folder, name) for name in (*folders, *files))
