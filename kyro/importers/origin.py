"""Find the scope that an earlier import made of a source."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json, State
from kyro.importers import document
from kyro.importers.backlog import Importer
from kyro.store.load import load_state
from kyro.store.workspace import Workspace


def stored_path(workspace: Workspace, path: Path) -> str:
    """State holds no absolute path, so a source outside the workspace is known by its last name."""
    resolved, root = path.resolve(), workspace.root.resolve()
    return resolved.relative_to(root).as_posix() if resolved.is_relative_to(root) else path.name


def _origins(workspace: Workspace) -> Iterator[tuple[str, Json]]:
    for scope in workspace.scopes():
        # Another scope's damage is reported to whoever acts on it.
        with suppress(KyroError):
            state = load_state(workspace, scope)
            if "source" in state and not state.get("retirement"):
                yield scope, dict(state["source"])


def earlier_scope(workspace: Workspace, origin: Json) -> str | None:
    return next((scope for scope, known in _origins(workspace) if origin.items() <= known.items()), None)


def earlier_importer(workspace: Workspace, scope: str | None, path: Path, known: Sequence[Importer]) -> Importer | None:
    """Return the importer that read this path before, so that a format which also claims it makes no second scope."""
    origins = [origin for name, origin in _origins(workspace) if scope in (None, name)]
    documents = {stored_path(workspace, file) for file in document.documents(path)}
    if any(origin["format"] == document.IMPORTER.name and origin["path"] in documents for origin in origins):
        return document.IMPORTER
    formats = {origin["format"] for origin in origins}
    claiming = [importer for importer in known if importer.name in formats and importer.detect(path)]
    return claiming[0] if len(claiming) == 1 else None


def require_same_source(state: State, origin: Json, *, is_named: bool) -> None:
    """Naming the scope is how to say that its source has moved."""
    scope, before = state["scope"], state.get("source", {})
    if any(before.get(key) != origin[key] for key in ("format", "name")):
        raise invalid(f"the scope {scope} exists, and was not imported from this", "name a new scope with --scope")
    if before["path"] != origin["path"] and not is_named:
        remedy = f"if that has moved, add --scope {scope}; otherwise name a new scope with --scope"
        raise invalid(f"the scope {scope} was imported from {before['path']}", remedy)
