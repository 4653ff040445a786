"""The diff of the work that a task's evidence covers, in a form that is safe to show to a person.

Evidence is committed, so anyone can have written its paths. Each is checked before it is read.
"""

import os
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from kyro.domain.evidence.ownership import latest_holders, recorded_files
from kyro.domain.model import Sprint, State, Task
from kyro.domain.sprint.tasks import sprint_tasks
from kyro.log import mask
from kyro.proof import baseline, edits, git, history
from kyro.proof.contents import Contents, filtered
from kyro.proof.edits import Edit, Version
from kyro.proof.fingerprint import fingerprint
from kyro.store.workspace import Workspace

MOST_FILES, MOST_BYTES, MOST_LINES = 50, 256 * 1024, 1000
CONTEXT_LINES = 3
LOST = "This clone does not have the version that was recorded."
SAME_LINES = "No line changed. The file is empty, or only its mode or its line endings differ."
TOO_LARGE = f"It is larger than {MOST_BYTES >> 10} KB."


class Line(NamedTuple):
    """A row of a diff. `kind` is same, removed, added or gap, and `old` and `new` are line numbers."""

    kind: str
    old: int | None = None
    new: int | None = None
    text: str = ""


class FileDiff(NamedTuple):
    """One file's rows. `note` says why there are none, or what else the reader must know of them."""

    path: str
    lines: tuple[Line, ...] = ()
    note: str = ""


class NotShown(Exception):
    """The reason why a file's text is not shown."""


def task_diff(workspace: Workspace, state: State, sprint: Sprint, task: Task) -> list[FileDiff]:
    """Return the diff of each of the task's first `MOST_FILES` files."""
    paths = task["evidence"]["files_changed"][:MOST_FILES] if task["evidence"] else []
    if paths and not git.is_repository(workspace.root):
        return [FileDiff(path, note="Outside git, Kyro keeps no earlier text.") for path in paths]
    versions, withheld = Versions(workspace, state, sprint, task), _withheld(workspace.root, paths)
    return [FileDiff(path, note=withheld[path]) if path in withheld else _file_diff(versions, path) for path in paths]


def _withheld(root: Path, paths: list[str]) -> dict[str, str]:
    """Return the reason for each path whose text must not be shown."""
    reasons = {
        path: "It is a link, or is not among the workspace's files." for path in paths if not _is_own(root, path)
    }
    inside = [path for path in paths if path not in reasons]
    for repository, names in git.by_holder(root, inside).items():
        folder = repository.relative_to(root)
        reasons |= {
            (folder / name).as_posix(): "git stores it through a filter." for name in filtered(repository, names)
        }
        reasons |= {(folder / name).as_posix(): "git ignores it." for name in git.ignored(repository, names)}
    return reasons | dict.fromkeys(git.ignored(root, inside), "git ignores it.")


def _is_own(root: Path, path: str) -> bool:
    if "\0" in path or ".git" in path.lower().split("/"):
        return False
    real = Path(os.path.realpath(root / path))
    return root in real.parents and real.relative_to(root).as_posix() == path


