"""The files that a piece of work changed, as gates read them."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from kyro.domain.model import State
from kyro.domain.tasks import all_tasks, has_passed
from kyro.domain.text import unique
from kyro.domain.work import uncovered
from kyro.store.workspace import Workspace
from kyro.verbs.scans import MAX_BYTES
from kyro.verbs.sprint_files import base_commit, changed_since, sprint_changes
from kyro.worktree import git

BARE_HUNKS = ("-U0", "--inter-hunk-context=0", "--no-color", "--ignore-cr-at-eol", "--no-ext-diff", "--no-textconv")
NEW_SIDE_OF_HUNK = rb"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@"


class ChangedFiles:
    def __init__(self, workspace: Workspace, state: State, find: Callable[[], Iterable[str]]) -> None:
        self._workspace, self._state, self._find = workspace, state, find

    @cached_property
    def paths(self) -> list[str]:
        return sorted(unique(self._find()))

    @cached_property
    def unreviewed(self) -> list[str]:
        passed = list(filter(has_passed, all_tasks(self._state)))
        return list(uncovered(sprint_changes(self._workspace, self._state), passed))

    @cached_property
    def _base(self) -> str | None:
        return base_commit(self._workspace, self._state)

    def text(self, path: str) -> str:
        file = self._workspace.root / path
        readable = file.is_file() and not file.is_symlink() and file.stat().st_size <= MAX_BYTES
        return _text(file.read_bytes()) if readable else ""

    def earlier_text(self, path: str) -> str:
        content = self._base and git.output(self._workspace.root, "cat-file", "blob", f"{self._base}:./{path}")
        return _text(content) if content else ""

    def changed_lines(self, measured: dict[str, set[int]]) -> dict[str, set[int]]:
        """Those of these lines that the work wrote."""
        return {path: self._written(path, measured[path]) for path in self.paths if path in measured}

    def _written(self, path: str, lines: set[int]) -> set[int]:
        if self._base is None or not self.earlier_text(path):
            return lines
        patch = git.output(self._workspace.root, "diff", *BARE_HUNKS, self._base, "--", path) or b""
        hunks = [(int(start), int(length or 1)) for start, length in re.findall(NEW_SIDE_OF_HUNK, patch)]
        return lines & {number for start, length in hunks for number in range(start, start + length)}


class UncommittedFiles(ChangedFiles):
    """Measured from the last commit, not from the sprint's start."""

    def __init__(self, workspace: Workspace, state: State) -> None:
        super().__init__(workspace, state, lambda: changed_since(workspace.root, self._base))

    @cached_property
    def _base(self) -> str | None:
        return git.commit_id(self._workspace.root)


def _text(content: bytes) -> str:
    return "" if b"\0" in content or len(content) > MAX_BYTES else content.decode("utf-8-sig", errors="replace")
