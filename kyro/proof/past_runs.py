"""The last run of each test suite in this clone, and the files that it ran on."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import cast

from kyro.domain.digests import sha256
from kyro.domain.evidence.checks import Command
from kyro.domain.evidence.file_kinds import is_source
from kyro.domain.model import Json, Run
from kyro.proof import edits, flaky, git, reports, snapshot
from kyro.proof.baseline import DAMAGE
from kyro.proof.runners.runner import Report
from kyro.proof.snapshot import Snapshot
from kyro.store import cache
from kyro.store.workspace import Workspace, read_quietly


class PastRuns:
    """Remembers test runs, to reuse them and to spot flaky tests. Make one before the checks start. It needs git."""

    def __init__(self, workspace: Workspace, now: Snapshot, *, reuse: bool = False) -> None:
        self._workspace, self._root, self._now, self._reuse = workspace, workspace.root, now, reuse

    def reusable(self, command: Command) -> Run | None:
        """Return the command's last run, if it is a suite that passed on the same files with the same reports."""
        last = self._last(command) if self._reuse else {}
        is_alike = last.get("settings") == self._settings(command)
        return cast(Run | None, last.get("run")) if is_alike else None

    def note(self, command: Command, report: Report | None, passed: Run | None) -> None:
        """Save a run's results, and mark as flaky any test that had the opposite outcome on the same files."""
        if not (self._in_git and (report or self._file(command).exists())):
            return
        results = report.results if report else {}
        # A missing module is mended by installing it, which changes no file.
        outcomes = {name: one.outcome for name, one in results.items() if not one.lacks_a_name}
        last, after = self._last(command).get("outcomes", {}), snapshot.take(self._root)
        changed = edits.effective(snapshot.between(self._root, self._now, after))
        record: Json = {}
        if report and not any(map(is_source, changed)) and not git.tracked(self._root, changed):
            turned = [name for name, outcome in outcomes.items() if {outcome, last.get(name)} == {"passed", "failed"}]
            flaky.remember(self._workspace, [*turned, *(name for name, one in results.items() if one.is_flaky)])
            run = passed if report.is_complete else None
            record = {"files": after, "outcomes": outcomes, "run": run, "settings": self._settings(command)}
        cache.keep(self._workspace, self._file(command), json.dumps(record).encode())

    @cached_property
    def _in_git(self) -> bool:
        return git.is_repository(self._root)

    def _last(self, command: Command) -> Json:
        with suppress(*DAMAGE):
            record = dict(json.loads(read_quietly(self._file(command))))
            then = snapshot.from_json(record["files"])
            is_known = self._in_git and (then.commit is None or git.commit_id(self._root, then.commit))
            if is_known and not edits.effective(snapshot.between(self._root, then, self._now)):
                return record
        return {}

    def _settings(self, command: Command) -> list[Sequence[str]]:
        written = sorted(reports.versions(self._root, command.reports).values())
        return [list(command.reports), written, list(command.tolerated)]

    def _file(self, command: Command) -> Path:
        return cache.folder(self._workspace) / "runs" / f"{sha256(command.run.encode(errors='replace'))[:32]}.json"