class Versions:
    """Finds a file's content before a task and as its evidence recorded it.

    The clone that recorded the evidence knows both while the sprint is open. Elsewhere they come from commits.
    """

    def __init__(self, workspace: Workspace, state: State, sprint: Sprint, task: Task) -> None:
        self._workspace, self._root, self._contents = workspace, workspace.root, Contents(workspace)
        self._state, self._sprint, self._task = state, sprint, task
        self._start = sprint["git"]["startCommit"] if "git" in sprint else None

    def after(self, path: str) -> bytes:
        recorded, file = recorded_files(self._task), self._root / path
        if path not in recorded:
            raise NotShown("The evidence does not say which version it covers.")
        if recorded[path] is None:
            return b""
        if fingerprint(self._root, [path])[path] == recorded[path]:
            if file.stat().st_size > MOST_BYTES:
                raise NotShown(TOO_LARGE)
            return file.read_bytes()
        return self._read(path, self._with_digest(path, recorded[path]))

    def is_deleted(self, path: str) -> bool:
        return recorded_files(self._task)[path] is None

    def before(self, path: str) -> tuple[bytes, str]:
        """Return the content before the task, and a note if the diff may hold other work too."""
        if path in self._own_edits:
            return self._read(path, self._own_edits[path].before), ""
        if path in self._earlier_holders:
            holder = self._earlier_holders[path]
            try:
                return self._read(path, self._with_digest(path, recorded_files(holder)[path])), ""
            except NotShown:
                return self._at_the_start(path), f"This includes the changes of {holder['id']}."
        return self._at_the_start(path), ""

    @cached_property
    def _own_edits(self) -> dict[str, Edit]:
        is_open = self._sprint is self._state["activeSprint"]
        stored = baseline.load(self._workspace, self._state) if is_open else None
        return stored.tasks.get(self._task["id"], {}) if stored else {}

    @cached_property
    def _earlier_holders(self) -> dict[str, Task]:
        return latest_holders(task for task in sprint_tasks(self._sprint) if _when(task) < _when(self._task))

    def _at_the_start(self, path: str) -> bytes:
        if "git" not in self._sprint or (self._start and not git.commit_id(self._root, self._start)):
            raise NotShown("This clone does not have the commit that the sprint began on.")
        if git.holder(self._root, path)[0] != self._root:
            raise NotShown("It is in a submodule, and this clone has no record of its earlier text.")
        rows = git.names(self._root, "ls-tree", "-z", self._start, "--", path) if self._start else []
        mode, kind, blob = rows[0].split()[:3] if rows else ("", "", "")
        return self._read(path, Version(mode, blob) if kind == "blob" else None)

    def _with_digest(self, path: str, digest: str | None) -> Version | None:
        if digest is None:
            return None
        for version in self._candidates(path):
            if self._contents.fingerprint([(path, version)]).get(path) == digest:
                return version
        raise NotShown(LOST)

    def _candidates(self, path: str) -> Iterator[Version]:
        if path in self._own_edits and (own := self._own_edits[path].after):
            yield own
        start = self._start and git.commit_id(self._root, self._start)
        yield from reversed(history.committed_versions(self._root, start, path))

    def _read(self, path: str, version: Version | None) -> bytes:
        if version is None:
            return b""
        if version.mode in (edits.LINK, edits.SUBMODULE):
            raise NotShown("It was a link or a submodule.")
        content = self._contents.read(path, version, MOST_BYTES)
        if content is None:
            raise NotShown(f"This clone does not have that version, or it is larger than {MOST_BYTES >> 10} KB.")
        return content


def _when(task: Task) -> str:
    return task["evidence"]["recordedAt"] if task["evidence"] else ""


def _file_diff(versions: Versions, path: str) -> FileDiff:
    try:
        after, (before, note) = versions.after(path), versions.before(path)
        lines = tuple(islice(_rows(before, after), MOST_LINES + 1))
    except NotShown as reason:
        return FileDiff(path, note=str(reason))
    if versions.is_deleted(path):
        note = f"The file was deleted. {note}".strip()
    if len(lines) > MOST_LINES:
        return FileDiff(path, lines[:MOST_LINES], f"{note} These are its first {MOST_LINES} lines.".strip())
    return FileDiff(path, lines, note or ("" if lines else SAME_LINES))


def _rows(before: bytes, after: bytes) -> Iterator[Line]:
    (old, old_shown), (new, new_shown) = _lines(before), _lines(after)
    for number, hunk in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT_LINES)):
        if number:
            yield Line("gap")
        for kind, old_from, old_to, new_from, new_to in hunk:
            if kind == "equal":
                shift = new_from - old_from
                yield from (Line("same", n + 1, n + shift + 1, old_shown[n]) for n in range(old_from, old_to))
            else:
                yield from (Line("removed", n + 1, None, old_shown[n]) for n in range(old_from, old_to))
                yield from (Line("added", None, n + 1, new_shown[n]) for n in range(new_from, new_to))


def _lines(content: bytes) -> tuple[list[str], list[str]]:
    """Return the lines as they are, to compare, and with their secrets masked, to show."""
    if b"\0" in content:
        raise NotShown("It is not text.")
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").removesuffix("\n")
    plain, shown = (text.split("\n"), mask(text).split("\n")) if content else ([], [])
    if len(plain) != len(shown):
        raise NotShown("It holds a private key, or another secret of several lines.")
    return plain, shown
