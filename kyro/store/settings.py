"""Finding a setting's value: in a variable, local.json, project.json or the user's file, else its default."""

import os
from typing import Any, NamedTuple

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.nested import leaves
from kyro.domain.settings import SETTINGS, Layer, Setting, Settings, converted, folded
from kyro.domain.text import shorten
from kyro.log import mask, note, setting_values
from kyro.store import userfile
from kyro.store.load import load_local, load_project
from kyro.store.workspace import Workspace

PREFIX = "KYRO_"


class Entry(NamedTuple):
    """One name and value from the environment or a settings file. The name may not be a known setting."""

    name: str
    value: Any
    layer: Layer
    # The variable or the file.
    origin: str

    @property
    def place(self) -> str:
        return self.origin if self.layer == "environment" else f"{self.name} in {self.origin}"


def setting(workspace: Workspace, name: str, known: Settings = SETTINGS) -> Any:
    """Return a setting's value from the strongest layer that has it, else its default. Verbs apply their own flags."""
    if not (entry := deciding_entry(workspace, name, known)):
        return known[name].default
    try:
        return value_of(name, entry, known)
    finally:  # Only now is a plugin's secret known to the mask.
        note("setting", name=name, value=entry.value, origin=entry.origin)


def deciding_entry(workspace: Workspace, name: str, known: Settings = SETTINGS) -> Entry | None:
    for layer in known[name].layers:
        for entry in entries(workspace, layer):
            if folded(entry.name) == folded(name):
                return entry
    return None


def value_of(name: str, entry: Entry, known: Settings = SETTINGS) -> Any:
    value, problem = checked(name, known[name], entry.value, is_typed=entry.layer == "environment")
    if problem:
        raise invalid(f"{entry.place} {problem}", removal(entry))
    return value


def checked(name: str, declared: Setting, given: Any, *, is_typed: bool) -> tuple[Any, str | None]:
    """Return the value that is meant, and what is wrong with it. A typed value is text, whatever it stands for."""
    if declared.schema is None:
        value = converted(declared, given)
        return value, f"must be {declared.expected}, not {shorten(repr(mask(given)), 60)}" if value is None else None
    from kyro.store.setting_schemas import fault, meant_by

    value = meant_by(declared.schema, given.strip()) if is_typed else given
    setting_values[name] = str(value)
    found = fault(declared.schema, value)
    return value, found and f"is not valid: {shorten(mask(found), 200)}"


def removal(entry: Entry) -> str:
    from shlex import quote

    if entry.layer == "environment":
        return f"unset {entry.origin}"
    return f"kyro config unset {quote(entry.name)} --layer {entry.layer}"


def entries(workspace: Workspace, layer: Layer) -> list[Entry]:
    """List the values that one layer holds, leaving out blank variables and nulls."""
    if layer == "environment":
        variables = (key for key in os.environ if key.startswith(PREFIX) and os.environ[key].strip())
        return [Entry(key.removeprefix(PREFIX).replace("__", "."), os.environ[key], layer, key) for key in variables]
    origin = file_of(workspace, layer)
    held = leaves(_document(workspace, layer))
    return [Entry(name, table[key], layer, origin) for name, table, key in held if table[key] is not None]


def file_of(workspace: Workspace, layer: Layer) -> str:
    return str(userfile.path()) if layer == "user" else workspace.relative(workspace.home / f"{layer}.json")


def _document(workspace: Workspace, layer: Layer) -> Json:
    if layer == "user":
        return userfile.read()
    return load_local(workspace) if layer == "local" else dict(load_project(workspace))
