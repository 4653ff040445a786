"""Answering a repeated read from memory, for as long as every byte that it was made from is the same."""

import json
import os
from collections.abc import Callable
from pathlib import Path

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.store import jsonfile, userfile
from kyro.store.load import LEARNINGS_FILE
from kyro.store.workspace import Workspace, discover
from kyro.verbs.session import Answer, now

# These depend on the date and on `sources` alone. A test watches which files they open.
KEPT_VERBS = ("context-pack", "status", "scope list", "scope inspect")
MAX_KEPT = 32

Basis = tuple[str, dict[Path, bytes]]


def sources(workspace: Workspace) -> list[Path]:
    states = map(workspace.sprint_file, workspace.scopes())
    return [*workspace.home.glob("*.json"), *states, workspace.home / LEARNINGS_FILE, userfile.path()]


class WarmReads:
    """Only finished answers are kept, so no verb is ever handed shared state."""

    def __init__(self) -> None:
        self._kept: dict[tuple[Path, str, str], tuple[Basis, Answer]] = {}

    def answer(self, verb: str, folder: Path, arguments: Json, work_out: Callable[[], Answer]) -> Answer:
        if verb not in KEPT_VERBS:
            return work_out()
        workspace = discover(folder)
        key, basis = (workspace.root, verb, json.dumps(arguments)), _basis(workspace)
        if basis and (kept := self._kept.get(key)) and kept[0] == basis:
            return kept[1]
        answer = work_out()
        # A write may have landed while the verb was reading.
        if basis and _basis(workspace) == basis:
            if len(self._kept) >= MAX_KEPT:
                self._kept.clear()
            self._kept[key] = basis, answer
        return answer


def _basis(workspace: Workspace) -> Basis | None:
    """None if a file cannot be read. The verb says why, if it matters."""
    try:
        present = (path for path in sources(workspace) if os.path.lexists(path))
        return now()[:10], {path: jsonfile.read_bytes(path, path.name) for path in present}
    except KyroError:
        return None
