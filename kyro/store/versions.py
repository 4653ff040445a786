"""Reading Kyro's state as one revision holds it, from bytes that the caller supplies."""

import re
from collections.abc import Callable, Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from kyro.domain import checkpoint
from kyro.domain.comparison import ScopeVersion, Version
from kyro.domain.digests import sha256
from kyro.domain.errors import KyroError, invalid
from kyro.domain.legacy import upgrade
from kyro.domain.model import Json, LedgerEntry, Sprint
from kyro.domain.places import STATE_FOLDER
from kyro.domain.tasks import active_sprint
from kyro.store import jsonfile
from kyro.store.load import checked, parse_checked, parse_state

SCOPES = f"{STATE_FOLDER}/scopes"


class Files(NamedTuple):
    paths: Collection[str]
    read: Callable[[str], bytes]


def scope_names(files: Files) -> set[str]:
    pattern = rf"{re.escape(SCOPES)}/([^/]+)/sprint\.json"
    return {match[1] for path in files.paths if (match := re.fullmatch(pattern, path))}


def read_settings(files: Files, schema: str, *names: str) -> Json:
    """The first of the named files that exists."""
    path = next((path for name in names if (path := f"{STATE_FOLDER}/{name}") in files.paths), None)
    return parse_checked(files.read(path), path, schema) if path else {}


def read_scope(files: Files, scope: str, earlier: Version | None) -> ScopeVersion:
    """Given an `earlier` version, it also holds the sprints that have closed since."""
    path, folder = f"{SCOPES}/{scope}/sprint.json", f"{SCOPES}/{scope}/archive/"
    state = parse_state(files.read(path), path)
    archive = {
        name.removeprefix(f"{SCOPES}/{scope}/"): sha256(
            files.read(name).removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
        )
        for name in sorted(files.paths)
        if name.startswith(folder)
    }
    version = ScopeVersion(state, archive, [], [])
    if earlier is None:
        return version
    known = {entry["n"] for entry in earlier.scopes[scope].state["ledger"]} if scope in earlier.scopes else set()
    for entry in state["ledger"]:
        if entry["n"] not in known:
            try:
                version.closed.append(_snapshot(files, folder, scope, entry))
                faults = _faults(files, folder, entry)
            except KyroError as error:
                faults = [error.message]
            version.faults.extend((entry["n"], fault) for fault in faults)
    return version


def _archived(files: Files, folder: str, name: str) -> bytes:
    # The name comes from state, so only its last part is trusted.
    path = folder + PurePosixPath(name.replace("\\", "/")).name
    if path not in files.paths:
        raise invalid(f"{name} is missing", "kyro doctor --artifacts")
    return files.read(path)


def _snapshot(files: Files, folder: str, scope: str, entry: LedgerEntry) -> Sprint:
    if "snapshot" not in entry:
        raise invalid("it was closed without a snapshot, so its tasks are unknown", "kyro status full")
    name = entry["snapshot"]
    sprint = jsonfile.parse(_archived(files, folder, name), name, "kyro doctor --artifacts")
    holder = {"schemaVersion": 4, "scope": scope, "title": "", "roadmap": {"sprints": []}, "activeSprint": sprint}
    return active_sprint(upgrade(checked(holder, name, "sprint")))


def _faults(files: Files, folder: str, entry: LedgerEntry) -> list[str]:
    if "checkpoint" not in entry:
        return ["the ledger entry no longer names its checkpoint"] if "checkpointSha256" in entry else []
    record = parse_checked(_archived(files, folder, entry["checkpoint"]), entry["checkpoint"], "checkpoint")
    named = {"legacySnapshot": entry.get("snapshot"), "narrative": entry.get("archive")}
    contents = {kind: _archived(files, folder, name) for kind, name in named.items() if name}
    return list(checkpoint.faults(record, entry, contents))
