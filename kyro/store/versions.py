"""Reading Kyro's state as one revision holds it, from bytes that the caller supplies."""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.places import STATE_FOLDER
from kyro.domain.model import Json, LedgerEntry, Sprint
from kyro.domain.versions.comparison import ScopeVersion, Version
from kyro.store import archive
from kyro.store.load import parse_checked, parse_state

SCOPES = f"{STATE_FOLDER}/scopes"


class Files(NamedTuple):
    paths: Collection[str]
    read: Callable[[str], bytes]


def scope_names(files: Files) -> set[str]:
    pattern = rf"{re.escape(SCOPES)}/([^/]+)/sprint\.json"
    return {match[1] for path in files.paths if (match := re.fullmatch(pattern, path))}


def read_settings(files: Files, schema: str, *names: str) -> Json:
    """Read and validate the first of the named settings files that exists. Return {} if none does."""
    path = next((path for name in names if (path := f"{STATE_FOLDER}/{name}") in files.paths), None)
    return parse_checked(files.read(path), path, schema) if path else {}


def read_scope(files: Files, scope: str, earlier: Version | None) -> ScopeVersion:
    """Read a scope's state and archive. Given an `earlier` version, also read the sprints that have closed since."""
    path, folder = f"{SCOPES}/{scope}/sprint.json", f"{SCOPES}/{scope}/archive/"
    state = parse_state(files.read(path), path)
    archived = {
        name.removeprefix(f"{SCOPES}/{scope}/"): files.read(name)
        for name in sorted(files.paths)
        if name.startswith(folder)
    }
    version = ScopeVersion(state, archived, [], [])
    if earlier is None:
        return version
    known = {entry["n"] for entry in earlier.scopes[scope].state["ledger"]} if scope in earlier.scopes else set()
    read = partial(_archived, files, folder)
    for entry in state["ledger"]:
        if entry["n"] not in known:
            try:
                version.closed.append(_snapshot(read, scope, entry))
                faults = archive.read_faults(read, entry)
            except KyroError as error:
                faults = [error.message]
            version.faults.extend((entry["n"], fault) for fault in faults)
    return version


def _archived(files: Files, folder: str, name: str) -> tuple[bytes, str]:
    path = folder + archive.file_name(name)
    if path not in files.paths:
        raise invalid(f"{name} is missing", "kyro doctor --artifacts")
    return files.read(path), name


def _snapshot(read: archive.Reader, scope: str, entry: LedgerEntry) -> Sprint:
    if "snapshot" not in entry:
        raise invalid("it was closed without a snapshot, so its tasks are unknown", "kyro status full")
    return archive.read_snapshot(read, scope, entry["snapshot"])
