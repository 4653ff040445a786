"""A working tree, and which of its uncommitted files are a task's work.

A file is the task's work only once it has been claimed, and only for as long as it stays as it was claimed. Whatever
else is uncommitted is the user's, so the run never commits it and never takes it out of the tree.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from kyro.autopilot.journal import SideFile
from kyro.autopilot.repository import listing as files_in
from kyro.autopilot.repository import saved_work
from kyro.autopilot.repository.commands import head
from kyro.autopilot.run import Halt, Run
from kyro.domain.digests import digest
from kyro.domain.evidence.ownership import among
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.proof import edits
from kyro.proof.edits import Edit, Edits

# A bare `git stash` would leave new files behind, and take Kyro's uncommitted state along.
PUT_AWAY = f"commit them, add them to .gitignore, or: git stash -u -- . ':!{STATE_FOLDER}'"
UNFINISHED = "Unfinished work on"


class Owner(NamedTuple):
    """The task that works in a tree. `name` tells it from every other task, and `declared` is its planned files."""

    name: str
    task_id: str | None
    declared: list[str]


def task_name(scope: str, sprint: int, task_id: str) -> str:
    return f"{scope}/{sprint}-{task_id}"


class TaskTree:
    """The tree where the run started, or a git worktree at `top`."""

    def __init__(self, run: Run, owner: Owner, root: Path, top: Path | None = None) -> None:
        self.run, self.owner, self.root, self.top = run, owner, root, top
        self.base = head(root)
        # The claimed files, and a commit that holds the work even while it is out of the tree.
        self.work: Edits = {}
        self.saved: str | None = None
        # Set while git is putting `saved` into the tree, when `work` is not known yet.
        self.is_merging = False
        self.is_committed = False
        self.side_files: dict[str, SideFile] = {} if top else run.journal.side_files

    @classmethod
    def without_a_task(cls, run: Run) -> "TaskTree":
        return cls(run, Owner(run.scope, None, []), run.root)

    @classmethod
    def from_record(cls, run: Run, record: Json) -> "TaskTree":
        """Kyro 0.1 recorded only the owner and the place."""
        top = record["top"] and Path(record["top"])
        owner = Owner(record["name"], record["task_id"], record["declared"])
        tree = cls(run, owner, Path(record["root"]) if top else run.root, top)
        tree.base, tree.work = record.get("base", tree.base), edits.from_json(record.get("work", {}))
        tree.saved, tree.is_merging = record.get("saved"), record.get("isMerging", False)
        return tree

    def record(self) -> None:
        place = {"scope": self.run.scope, "root": str(self.root), "top": self.top and str(self.top)}
        claim = {"base": self.base, "work": self.work, "saved": self.saved, "isMerging": self.is_merging}
        if self.owner.task_id:
            self.run.journal.trees[str(self.root)] = self.owner._asdict() | place | claim
        self.run.journal.save()

    def claim(self, work: Mapping[str, Edit]) -> None:
        """Make these edits, which the tree holds now, the whole of the task's work."""
        self.saved = saved_work.save(self.root, work, f"{UNFINISHED} {self.owner.name}")
        self.work, self.is_merging = dict(work), False
        self.record()

    def mark_committed(self) -> None:
        self.work, self.saved, self.is_committed = {}, None, True

    @property
    def identity(self) -> str:
        """A digest that is the same for the same files, in any tree."""
        return digest(sorted([path, edit.after] for path, edit in self.work.items()))[:16]

    def changes(self) -> Edits:
        """Return the tree's uncommitted edits, without the untracked files that the run leaves alone."""
        journal = self.run.journal
        is_left_alone = among([*journal.byproducts, *journal.unignored])
        found = files_in.changes(self.root).items()
        return {path: edit for path, edit in found if edit.before or path in self.work or not is_left_alone(path)}

    def unclaimed(self, now: Edits) -> list[str]:
        """List the paths at which `now` differs from the task's work."""
        return sorted(path for path in now.keys() | self.work.keys() if not self.is_as_claimed(path, now))

    def is_as_claimed(self, path: str, now: Edits) -> bool:
        return path in now and path in self.work and now[path].after == self.work[path].after

    def require_as_claimed(self) -> None:
        self.require_same_head()
        if edited := self.unclaimed(self.changes()):
            raise edited_meanwhile(edited)

    def require_same_head(self) -> None:
        if head(self.root) != self.base:
            raise Halt("error", f"HEAD moved from {self.base[:12]} during the run", "run the same command again")

    @contextmanager
    def leaving_new_files(self) -> Iterator[Edits]:
        """Leave alone the undeclared files that appear meanwhile. Yield a dict that afterwards has the other edits."""
        self.require_as_claimed()
        now: Edits = {}
        try:
            yield now
        finally:
            now |= self.changes()
            is_declared = among(self.owner.declared)
            for path in [path for path in now if not (now[path].before or path in self.work or is_declared(path))]:
                self.run.journal.byproducts.add(path)
                del now[path]
            self.run.journal.save()

    @contextmanager
    def leaving_ignored_files(self, paths: Iterable[str]) -> Iterator[None]:
        """While these paths are replaced, keep a changed .gitignore from turning ignored files into changes."""
        if not any(Path(path).name == ".gitignore" for path in paths):
            yield
            return
        shown = files_in.changes(self.root)
        ignored = [path for path in files_in.uncommitted_files(self.root) if path not in shown]
        try:
            yield
        finally:
            self.leave_unignored(ignored, files_in.changes(self.root))

    def leave_unignored(self, ignored: Iterable[str], shown: Iterable[str]) -> None:
        places = {place.as_posix() for path in map(Path, shown) for place in (path, *path.parents)}
        if found := sorted(places.intersection(ignored) - self.run.journal.unignored):
            self.run.journal.unignored.update(found)
            self.run.journal.save()
            if not self.top:
                self.run.warn(f"git no longer ignores {listing(found)}; the run leaves that alone")


def edited_meanwhile(files: list[str]) -> Halt:
    return Halt("error", f"files were edited during the run: {listing(files)}", PUT_AWAY)
