"""Telling the listeners of a change that is saved."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from contextvars import ContextVar

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.plugins import health, in_force
from kyro.plugins.events import ChangeCommitted, Event, GateOverridden, Listener, events_between
from kyro.plugins.isolation import PluginFailed
from kyro.plugins.loading import LOADING, Plugin
from kyro.store.load import parse_state
from kyro.store.undo import Replacement
from kyro.store.workspace import Workspace

# A listener may call a verb. Were that change announced too, it could call itself for ever.
_is_announcing = ContextVar("is_announcing", default=False)


def announce(workspace: Workspace, facts: Json, replaced: Sequence[Replacement], traced: Sequence[Json]) -> list[str]:
    """Send a saved change's events to listeners, and return warnings. `facts` are the fields of `ChangeCommitted`."""
    if _is_announcing.get():
        return []
    plugins = in_force.enabled(workspace)
    for plugin in plugins:
        _count_loading(plugin)
    warnings = [plugin.outage for plugin in plugins if plugin.problem]
    listeners = [(plugin, listener) for plugin in plugins for listener in plugin.parts.get("listeners", [])]
    events = list(_events(ChangeCommitted(**facts), replaced, traced)) if listeners else []
    token = _is_announcing.set(True)
    try:
        for plugin, listener in listeners:
            try:
                _notify(plugin, listener, events)
            except PluginFailed as failure:
                warnings.append(f"{failure.message} ({failure.remedy})")
    finally:
        _is_announcing.reset(token)
    return warnings


def _count_loading(plugin: Plugin) -> None:
    """Record whether the plugin loaded. It is done here since a verb may load plugins often, but announces once."""
    if plugin.status == "broken" and plugin.problem:
        plugin.note_failure(LOADING, plugin.problem)
    elif plugin.status == "enabled":
        health.note_success(plugin.workspace, plugin.name, LOADING)


def _notify(plugin: Plugin, listener: Listener, events: list[Event]) -> None:
    if wanted := [event for event in events if type(event) in listener.events]:
        with plugin.running(f"the listener {listener.name}"):
            for event in wanted:
                listener.notify(event)


def _events(change: ChangeCommitted, replaced: Sequence[Replacement], traced: Sequence[Json]) -> Iterator[Event]:
    common: Json = {"root": change.root, "scope": change.scope, "actor": change.actor, "at": change.at}
    # An override at a close is never in sprint.json: it goes straight to the archive.
    for entry in traced:
        if entry["type"] == "gate_overridden":
            yield GateOverridden(entry["gate"], entry["reason"], **common)
    for path, before, after, _ in replaced:
        if path.name == "sprint.json":
            # What `resolve` replaces may hold conflict markers, and then there is nothing to compare with.
            with suppress(KyroError):
                earlier = parse_state(before, path.name) if before else None
                state = parse_state(after, path.name)
                yield from events_between(earlier, state, common | {"scope": state["scope"]})
    yield change
