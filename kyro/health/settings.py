"""What is wrong with the settings: values that cannot be used, and values that have no effect."""

from collections.abc import Iterator
from difflib import get_close_matches

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.settings import LAYERS, SETTINGS, TEAM_ONLY, folded
from kyro.domain.text import listing
from kyro.store.settings import Entry, entries, removal, value_of
from kyro.store.workspace import Workspace

NAMES = {folded(name): name for name in SETTINGS}
SECTIONS = {name.partition(".")[0] for name in NAMES}


def problems(workspace: Workspace) -> Iterator[Diagnosis]:
    for layer in LAYERS:
        try:
            found = entries(workspace, layer)
        except KyroError as error:
            yield Diagnosis("FAIL", "config", error.message, error.remedy)
            continue
        yield from filter(None, map(problem, found))


def problem(entry: Entry) -> Diagnosis | None:
    if why := _why_ignored(entry):
        return Diagnosis("WARN", "config", f"{entry.place} has no effect: {why}", removal(entry))
    try:
        if name := NAMES.get(folded(entry.name)):
            value_of(name, entry)
    except KyroError as error:
        return Diagnosis("FAIL", "config", error.message, error.remedy)
    return None


def section(name: str) -> str:
    return folded(name).partition(".")[0]


def likely_meant(name: str) -> str | None:
    alike = get_close_matches(folded(name), NAMES, n=1, cutoff=0.8)
    return NAMES[alike[0]] if alike else None


def where_it_is_set(name: str) -> str:
    return f"{name} is read only from: {listing(SETTINGS[name].layers)}"


def _why_ignored(entry: Entry) -> str | None:
    if name := NAMES.get(folded(entry.name)):
        return None if entry.layer in SETTINGS[name].layers else where_it_is_set(name)
    if section(entry.name) in TEAM_ONLY:
        return None if entry.layer == "project" else f"only the team's files decide {section(entry.name)}"
    if meant := likely_meant(entry.name):
        return f"it is not a setting; did you mean {meant}?"
    # The JSON files and the environment hold other things too, some of them from other versions.
    return "it is not a setting" if entry.layer == "user" or section(entry.name) in SECTIONS else None
