"""The one way that state changes: lock, load, change, derive, validate, write, sync, rename."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, cast

from kyro.domain.errors import KyroError, refuse_problems
from kyro.domain.model import Json, Project, State
from kyro.domain.sprint.routing import store_derived
from kyro.store import atomic_write, cache, jsonfile, load, schemas
from kyro.store.locks import held_lock
from kyro.store.stamps import put_stamp
from kyro.store.undo import Replacement
from kyro.store.workspace import Workspace, read_if_any


class Draft(NamedTuple):
    """A file that is about to be written, with its old and new content. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None


class Transaction:
    """Documents are loaded through it, changed in memory, and written together by `commit`."""

    def __init__(self, workspace: Workspace, *, dry_run: bool) -> None:
        self.workspace = workspace
        self.dry_run = dry_run
        self._readings: dict[str, load.Reading] = {}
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

    def reading(self, scope: str) -> load.Reading:
        if scope not in self._readings:
            self._readings[scope] = load.read_scope(self.workspace, scope)
        return self._readings[scope]

    def state(self, scope: str) -> State:
        if scope not in self._states:
            self._states[scope] = self.reading(scope).state
        return self._states[scope]

    def put_state(self, state: State) -> None:
        self._states[state["scope"]] = state

    def put_file(self, path: Path, content: bytes | None) -> None:
        """Set a file's content, to be written by `commit`. None removes the file."""
        self._files[path] = content

    def commit(self, today: str, check: Callable[[list[Draft]], None] | None = None) -> bool:
        """Write what changed, and say whether anything did. `check` sees it first, and may refuse.

        Plain files are written first and sprint.json after them, so it never names a file that is not there.
        """
        self.replaced = [document for document in self._documents(today) if document.before != document.after]
        files = (Draft(path, read_if_any(path), data) for path, data in self._files.items())
        drafts = [file for file in files if file.before != file.after]
        drafts += [Draft(document.path, document.before, document.after) for document in self.replaced]
        if check and drafts:
            check(drafts)
        writes = {draft.path: draft.after for draft in drafts}
        commit_point = list(writes).index(self.replaced[0].path) if self.replaced else 0
        if not self.dry_run:
            atomic_write.write_all(self.workspace, writes, commit_point)
            self.written = list(writes)
            with suppress(OSError, KyroError):  # Without its stamp, a file is only validated again.
                if writes:
                    cache.make(self.workspace)
                for path, _, data, document in self.replaced:
                    put_stamp(self.workspace, path, data, document)
        self._readings.clear()
        return bool(writes)

    def _documents(self, today: str) -> Iterator[Replacement]:
        yield from self._if_changed("project", "project.json")
        for scope, state in self._states.items():
            store_derived(state, today)
            path, data = self.workspace.sprint_file(scope), jsonfile.encode(state)
            _require_valid("sprint", state, data)
            before = self._readings[scope].data if scope in self._readings else read_if_any(path)
            yield Replacement(path, before, data, state)
        yield from self._if_changed("local", "local.json")
        yield from self._if_changed("learnings", load.LEARNINGS_FILE)

    def _if_changed(self, name: str, file: str) -> Iterator[Replacement]:
        settings = self._settings.get(name)
        # People may format these files by hand, so one that was only read is left as it is.
        if settings is not None and (data := jsonfile.encode(settings)) != self._as_loaded[name]:
            _require_valid(name, settings, data)
            yield Replacement(self.workspace.home / file, read_if_any(self.workspace.home / file), data, settings)


@contextmanager
def transaction(workspace: Workspace, *, dry_run: bool) -> Iterator[Transaction]:
    if dry_run:
        yield Transaction(workspace, dry_run=True)
        return
    with held_lock(workspace.prepare(workspace.personal / "writer.lock")):
        atomic_write.finish_interrupted(workspace)
        yield Transaction(workspace, dry_run=False)


def _require_valid(schema: str, document: object, data: bytes) -> None:
    jsonfile.require_within_limits(data, f"with this change, {schema}.json", jsonfile.SHORTEST_ENCODED_VALUE)
    problems = schemas.problems(schema, document)
    refuse_problems(problems, f"this change would leave {schema}.json invalid", "correct the input")
