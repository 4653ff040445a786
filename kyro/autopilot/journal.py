"""What a run must remember if it is killed. It is personal, and holds nothing that the route depends on."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.sprint.rounds import Story
from kyro.store.state_backup import run_folder
from kyro.store.workspace import Workspace, read_quietly
from kyro.store.writing import put_in_place

WORKTREE_PREFIX = "kyro-task-"


class Parked(NamedTuple):
    branch: str
    commit: str


class Journal:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._file = run_folder(workspace) / "journal.json"
        self._lock = threading.Lock()
        stored: Json = {}
        # Without it a run loses only its count of rounds, and treats leftovers as the user's.
        with suppress(ValueError, TypeError):
            stored = dict(json.loads(read_quietly(self._file)))
        self.last_alive = self._file.stat().st_mtime if stored else 0.0
        self.head: str | None = stored.get("head")
        # The requirements document whose scope is being drafted, and that scope.
        self.origin: Json | None = stored.get("origin")
        # Where uncommitted work is: for each tree's path, its scope, its task, and the worktree's top if it is one.
        self.trees: dict[str, Json] = {
            root: record for root, record in stored.get("trees", {}).items() if _is_own_tree(record)
        }
        self.worktrees: set[str] = set(filter(_is_worktree, stored.get("worktrees", [])))
        # The scope and sprint whose close is under way, until it is committed.
        self.closing: Json | None = stored.get("closing")
        self.stories: dict[str, Story] = stored.get("stories", {})
        self.parked = {task: Parked(*place) for task, place in stored.get("parked", {}).items()}
        # Branches whose work is also somewhere else.
        self.spare = [Parked(*place) for place in stored.get("spare", [])]
        # Untracked files that checks write. They are nobody's work.
        self.byproducts: set[str] = set(stored.get("byproducts", []))

    def save(self) -> None:
        with self._lock:
            stored: Json = {"head": self.head, "origin": self.origin, "byproducts": sorted(self.byproducts)}
            stored |= {"trees": self.trees, "stories": self.stories, "parked": self.parked}
            stored |= {"worktrees": sorted(self.worktrees), "closing": self.closing, "spare": self.spare}
            staged = self._workspace.prepare(self._file.with_suffix(".new"))
            staged.write_text(json.dumps(stored), encoding="utf-8")
            put_in_place(staged, self._file)

    def beat(self) -> None:
        """A file that is newer than the last beat was changed by the user, not by a worker."""
        with suppress(FileNotFoundError, KyroError), self._lock:
            self._workspace.destination(self._file).touch()


def _is_worktree(top: str) -> bool:
    """Clearing up empties these folders, so a journal that came with a clone must not name just any."""
    return Path(top).name.startswith(WORKTREE_PREFIX)


def _is_own_tree(record: Json) -> bool:
    top = record["top"]
    return top is None or (_is_worktree(top) and Path(record["root"]).resolve().is_relative_to(top))
