"""The one way that state changes: lock, load, change, derive, validate, write, sync, rename."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

from kyro.domain.errors import KyroError, refuse_problems
from kyro.domain.model import Json, Project, State
from kyro.domain.routing import store_derived
from kyro.store import jsonfile, landing, load, schemas
from kyro.store.locks import held_lock
from kyro.store.undo import Replacement
from kyro.store.workspace import Workspace, read_if_any


class Transaction:
    """Documents are loaded through it, changed in memory, and written together by `commit`."""

    def __init__(self, workspace: Workspace, *, dry_run: bool) -> None:
        self.workspace = workspace
        self.dry_run = dry_run
        self._files: dict[Path, bytes | None] = {}
        self._settings: dict[str, Json] = {}
        self._states: dict[str, State] = {}
        self._as_loaded: dict[str, bytes] = {}
        self.replaced: list[Replacement] = []
        self.written: list[Path] = []

    def project(self) -> Project:
        return cast(Project, self._loaded("project", load.load_project))

    def local(self) -> Json:
        return self._loaded("local", load.load_local)

    def learnings(self) -> Json:
        return self._loaded("learnings", load.load_learnings)

    def _loaded(self, name: str, read: Callable[[Workspace], object]) -> Json:
        if name not in self._settings:
            self._settings[name] = cast(Json, read(self.workspace))
            self._as_loaded[name] = jsonfile.encode(self._settings[name])
        return self._settings[name]

    def state(self, scope: str) -> State:
        if scope not in self._states:
            self._states[scope] = load.load_state(self.workspace, scope)
        return self._states[scope]

    def put_state(self, state: State) -> None:
        self._states[state["scope"]] = state

    def put_file(self, path: Path, content: bytes | None) -> None:
        """None removes the file."""
        self._files[path] = content

    def commit(self, today: str) -> bool:
        """Write what changed, and say whether anything did.

        Plain files land first and sprint.json after them, so it never names a file that is not there.
        """
        documents = (Replacement(path, read_if_any(path), data) for path, data in self._documents(today))
        self.replaced = [document for document in documents if document.before != document.after]
        writes = {path: data for path, data in self._files.items() if read_if_any(path) != data}
        writes |= {path: data for path, _, data in self.replaced}
        commit_point = list(writes).index(self.replaced[0].path) if self.replaced else 0
        if not self.dry_run:
            landing.land(self.workspace, writes, commit_point)
            self.written = list(writes)
            for path, _, data in self.replaced:
                with suppress(OSError, KyroError):  # Without its stamp, a file is only validated again.
                    self.workspace.prepare(load.stamp_file(self.workspace, path)).write_bytes(load.stamp(data))
        return bool(writes)

    def _documents(self, today: str) -> Iterator[tuple[Path, bytes]]:
        yield from self._if_changed("project", "project.json")
        for scope, state in self._states.items():
            store_derived(state, today)
            yield self.workspace.sprint_file(scope), _validated("sprint", state)
        yield from self._if_changed("local", "local.json")
        yield from self._if_changed("learnings", load.LEARNINGS_FILE)

    def _if_changed(self, name: str, file: str) -> Iterator[tuple[Path, bytes]]:
        settings = self._settings.get(name)
        # People may format these files by hand, so one that was only read is left as it is.
        if settings is not None and jsonfile.encode(settings) != self._as_loaded[name]:
            yield self.workspace.home / file, _validated(name, settings)


@contextmanager
def transaction(workspace: Workspace, *, dry_run: bool) -> Iterator[Transaction]:
    if dry_run:
        yield Transaction(workspace, dry_run=True)
        return
    with held_lock(workspace.prepare(workspace.personal / "writer.lock")):
        landing.finish_interrupted(workspace)
        yield Transaction(workspace, dry_run=False)


def _validated(schema: str, document: object) -> bytes:
    data = jsonfile.encode(document)
    jsonfile.require_within_limits(data, f"with this change, {schema}.json")
    problems = schemas.problems(schema, document)
    refuse_problems(problems, f"this change would leave {schema}.json invalid", "correct the input")
    return data
