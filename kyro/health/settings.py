"""What is wrong with the settings: values that cannot be used, and values that have no effect."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING, NamedTuple

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.settings import LAYERS, PLUGIN, SETTINGS, TEAM_ONLY, Setting, Settings, folded, plugin_section
from kyro.domain.text import listing
from kyro.plugins import in_force
from kyro.store.settings import Entry, entries, removal, value_of
from kyro.store.workspace import Workspace

if TYPE_CHECKING:
    from kyro.plugins.loading import Plugin

SECTIONS = {folded(name).partition(".")[0] for name in SETTINGS}


class Known(NamedTuple):
    """Kyro's own settings, and those of the project's plugins."""

    settings: Settings
    plugins: list["Plugin"]

    def name(self, key: str) -> str | None:
        return next((name for name in self.settings if folded(name) == folded(key)), None)

    def plugin_of(self, key: str) -> "Plugin | None":
        owners = (one for one in self.plugins if f"{folded(key)}.".startswith(f"{folded(plugin_section(one.name))}."))
        return next(owners, None)


def known_settings(workspace: Workspace) -> Known:
    try:
        plugins = in_force.enabled(workspace)
    except KyroError:  # `problems` reports a damaged project.json.
        plugins = []
    return Known(SETTINGS | {name: own for plugin in plugins for name, own in plugin.settings.items()}, plugins)


def problems(workspace: Workspace) -> Iterator[Diagnosis]:
    known = known_settings(workspace)
    for layer in LAYERS:
        try:
            found = entries(workspace, layer)
        except KyroError as error:
            yield Diagnosis("FAIL", "config", error.message, error.remedy)
            continue
        yield from filter(None, (problem(entry, known) for entry in found))


def problem(entry: Entry, known: Known) -> Diagnosis | None:
    if why := _why_ignored(entry, known):
        return Diagnosis("WARN", "config", f"{entry.place} has no effect: {why}", removal(entry))
    try:
        if name := known.name(entry.name):
            value_of(name, entry, known.settings)
    except KyroError as error:
        return Diagnosis("FAIL", "config", error.message, error.remedy)
    return None


def section(name: str) -> str:
    return folded(name).partition(".")[0]


def likely_meant(name: str, known: Known) -> str | None:
    alike = get_close_matches(folded(name), map(folded, known.settings), n=1, cutoff=0.8)
    return known.name(alike[0]) if alike else None


def where_it_is_set(name: str, declared: Setting) -> str:
    return f"{name} is read only from: {listing(declared.layers)}"


def _why_ignored(entry: Entry, known: Known) -> str | None:
    if name := known.name(entry.name):
        return None if entry.layer in known.settings[name].layers else where_it_is_set(name, known.settings[name])
    if section(entry.name) in TEAM_ONLY:
        return None if entry.layer == "project" else f"only the team's files decide {section(entry.name)}"
    plugin = known.plugin_of(entry.name)
    if plugin and plugin.problem:  # Nobody knows which settings it has.
        return None
    if section(entry.name) == PLUGIN and not plugin:
        # The user's file and variables serve other projects too.
        return "no plugin that is enabled here declares it" if entry.layer in ("local", "project") else None
    if meant := likely_meant(entry.name, known):
        return f"it is not a setting; did you mean {meant}?"
    # The JSON files and the environment hold other things too, some of them from other versions.
    return "it is not a setting" if plugin or entry.layer == "user" or section(entry.name) in SECTIONS else None
