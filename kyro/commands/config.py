"""config: show each setting with its origin, and write one layer."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from kyro.app.change import changing
from kyro.app.declaration import Person, command
from kyro.app.options import argument, choice
from kyro.app.session import Answer, Session, guard
from kyro.domain import nested
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.settings import LAYERS, PLUGIN, TEAM, TEAM_ONLY, Layer, Settings, folded, variable
from kyro.domain.text import shorten
from kyro.health.settings import Known, known_settings, likely_meant, problem, problems, section, where_it_is_set
from kyro.log import mask
from kyro.store import userfile
from kyro.store.settings import checked, deciding_entry, entries, file_of, value_of
from kyro.store.workspace import Workspace
from kyro.views.config import settings_text
from kyro.views.previews import conditional

FILE_LAYERS = LAYERS[1:]
CONFIGURING = Person("A person decides how Kyro is configured.")
KEY = argument("key", "SETTING", "such as run.jobs")
LAYER = choice("--layer", FILE_LAYERS, "this clone (default), the team's project.json, or all your projects")


@command(
    "config show",
    argument("key", "SETTING", "one setting, or a section such as run", optional=True),
    view=settings_text,
    example="kyro config show run",
)
def show(session: Session, key: str | None = None) -> Answer:
    """Show each setting's value and where it came from. Secrets are masked."""
    workspace = session.workspace
    known = known_settings(workspace)
    names = [name for name in known.settings if key is None or f"{folded(name)}.".startswith(f"{folded(key)}.")]
    if not names:
        raise _not_a_setting(key or "", known)
    found = list(problems(workspace))
    data = {
        "settings": [_described(workspace, name, known.settings) for name in names],
        "files": {layer: file_of(workspace, layer) for layer in FILE_LAYERS},
        "problems": [diagnosis._asdict() for diagnosis in found],
    }
    failures = (invalid(bad.detail, str(bad.remedy)) for bad in found if bad.status == "FAIL")
    return Answer(mask(data), failure=next(failures, None))


@command(
    "config set",
    KEY,
    argument("value", "VALUE", "text, a number, true or false"),
    LAYER,
    example="kyro config set run.jobs 4 --layer user",
    writes=True,
    person=CONFIGURING,
)
def set_value(session: Session, key: str, value: str, layer: Layer = "local") -> Answer:
    """Write a setting for this clone, for the team, or for all your projects."""
    known = known_settings(session.workspace)
    name = _name(key, known)
    declared = known.settings[name]
    if layer not in declared.layers:
        command_line = f"kyro config set {name} VALUE" + (" --layer project" if declared.layers == TEAM else "")
        remedy = f"set {variable(name)}" if declared.layers == ("environment",) else command_line
        raise invalid(where_it_is_set(name, declared), remedy)
    meant, fault = checked(name, declared, value, is_typed=True)
    if fault:
        raise invalid(f"{name} {fault}", f"kyro config show {name}")
    if not value.replace("\n", "").replace("\t", "").isprintable():
        raise invalid(f"the value for {name} holds a character that cannot be printed", "give plain text")
    if layer == "project" and mask(meant) != meant:
        remedy = "name a variable in its place, such as $API_TOKEN, or use --layer local"
        remedy = remedy if "local" in declared.layers else "leave the secret out; it needs a personal setting"
        raise KyroError("SECRET_FOUND", f"{name} seems to hold a secret, and project.json is shared", remedy)
    message = f"Set {name} to {mask(value.strip())} in {file_of(session.workspace, layer)}"
    answer = _write(session, name, layer, message, lambda table: nested.put(table, name, meant))
    answer.data["warnings"] += _overruled(session.workspace, name, layer, known.settings)
    return answer


@command("config unset", KEY, LAYER, example="kyro config unset run.jobs --layer user", writes=True, person=CONFIGURING)
def unset_value(session: Session, key: str, layer: Layer = "local") -> Answer:
    """Remove a setting from a layer, so that the next layer decides."""
    held = [entry for entry in entries(session.workspace, layer) if folded(entry.name) == folded(key)]
    # Whatever `config show` complains of can be removed. Rules, checks and gates have verbs of their own.
    known = known_settings(session.workspace)
    name = held[0].name if held and (problem(held[0], known) or section(key) == PLUGIN) else _name(key, known)
    file = file_of(session.workspace, layer)
    message = f"Removed {name} from {file}" if held else f"{file} does not set {name}"
    return _write(session, name, layer, message, lambda table: nested.remove(table, name))


def _write(session: Session, name: str, layer: Layer, message: str, edit: Callable[[Json], None]) -> Answer:
    data = {"key": name, "layer": layer}
    if layer == "user":
        changed = userfile.edit(edit, dry_run=session.dry_run)
        said = {"message": conditional(message) if session.dry_run and changed else message, **data, "warnings": []}
        return Answer(said, session.phase(changed))
    if layer == "project" and section(name) == PLUGIN:
        guard(session, "change_checks", f"change {name}, which a plugin's gates may go by")
    if folded(name) == "actor":  # Its present value may be the damage that this call mends.
        session = session._replace(actor=session.actor or "agent")
    with changing(session) as change:
        edit(change.documents.local() if layer == "local" else cast(Json, change.documents.project()))
        return change.commit(message, data, traced=layer == "project")


def _overruled(workspace: Workspace, name: str, layer: Layer, known: Settings) -> list[str]:
    with suppress(KyroError):  # The value is saved, whatever is wrong with another layer.
        entry = deciding_entry(workspace, name, known)
        if entry and LAYERS.index(entry.layer) < LAYERS.index(layer):
            return [f"{entry.place} is stronger, and still decides"]
    return []


def _described(workspace: Workspace, name: str, known: Settings) -> Json:
    declared = known[name]
    row = {"key": name, "value": declared.default, "layer": "default", "origin": None}
    try:
        if entry := deciding_entry(workspace, name, known):
            row |= {"value": value_of(name, entry, known), "layer": entry.layer, "origin": entry.origin}
    except KyroError:  # `problems` says why.
        row |= {"value": None, "layer": "unreadable"}
    row |= {"variable": None if declared.layers == TEAM else variable(name), "help": declared.help}
    return row if declared.schema is None else row | {"schema": declared.schema}


def _name(key: str, known: Known) -> str:
    if name := known.name(key):
        return name
    raise _not_a_setting(key, known)


def _not_a_setting(key: str, known: Known) -> KyroError:
    meant, plugin = likely_meant(key, known), known.plugin_of(key)
    if plugin and plugin.problem:
        return plugin.problem
    if section(key) == PLUGIN and not plugin and not meant:
        return invalid(f"no plugin that is enabled here declares {shorten(key, 60)}", "kyro plugin list")
    if (remedy := TEAM_ONLY.get(section(key))) and section(meant or "") != PLUGIN:
        return KyroError("POLICY_BLOCKED", f"only the team's files decide {section(key)}; it is not a setting", remedy)
    message = f"there is no setting {shorten(key, 60)}" + (f"; did you mean {meant}?" if meant else "")
    return invalid(message, f"kyro config show {meant or ''}".strip())
