"""Keep the record of what a run is doing now, which `kyro status`, the board and the terminal show."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kyro.app.session import now
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.sprint import cost
from kyro.store import live_run
from kyro.store.workspace import Workspace


class Progress:
    def __init__(self, workspace: Workspace, scope: str) -> None:
        self._workspace, self._scope, self._started = workspace, scope, now()
        self._lock = threading.Lock()
        self._steps: list[Json] = []
        # The trace's event for each worker that has ended.
        self.worker_runs: list[Json] = []

    def as_json(self) -> Json:
        spent = cost.total(list(self.worker_runs))
        return {"scope": self._scope, "startedAt": self._started, "steps": list(self._steps), "cost": spent}

    @contextmanager
    def doing(self, task_id: str | None, what: str) -> Iterator[None]:
        step = {"taskId": task_id, "doing": what, "since": now()}
        self._steps.append(step)
        self.publish()
        try:
            yield
        finally:
            self._steps.remove(step)
            self.publish()

    def publish(self) -> None:
        with self._lock, suppress(OSError, KyroError):
            live_run.write(self._workspace, self.as_json())
