"""The files that memory is made from. Telling whether they changed takes only `stat` calls."""

import os
from typing import NamedTuple

from kyro import __version__
from kyro.store.load import LEARNINGS_FILE
from kyro.store.stamps import signature_of
from kyro.store.workspace import Workspace


class Source(NamedTuple):
    """Files that are read together, and read again when `signature` changes."""

    kind: str
    signature: str
    scope: str = ""
    file_name: str = ""

    @property
    def name(self) -> str:
        return ascii((self.kind, self.scope, self.file_name))


def list_sources(workspace: Workspace, today: str) -> list[Source]:
    home = workspace.home
    shared = _signature([f"{home}/project.json", f"{home}/kyro.json"])
    # Learnings lapse with time alone.
    sources = [Source("project", shared), Source("learnings", _signature([f"{home}/{LEARNINGS_FILE}"]) + today)]
    for scope in workspace.scopes():
        folder = workspace.scope_folder(scope)
        archive = [f"{folder}/archive/{name}" for name in _names(f"{folder}/archive", ".json")]
        # Which of a scope's rules are its own depends on the project's.
        sources.append(Source("scope", _signature([f"{folder}/sprint.json", *archive]) + shared, scope))
        for name in _names(f"{folder}/findings", ".md"):
            sources.append(Source("findings", _signature([f"{folder}/findings/{name}"]), scope, name))
    return sources


def _names(folder: str, suffix: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if name.lower().endswith(suffix))  # noqa: PTH208
    except OSError:
        return []


def _signature(paths: list[str]) -> str:
    return ",".join([__version__, *map(signature_of, paths)])
