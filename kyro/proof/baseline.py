"""Store snapshots of a sprint's files in this clone, so that each task's edits can be told from the others'."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from kyro.domain.model import Fingerprint, Sprint, State
from kyro.domain.sprint.tasks import active_sprint
from kyro.proof import edits, git
from kyro.proof.contents import Contents
from kyro.proof.edits import Edits, Version
from kyro.proof.snapshot import Snapshot, from_json, of_commit
from kyro.store.transaction import Transaction
from kyro.store.workspace import Workspace, read_quietly

DAMAGE = (ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Moment(NamedTuple):
    """A snapshot of the working files, with the entry that was newest in git's reflog at that time."""

    snapshot: Snapshot
    reflog: str | None = None


class Baseline(NamedTuple):
    """The snapshots and edits that a sprint's changes are measured from.

    `start` is the sprint's first commit with the uncommitted work of earlier sprints, and `earlier` is whatever else
    was uncommitted then. `covered` is the files with every task's evidence so far and no other edit. `tasks` has each
    task's own edits.
    """

    start: Moment
    earlier: Edits
    covered: Moment
    tasks: dict[str, Edits]


def begin(workspace: Workspace, now: Moment) -> Baseline:
    """Make a new sprint's baseline. Uncommitted work that earlier evidence covers never counts as the new sprint's."""
    uncommitted = now.snapshot.edits
    proved = {
        path: edit
        for _, other in _stored(workspace).values()
        for path, edit in other.covered.snapshot.edits.items()
        if path in uncommitted and edit.before == uncommitted[path].before and _has_task(other, path)
    }
    start = now._replace(snapshot=now.snapshot._replace(edits=proved))
    return Baseline(start, edits.effective(edits.combine(edits.reverse(proved), uncommitted)), start, {})


def _has_task(baseline: Baseline, path: str) -> bool:
    return path in baseline.start.snapshot.edits or any(path in own for own in baseline.tasks.values())


def from_commit(commit: str | None) -> Baseline:
    start = Moment(of_commit(commit))
    return Baseline(start, {}, start, {})


def load(workspace: Workspace, state: State) -> Baseline | None:
    """Load the active sprint's baseline. Return None if this clone has none, or git no longer has its commits."""
    identity, baseline = _read(_file(workspace, state["scope"])) or (None, None)
    if baseline is None or identity != _identity(active_sprint(state)):
        return None
    commits = {baseline.start.snapshot.commit, baseline.covered.snapshot.commit}
    return baseline if all(git.commit_id(workspace.root, commit) for commit in commits if commit) else None


def save(documents: Transaction, state: State, baseline: Baseline, contents: Contents, now: Snapshot) -> None:
    """Save the baseline and the file contents that it needs, and delete contents that no baseline needs any more."""
    workspace, file = documents.workspace, _file(documents.workspace, state["scope"])
    documents.put_file(file, json.dumps({"sprint": _identity(active_sprint(state)), "baseline": baseline}).encode())
    if not documents.dry_run:
        # The baseline that this one replaces counts too, since the transaction may yet be refused.
        needed = {blob for _, other in _stored(workspace).values() for blob in _blobs(other)} | _blobs(baseline)
        working = [(path, after) for path, (_, after) in now.edits.items() if after and after.blob in needed]
        contents.keep(working, needed)


def retire(documents: Transaction, state: State, now: Snapshot) -> None:
    """Shrink a closing sprint's baseline to the edits that a later or open sprint could mistake for its own."""
    workspace, file = documents.workspace, _file(documents.workspace, state["scope"])
    if not (found := load(workspace, state)) or documents.dry_run:
        return
    others = {path: stored for path, stored in _stored(workspace).items() if path != file}
    covered = found.covered.snapshot
    left = {path: edit for path, edit in covered.edits.items() if path in now.edits and _has_task(found, path)}
    end = Moment(covered._replace(edits=left))
    rest = Baseline(end, {}, end, found.tasks if any(sprint for sprint, _ in others.values()) else {})
    documents.put_file(file, json.dumps({"sprint": None, "baseline": rest}).encode() if left or rest.tasks else None)
    Contents(workspace).keep([], _blobs(rest).union(*(_blobs(other) for _, other in others.values())))


def forget_closed(documents: Transaction, scope: str) -> None:
    """Delete other scopes' baselines if all their sprints are closed, since the new baseline has their work."""
    others = {path: found for path, found in _stored(documents.workspace).items() if path.stem != scope}
    if not any(sprint for sprint, _ in others.values()):
        for path in others:
            documents.put_file(path, None)


def recorded_in_other_scopes(workspace: Workspace, scope: str) -> set[tuple[str, Version | None]]:
    others = (found for path, (_, found) in _stored(workspace).items() if path.stem != scope)
    return {(path, edit.after) for found in others for own in found.tasks.values() for path, edit in own.items()}


def earlier_digests(workspace: Workspace, state: State) -> Fingerprint:
    """Return the digests of the files that were uncommitted when Kyro 0.1 planned the sprint, if it did."""
    with suppress(*DAMAGE):
        stored = json.loads(read_quietly(workspace.personal / "baselines" / f"{state['scope']}.json"))
        if stored["sprint"] == _identity(active_sprint(state)):
            return dict(stored["files"])
    return {}


def _identity(sprint: Sprint) -> list[object]:
    return [sprint["n"], sprint["slug"], sprint.get("git")]


def _file(workspace: Workspace, scope: str) -> Path:
    return workspace.personal / "snapshots" / f"{scope}.json"


def _blobs(baseline: Baseline) -> set[str]:
    groups = (
        baseline.start.snapshot.edits,
        baseline.earlier,
        baseline.covered.snapshot.edits,
        *baseline.tasks.values(),
    )
    return {side.blob for group in groups for edit in group.values() for side in edit if side}


def _stored(workspace: Workspace) -> dict[Path, tuple[object, Baseline]]:
    files = sorted(workspace.personal.glob("snapshots/*.json"), key=lambda file: file.lstat().st_mtime_ns)
    return {file: found for file in files if (found := _read(file))}


def _read(file: Path) -> tuple[object, Baseline] | None:
    """Read a baseline file as its sprint's identity and the baseline. A damaged file gives None, like a missing one."""
    with suppress(*DAMAGE):
        stored = json.loads(read_quietly(file))
        start, earlier, covered, tasks = stored["baseline"]
        own = {task_id: edits.from_json(rows) for task_id, rows in tasks.items()}
        return stored["sprint"], Baseline(_moment(*start), edits.from_json(earlier), _moment(*covered), own)
    return None


def _moment(snapshot: Any, reflog: str | None) -> Moment:
    return Moment(from_json(snapshot), reflog)
