"""Check that the sprints which were closed at an earlier commit have not been changed since."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Evidence, LedgerEntry, State, Task
from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.versions.archive_content import same_content
from kyro.proof import git
from kyro.store import archive
from kyro.store.load import parse_state
from kyro.store.workspace import Workspace, read_quietly


class ClosedHistory:
    def __init__(self, workspace: Workspace, revision: str) -> None:
        commit = git.commit_id(workspace.root, revision)
        if commit is None:
            remedy = "name a commit, branch or tag of this repository; in a shallow clone, fetch it first"
            raise invalid(f"--base {revision} is not a commit that git knows here", remedy)
        self.workspace, self.commit = workspace, commit
        self.files = set(git.names(workspace.root, "ls-tree", "-rz", "--name-only", commit, "--", STATE_FOLDER))
        self.may_differ = self.files.intersection(git.differing_from(workspace.root, commit))
        self.ledgers: dict[str, list[LedgerEntry]] = {}
        self.unreadable: list[str] = []
        self._evidence: dict[str, list[Evidence | None]] = {}
        for name in sorted(self.files):
            scope = PurePosixPath(name).parent.name
            if name == workspace.relative(workspace.sprint_file(scope)):
                self._read(scope, name)

    def _committed(self, name: str) -> bytes | None:
        return git.attempt(self.workspace.root, "cat-file", "blob", f"{self.commit}:./{name}")

    def _read(self, scope: str, name: str) -> None:
        try:
            state = parse_state(self._committed(name) or b"", name)
            self.ledgers[scope] = state["ledger"]
            self._evidence[scope] = [task["evidence"] for task in all_tasks(state)]
        except KyroError:
            # The change under test may be the one that mends it.
            self.unreadable.append(scope)

    def lacks(self, scope: str, task: Task) -> bool:
        """Return whether the task's evidence is newer than the commit."""
        return task["evidence"] not in self._evidence.get(scope, [])

    def closed_since(self, state: State) -> list[LedgerEntry]:
        return [entry for entry in state["ledger"] if entry not in self.ledgers.get(state["scope"], [])]

    def diagnose(self, states: dict[str, State], only: str | None) -> Iterator[Diagnosis]:
        for scope in sorted([*self.ledgers, *self.unreadable]):
            if only not in (None, scope):
                continue
            name, at = f"{scope} history", self.commit[:12]
            if faults := list(self._faults(scope, states.get(scope))):
                folder = self.workspace.relative(self.workspace.scope_folder(scope))
                remedy = f"merge {at} if this branch is behind it; else undo the change: git diff {at} -- {folder}"
                yield Diagnosis("FAIL", name, f"since {at}: {'; '.join(faults)}", remedy)
            elif scope in self.unreadable:
                yield Diagnosis("WARN", name, f"sprint.json is damaged at {at}, so every closed sprint runs again")
            elif self.ledgers[scope]:
                yield Diagnosis("PASS", name, f"what was closed at {at} is unchanged")

    def _faults(self, scope: str, state: State | None) -> Iterator[str]:
        ledger = state["ledger"] if state else []
        kept: list[str] = []
        for entry in self.ledgers.get(scope, []):
            if entry not in ledger:
                fate = "was changed" if any(now["n"] == entry["n"] for now in ledger) else "is gone"
                yield f"closed sprint {entry['n']} {fate}"
            kept += map(self.workspace.relative, archive.named_files(self.workspace, scope, entry))
        if scope in self.unreadable:
            folder = self.workspace.relative(self.workspace.scope_folder(scope))
            kept = [name for name in self.files if name.startswith(f"{folder}/archive/")]
        for name in sorted(self.may_differ.intersection(kept)):
            before = self._committed(name)
            if before is None or not same_content(name, before, read_quietly(self.workspace.root / name)):
                yield f"{PurePosixPath(name).name} was changed or removed"
