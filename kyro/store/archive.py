"""Reading closed sprints, and checking that they are as they were written."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Adr, Json, LedgerEntry, Sprint, State, Task
from kyro.domain.sprint.tasks import active_sprint, begun_sprints, sprint_number, sprint_tasks
from kyro.domain.text import by_id, listing
from kyro.domain.versions import checkpoint
from kyro.domain.versions.legacy import upgrade
from kyro.store import jsonfile
from kyro.store.load import checked, parse_checked
from kyro.store.workspace import Workspace

# From a name in the ledger to the file's bytes and what to call it in a message: on disk, or in a git revision.
Reader = Callable[[str], tuple[bytes, str]]


def file_name(name: str) -> str:
    """Return the last part of an archive file's path. The path comes from state, so its folders are not trusted."""
    return PurePosixPath(name.replace("\\", "/")).name


def read_snapshot(read: Reader, scope: str, name: str) -> Sprint:
    data, shown = read(name)
    sprint = jsonfile.parse(data, shown, "kyro doctor --artifacts")
    holder = {"schemaVersion": 4, "scope": scope, "title": "", "roadmap": {"sprints": []}, "activeSprint": sprint}
    return active_sprint(upgrade(checked(holder, shown, "sprint")).state)


def read_faults(read: Reader, entry: LedgerEntry) -> list[str]:
    named = {"legacySnapshot": entry.get("snapshot"), "narrative": entry.get("archive")}
    try:
        files = {kind: read(name)[0] for kind, name in named.items() if name}
        if "checkpoint" not in entry:
            return ["the ledger entry no longer names its checkpoint"] if "checkpointSha256" in entry else []
        record = parse_checked(*read(entry["checkpoint"]), "checkpoint")
        return list(checkpoint.faults(record, entry, files))
    except KyroError as error:
        return [error.message]


def _path(workspace: Workspace, scope: str, name: str) -> Path:
    return workspace.scope_folder(scope).joinpath("archive", file_name(name))


def _read(workspace: Workspace, scope: str, name: str) -> tuple[bytes, str]:
    path = _path(workspace, scope, name)
    shown = workspace.relative(path)
    return jsonfile.read_bytes(path, shown), shown


def read_checkpoint(workspace: Workspace, scope: str, entry: LedgerEntry) -> Json:
    return parse_checked(*_read(workspace, scope, entry["checkpoint"]), "checkpoint")


def closed_sprint(workspace: Workspace, scope: str, entry: LedgerEntry) -> Sprint:
    """The sprint as it was when it closed."""
    if "snapshot" not in entry:
        raise KyroError("CHECKPOINT_CORRUPT", f"sprint {entry['n']} was closed without a snapshot", "kyro status full")
    return read_snapshot(partial(_read, workspace, scope), scope, entry["snapshot"])


def sprint_numbered(workspace: Workspace, state: State, number: int) -> Sprint:
    """Return the closed or active sprint that has this number."""
    for entry in state["ledger"]:
        if entry["n"] == number:
            return closed_sprint(workspace, state["scope"], entry)
    if number != sprint_number(state):
        begun = listing(map(str, begun_sprints(state)))
        raise invalid(f"sprint {number} has not begun; those that have: {begun}", "kyro status full")
    return active_sprint(state)


def task_of_any_sprint(workspace: Workspace, state: State, name: str, number: int | None = None) -> tuple[Sprint, Task]:
    """Find a task by a key such as T1@2, by its id and its sprint's number, or in the latest sprint that has it."""
    name = name.strip()
    if number is None and (keyed := re.fullmatch(r"(.+)@(\d{1,9})", name)):
        name, number = keyed[1], int(keyed[2])
    for n in reversed(begun_sprints(state)) if number is None else [number]:
        sprint = sprint_numbered(workspace, state, n)
        if task := by_id(sprint_tasks(sprint), name):
            return sprint, task
    where = state["scope"] if number is None else f"sprint {number}"
    raise KyroError("TASK_NOT_FOUND", f"{where} has no task {name}", "kyro task list --sprint all")


def closed_sprints(workspace: Workspace, state: State) -> list[Sprint]:
    return [closed_sprint(workspace, state["scope"], entry) for entry in state["ledger"] if "snapshot" in entry]


def adrs_at_close(workspace: Workspace, scope: str, entry: LedgerEntry) -> list[Adr] | None:
    """The decisions on record when the sprint closed, or None if it closed without a checkpoint."""
    if "checkpoint" not in entry:
        return None
    return list(read_checkpoint(workspace, scope, entry)["intendedAfterClose"].get("adrs", []))


def faults(workspace: Workspace, scope: str, entry: LedgerEntry) -> list[str]:
    return read_faults(partial(_read, workspace, scope), entry)


def named_files(workspace: Workspace, scope: str, entry: LedgerEntry) -> list[Path]:
    names = (entry.get("archive"), entry.get("snapshot"), entry.get("checkpoint"))
    return [_path(workspace, scope, name) for name in names if name]


def unnamed_files(workspace: Workspace, state: State) -> list[Path]:
    """Archive files that no ledger entry names."""
    named = {path for entry in state["ledger"] for path in named_files(workspace, state["scope"], entry)}
    return sorted(set(workspace.scope_folder(state["scope"]).glob("archive/sprint-*")) - named)
