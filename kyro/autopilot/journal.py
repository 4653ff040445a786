"""What a run must remember if it is killed. It is personal, and holds nothing that the route depends on."""

import json
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.sprint.rounds import Story
from kyro.proof.main_tree import WORKTREE_PREFIX
from kyro.store.state_backup import run_folder
from kyro.store.workspace import Workspace, read_quietly
from kyro.store.writing import put_in_place

# Where a worker's end went unmarked, it is taken to be this long after the run's last beat at most.
GRACE_SECONDS = 1.0


class Parked(NamedTuple):
    branch: str
    commit: str


class SideFile(NamedTuple):
    """A file that an implementer wrote and that is not part of its task's commit, as when git ignores it."""

    task: str
    signature: str
    # None for a file that the user had before, whose earlier content is unknown.
    digest: str | None


class Journal:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._file = run_folder(workspace) / "journal.json"
        self.end_mark = run_folder(workspace) / "last-worker-ended"
        self._lock = threading.Lock()
        stored: Json = {}
        # Without it a run loses only its count of rounds, and treats leftovers as the user's.
        with suppress(ValueError, TypeError):
            stored = dict(json.loads(read_quietly(self._file)))
        # No process of the last run wrote after this time. It is kept until that run's leftovers are cleared up.
        self.ended_at: float = stored.get("endedAt") or (self._last_sign_of_life() if stored else 0.0)
        self._is_from_0_1 = "endedAt" not in stored
        self.head: str | None = stored.get("head")
        # The requirements document whose scope is being drafted, and that scope.
        self.origin: Json | None = stored.get("origin")
        # Where uncommitted work is: a `TaskTree`'s record for each tree's path.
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
        # Untracked files that checks or readers wrote. They are nobody's work.
        self.byproducts: set[str] = set(stored.get("byproducts", []))
        # Files that git ignored when the run met them, and shows since a .gitignore changed. They stay the user's.
        self.unignored: set[str] = set(stored.get("unignored", []))
        # Those of the main tree. A worktree's go when it does.
        self.side_files = {path: SideFile(*row) for path, row in stored.get("sideFiles", {}).items()}

    def save(self) -> None:
        with self._lock:
            stored: Json = {"head": self.head, "origin": self.origin, "byproducts": sorted(self.byproducts)}
            stored |= {"trees": self.trees, "stories": self.stories, "parked": self.parked}
            stored |= {"worktrees": sorted(self.worktrees), "closing": self.closing, "spare": self.spare}
            stored |= {"unignored": sorted(self.unignored), "sideFiles": self.side_files, "endedAt": self.ended_at}
            staged = self._workspace.prepare(self._file.with_suffix(".new"))
            staged.write_text(json.dumps(stored), encoding="utf-8")
            put_in_place(staged, self._file)

    def beat(self) -> None:
        with suppress(FileNotFoundError, KyroError), self._lock:
            self._workspace.destination(self._file).touch()

    def _last_sign_of_life(self) -> float:
        beat = self._file.stat().st_mtime
        marked = self.end_mark.stat().st_mtime if self.end_mark.exists() else 0.0
        return marked if marked >= beat else beat + GRACE_SECONDS

    def changed_since_the_end(self, path: Path) -> bool:
        """Return whether the file was touched after the last run. For one that is gone, its folder tells."""
        found = next(place for place in (path, *path.parents) if place.is_symlink() or place.exists()).lstat()
        # A move or a change of mode shows only in st_ctime. Kyro 0.1's leftovers are judged as it would judge them.
        return max(found.st_mtime, 0 if self._is_from_0_1 else found.st_ctime) > self.ended_at


def _is_worktree(top: str) -> bool:
    """Clearing up empties these folders, so a journal that came with a clone must not name just any."""
    return Path(top).name.startswith(WORKTREE_PREFIX)


def _is_own_tree(record: Json) -> bool:
    top = record["top"]
    return top is None or (_is_worktree(top) and Path(record["root"]).resolve().is_relative_to(top))
