"""Reading the workspace. Reads take no lock and write only the cache; a damaged file is an error, never a default.

With `recheck`, a file is validated even if it has a stamp: anyone can write one, and commit it.
"""

import os
from typing import TYPE_CHECKING, NamedTuple, cast

from kyro.domain.errors import Code, KyroError, refuse_problems
from kyro.domain.model import Json, Project, State
from kyro.domain.sprint.policy import Policy, read_policy
from kyro.store import jsonfile
from kyro.store.stamps import is_stamped, put_stamp
from kyro.store.workspace import Workspace

if TYPE_CHECKING:
    from kyro.domain.versions.legacy import Upgraded

LEARNINGS_FILE = ".local/learnings.json"
PERSONAL_KEYS = ("activeScope", "execution", "installedAdapters", "runtimePath", "kyroInvocation")


class Reading(NamedTuple):
    """A scope's state, and the bytes that it came from."""

    state: State
    data: bytes
    warnings: list[str]


def _mend(name: str, schema: str) -> str:
    is_personal = schema in ("local", "learnings")
    way_back = "delete it to start afresh" if is_personal else f"bring back the committed one: git restore -- {name}"
    return f"correct the file (see `kyro schema {schema}`), or {way_back}"


def checked(value: Json, name: str, schema: str) -> Json:
    from kyro.store import schemas

    code: Code = "INVALID_SPRINT_SHAPE" if schema == "sprint" else "INVALID_PROJECT_STATE"
    refuse_problems(schemas.problems(schema, value), f"{name} is malformed", _mend(name, schema), code)
    return value


def parse_checked(data: bytes, name: str, schema: str) -> Json:
    return checked(jsonfile.parse(data, name, _mend(name, schema)), name, schema)


def parse_state(data: bytes, name: str) -> State:
    return parse_upgraded(data, name).state


def parse_upgraded(data: bytes, name: str) -> "Upgraded":
    from kyro.domain.versions.legacy import upgrade

    return upgrade(parse_checked(data, name, "sprint"))


def load_state(workspace: Workspace, scope: str, *, recheck: bool = False) -> State:
    return read_scope(workspace, scope, recheck=recheck).state


def read_scope(workspace: Workspace, scope: str, *, recheck: bool = False) -> Reading:
    path = workspace.sprint_file(scope)
    name = workspace.relative(path)
    data = jsonfile.read_bytes(path, name)
    stamped = not recheck and is_stamped(workspace, path, data)
    state, warnings = (cast(State, jsonfile.decode(data)), []) if stamped else parse_upgraded(data, name)
    if state["scope"] != scope:
        message = f'{name} belongs to the scope "{state["scope"]}", but its folder is named "{scope}"'
        raise KyroError("INVALID_SPRINT_SHAPE", message, 'rename the folder back, or correct "scope" in the file')
    if not stamped and not recheck:
        put_stamp(workspace, path, data, state)
    return Reading(state, data, warnings)


def _load(workspace: Workspace, file_name: str, schema: str, recheck: bool) -> Json | None:
    path = workspace.home / file_name
    if not os.path.lexists(path):
        return None
    name = workspace.relative(path)
    data = jsonfile.read_bytes(path, name)
    if not recheck and is_stamped(workspace, path, data):
        return cast(Json, jsonfile.decode(data))
    settings = parse_checked(data, name, schema)
    if not recheck:
        put_stamp(workspace, path, data, settings)
    return settings


def _from_single_file(workspace: Workspace, recheck: bool, *, personal: bool) -> Json:
    """Read the personal or the shared settings from kyro.json, where early versions kept both."""
    single = _load(workspace, "kyro.json", "project", recheck) or {}
    return {key: value for key, value in single.items() if (key in PERSONAL_KEYS) == personal} | {"schemaVersion": 4}


def load_project(workspace: Workspace, *, recheck: bool = False) -> Project:
    return cast(
        Project,
        _load(workspace, "project.json", "project", recheck) or _from_single_file(workspace, recheck, personal=False),
    )


def load_local(workspace: Workspace, *, recheck: bool = False) -> Json:
    return _load(workspace, "local.json", "local", recheck) or _from_single_file(workspace, recheck, personal=True)


def load_learnings(workspace: Workspace, *, recheck: bool = False) -> Json:
    return _load(workspace, LEARNINGS_FILE, "learnings", recheck) or {"schemaVersion": 1, "learnings": []}


def load_policy(workspace: Workspace, *, recheck: bool = False) -> Policy:
    return read_policy(_load(workspace, "policy.json", "policy", recheck) or {})
