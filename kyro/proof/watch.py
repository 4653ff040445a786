"""Notice files that change while checks run, since the checks then did not all test the same code."""

from collections.abc import Sequence

from kyro.domain.evidence.ownership import differing, recorded_files
from kyro.domain.model import Task
from kyro.proof import git, snapshot
from kyro.proof.changes import beyond_line_endings, evidence_files
from kyro.proof.contents import Contents
from kyro.store.workspace import Workspace

REWRITTEN = (
    "run the same command again; if a check rewrites them every time, "
    "make it only report, or take them out of git (git rm --cached) and add them to .gitignore"
)


class Watch:
    """Remembers the files as they are before the checks start, to tell later which ones they changed."""

    def __init__(self, workspace: Workspace, tasks: Sequence[Task]) -> None:
        self._workspace, self._tasks = workspace, tasks
        self._recorded = [path for task in tasks for path in recorded_files(task)]
        self._evidence = evidence_files(workspace, tasks)
        self.before = snapshot.take(workspace.root, self._recorded)

    def rewritten(self) -> list[str]:
        """List the changed files that git tracks or evidence holds. Any other file is a check's output."""
        workspace, root = self._workspace, self._workspace.root
        changed = differing(self._evidence, evidence_files(workspace, self._tasks))
        edited = snapshot.between(root, self.before, snapshot.take(root, self._recorded))
        existing = {path: edit for path, edit in edited.items() if edit.before}
        tracked = git.tracked(root, beyond_line_endings(workspace, Contents(workspace), existing))
        return sorted({*changed, *tracked})
