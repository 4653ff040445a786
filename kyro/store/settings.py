"""Finding a setting's value: in a variable, local.json, project.json or the user's file, else its default."""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.settings import SETTINGS, Layer, converted, folded
from kyro.domain.text import shorten
from kyro.store import userfile
from kyro.store.load import load_local, load_project
from kyro.store.workspace import Workspace

PREFIX = "KYRO_"
DEEPEST_NAME = 3


class Entry(NamedTuple):
    """One value as a layer holds it, which may not be a setting at all."""

    name: str
    value: Any
    layer: Layer
    # The variable or the file.
    origin: str


def setting(workspace: Workspace, name: str) -> Any:
    """A verb's own flag is stronger than all of these, and the verb applies it."""
    entry = deciding_entry(workspace, name)
    return value_of(name, entry) if entry else SETTINGS[name].default


def deciding_entry(workspace: Workspace, name: str) -> Entry | None:
    for layer in SETTINGS[name].layers:
        for entry in entries(workspace, layer):
            if folded(entry.name) == folded(name):
                return entry
    return None


def value_of(name: str, entry: Entry) -> Any:
    if (value := converted(SETTINGS[name], entry.value)) is None:
        raise _bad_value(name, entry)
    return value


def entries(workspace: Workspace, layer: Layer) -> list[Entry]:
    """A blank variable or a null sets nothing."""
    if layer == "environment":
        variables = (key for key in os.environ if key.startswith(PREFIX) and os.environ[key].strip())
        return [Entry(key.removeprefix(PREFIX).replace("__", "."), os.environ[key], layer, key) for key in variables]
    origin = file_of(workspace, layer)
    return [Entry(name, value, layer, origin) for name, value in _leaves(_document(workspace, layer))]


def file_of(workspace: Workspace, layer: Layer) -> str:
    return str(userfile.path()) if layer == "user" else workspace.relative(workspace.home / f"{layer}.json")


def _document(workspace: Workspace, layer: Layer) -> Json:
    if layer == "user":
        return userfile.read()
    return load_local(workspace) if layer == "local" else dict(load_project(workspace))


def _leaves(table: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and prefix.count(".") < DEEPEST_NAME - 1:
            yield from _leaves(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, value


def _bad_value(name: str, entry: Entry) -> KyroError:
    problem = f"must be {SETTINGS[name].expected}, not {shorten(repr(entry.value), 60)}"
    if entry.layer == "environment":
        return invalid(f"{entry.origin} {problem}", f"correct or unset {entry.origin}")
    return invalid(f"{name} in {entry.origin} {problem}", f"kyro config unset {name} --layer {entry.layer}")
