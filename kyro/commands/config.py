"""config: show each setting with its origin, and write one layer."""

from collections.abc import Callable
from contextlib import suppress
from typing import cast

from kyro.app.change import changing
from kyro.app.declaration import Person, command
from kyro.app.options import argument, choice
from kyro.app.session import Answer, Session
from kyro.domain import nested
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.settings import LAYERS, SETTINGS, TEAM_ONLY, Layer, converted, folded, variable
from kyro.domain.text import shorten
from kyro.health.settings import NAMES, likely_meant, problem, problems, section, where_it_is_set
from kyro.log import mask
from kyro.store import userfile
from kyro.store.settings import deciding_entry, entries, file_of, value_of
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
    names = [name for name in SETTINGS if key is None or f"{folded(name)}.".startswith(f"{folded(key)}.")]
    if not names:
        raise _not_a_setting(key or "")
    found = list(problems(workspace))
    data = {
        "settings": [_described(workspace, name) for name in names],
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
    name = _known(key)
    declared = SETTINGS[name]
    if layer not in declared.layers:
        personal = f"kyro config set {name} VALUE" if "local" in declared.layers else f"set {variable(name)}"
        raise invalid(where_it_is_set(name), personal)
    if (meant := converted(declared, value)) is None:
        raise invalid(f"{name} must be {declared.expected}, not {shorten(value, 60)!r}", f"kyro config show {name}")
    if not value.replace("\n", "").replace("\t", "").isprintable():
        raise invalid(f"the value for {name} holds a character that cannot be printed", "give plain text")
    if layer == "project" and mask(meant) != meant:
        remedy = "name a variable in its place, such as $API_TOKEN, or use --layer local"
        raise KyroError("SECRET_FOUND", f"{name} seems to hold a secret, and project.json is shared", remedy)
    message = f"Set {name} to {mask(value.strip())} in {file_of(session.workspace, layer)}"
    answer = _write(session, name, layer, message, lambda table: nested.put(table, name, meant))
    answer.data["warnings"] += _overruled(session.workspace, name, layer)
    return answer


@command("config unset", KEY, LAYER, example="kyro config unset run.jobs --layer user", writes=True, person=CONFIGURING)
def unset_value(session: Session, key: str, layer: Layer = "local") -> Answer:
    """Remove a setting from a layer, so that the next layer decides."""
    held = [entry for entry in entries(session.workspace, layer) if folded(entry.name) == folded(key)]
    # Whatever `config show` complains of can be removed. Rules, checks and gates have verbs of their own.
    name = held[0].name if held and problem(held[0]) else _known(key)
    file = file_of(session.workspace, layer)
    message = f"Removed {name} from {file}" if held else f"{file} does not set {name}"
    return _write(session, name, layer, message, lambda table: nested.remove(table, name))


def _write(session: Session, name: str, layer: Layer, message: str, edit: Callable[[Json], None]) -> Answer:
    data = {"key": name, "layer": layer}
    if layer == "user":
        changed = userfile.edit(edit, dry_run=session.dry_run)
        said = {"message": conditional(message) if session.dry_run and changed else message, **data, "warnings": []}
        return Answer(said, session.phase(changed))
    if folded(name) == "actor":  # Its present value may be the damage that this call mends.
        session = session._replace(actor=session.actor or "agent")
    with changing(session) as change:
        edit(change.documents.local() if layer == "local" else cast(Json, change.documents.project()))
        return change.commit(message, data, traced=layer == "project")


def _overruled(workspace: Workspace, name: str, layer: Layer) -> list[str]:
    with suppress(KyroError):  # The value is saved, whatever is wrong with another layer.
        entry = deciding_entry(workspace, name)
        if entry and LAYERS.index(entry.layer) < LAYERS.index(layer):
            return [f"{entry.place} is stronger, and still decides"]
    return []


def _described(workspace: Workspace, name: str) -> Json:
    declared = SETTINGS[name]
    row = {"key": name, "value": declared.default, "layer": "default", "origin": None}
    try:
        if entry := deciding_entry(workspace, name):
            row |= {"value": value_of(name, entry), "layer": entry.layer, "origin": entry.origin}
    except KyroError:  # `problems` says why.
        row |= {"value": None, "layer": "unreadable"}
    return row | {"variable": variable(name), "help": declared.help}


def _known(key: str) -> str:
    if name := NAMES.get(folded(key)):
        return name
    raise _not_a_setting(key)


def _not_a_setting(key: str) -> KyroError:
    if remedy := TEAM_ONLY.get(section(key)):
        return KyroError("POLICY_BLOCKED", f"only the team's files decide {section(key)}; it is not a setting", remedy)
    meant = likely_meant(key)
    message = f"there is no setting {shorten(key, 60)}" + (f"; did you mean {meant}?" if meant else "")
    return invalid(message, f"kyro config show {meant or ''}".strip())
