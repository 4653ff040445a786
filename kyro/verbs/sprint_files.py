"""Which of the user's files the sprint has changed, and which of them a piece of evidence covers."""

import json
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from kyro.domain.errors import invalid
from kyro.domain.model import Fingerprint, GitStart, Sprint, State, Task
from kyro.domain.tasks import active_sprint, all_tasks
from kyro.domain.work import is_among
from kyro.store import jsonfile
from kyro.store.transaction import Transaction
from kyro.store.workspace import Workspace, read_quietly
from kyro.verbs.known_changes import ChangesSince
from kyro.verbs.session import Session
from kyro.worktree import git
from kyro.worktree.fingerprint import changed_work, counts, fingerprint

Start = tuple[GitStart, Fingerprint]


def observe_start(workspace: Workspace) -> Start | None:
    """Where git stands as a sprint begins, and what is already uncommitted and so is not the sprint's work."""
    root = workspace.root
    if not git.is_repository(root):
        return None
    commit = git.commit_id(root)
    return {"branch": git.branch(root), "startCommit": commit}, changed_since(root, commit)


def remember_start(documents: Transaction, state: State, start: Start | None) -> None:
    if start:
        sprint = active_sprint(state)
        sprint["git"], uncommitted = start
        baseline = {"sprint": _identity(sprint), "files": uncommitted}
        documents.put_file(_baseline_file(documents.workspace, state), jsonfile.encode(baseline))


def base_commit(workspace: Workspace, state: State) -> str | None:
    """What the sprint's changes are measured from. None before a repository's first commit, and outside git."""
    sprint = active_sprint(state)
    # An older writer recorded no start, and a shallow clone may lack the commit: then only HEAD is known.
    start = sprint["git"]["startCommit"] if "git" in sprint else "HEAD"
    return start and (git.commit_id(workspace.root, start) or git.commit_id(workspace.root))


def sprint_changes(
    workspace: Workspace, state: State, planned: Sequence[str] = (), known: ChangesSince | None = None
) -> Fingerprint:
    """What git shows changed during the sprint. `planned` files count even if their change came just before it.

    With `known`, any other file is read only if it looks different from the last time.
    """
    root, commit = workspace.root, base_commit(workspace, state)
    if known:
        changes = known(commit)
        changes |= fingerprint(root, changes.keys() & planned)
    else:
        changes = changed_since(root, commit)
    for path, content in _baseline(workspace, state).items():
        if changes.get(path, "") == content and not is_among(path, planned):
            del changes[path]
    return changes


def evidence_files(workspace: Workspace, tasks: Iterable[Task]) -> Fingerprint:
    """The present content of every file in these tasks' evidence."""
    paths = (path for task in tasks if task["evidence"] for path in task["evidence"].get("fingerprint", {}))
    return fingerprint(workspace.root, paths)


def changed_since(root: Path, commit: str | None) -> Fingerprint:
    return fingerprint(root, changed_work(root, commit))


def _identity(sprint: Sprint) -> list[object]:
    return [sprint["n"], sprint["slug"], sprint.get("git")]


def _baseline_file(workspace: Workspace, state: State) -> Path:
    return workspace.personal / "baselines" / f"{state['scope']}.json"


def _baseline(workspace: Workspace, state: State) -> Fingerprint:
    """Only the clone that planned the sprint has one."""
    try:
        baseline = json.loads(read_quietly(_baseline_file(workspace, state)))
        return dict(baseline["files"]) if baseline["sprint"] == _identity(active_sprint(state)) else {}
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}


def named_files(session: Session, state: State | None, names: Sequence[str]) -> list[str]:
    """The files that `--file` names, relative to the workspace, with folders opened."""
    return [path for name in names for path in _named(session, state, name) if counts(path)]


def paths_meant(session: Session, name: str) -> list[str]:
    """A typed path as seen from here, then from the workspace's root, where those are inside the workspace."""
    root = session.workspace.root
    places = [Path(os.path.normpath(base / name.replace("\\", "/"))) for base in (session.cwd, root)]
    places = [Path(os.path.realpath(place.parent), place.name) for place in places]
    return [place.relative_to(root).as_posix() for place in places if place.is_relative_to(root)]


def _named(session: Session, state: State | None, name: str) -> list[str]:
    root, paths = session.workspace.root, paths_meant(session, name)
    if not paths:
        raise invalid(f"--file {name} is outside the workspace", "name only files of this project")
    for path in paths:
        if (root / path).is_dir():
            walked = (file.relative_to(root).as_posix() for file in (root / path).rglob("*"))
            return git.files_under(root, path) if git.is_repository(root) else list(walked)
        if os.path.lexists(root / path):
            return [path]
    for path in paths:
        if git.has_known(root, path) or (state and _in_evidence(state, path)):
            return [path]
    raise invalid(f"--file {name} does not exist, and is not a deletion", "correct the path, or leave out --file")


def _in_evidence(state: State, path: str) -> bool:
    return any(path in task["evidence"].get("fingerprint", {}) for task in all_tasks(state) if task["evidence"])
