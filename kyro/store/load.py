"""Reading the workspace. Reads take no lock and write only the cache; a damaged file is an error, never a default.

With `recheck`, a file is validated even if it has a stamp: anyone can write one, and commit it.
"""

import json
import os
import zlib
from pathlib import Path
from typing import cast

from kyro import __version__
from kyro.domain.errors import Code, KyroError, refuse_problems
from kyro.domain.model import Json, Project, State
from kyro.domain.policy import Policy, read_policy
from kyro.store import jsonfile
from kyro.store.workspace import Workspace, read_quietly

LEARNINGS_FILE = ".local/learnings.json"
PERSONAL_KEYS = ("activeScope", "execution", "installedAdapters", "runtimePath", "kyroInvocation")


def stamp(data: bytes) -> bytes:
    return f"{__version__} {len(data)} {zlib.crc32(data)}".encode()


def mark(content: bytes | None) -> str | None:
    """A stamp that JSON can hold. None stands for no file."""
    return None if content is None else stamp(content).decode()


def stamp_file(workspace: Workspace, path: Path) -> Path:
    return workspace.cache / "validated" / path.relative_to(workspace.home)


def _is_stamped(workspace: Workspace, path: Path, data: bytes) -> bool:
    """Whether these are the bytes that Kyro last validated, which need no second check."""
    return read_quietly(stamp_file(workspace, path)) == stamp(data)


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
    from kyro.domain.legacy import upgrade

    return upgrade(parse_checked(data, name, "sprint"))


def load_state(workspace: Workspace, scope: str, *, recheck: bool = False) -> State:
    path = workspace.sprint_file(scope)
    name = workspace.relative(path)
    data = jsonfile.read_bytes(path, name)
    if not recheck and _is_stamped(workspace, path, data):
        state: State = json.loads(data)
    else:
        state = parse_state(data, name)
        # Stamped bytes skip the upgrade too, so they must not need one.
        if not recheck and workspace.cache.is_dir() and json.loads(data) == state:
            workspace.cache_quietly(stamp_file(workspace, path), stamp(data))
    if state["scope"] != scope:
        message = f'{name} belongs to the scope "{state["scope"]}", but its folder is named "{scope}"'
        raise KyroError("INVALID_SPRINT_SHAPE", message, 'rename the folder back, or correct "scope" in the file')
    return state


def _load(workspace: Workspace, file_name: str, schema: str, recheck: bool) -> Json | None:
    path = workspace.home / file_name
    if not os.path.lexists(path):
        return None
    name = workspace.relative(path)
    data = jsonfile.read_bytes(path, name)
    if not recheck and _is_stamped(workspace, path, data):
        return cast(Json, json.loads(data))
    settings = parse_checked(data, name, schema)
    if not recheck:
        workspace.cache_quietly(stamp_file(workspace, path), stamp(data))
    return settings


def _from_single_file(workspace: Workspace, recheck: bool, *, personal: bool) -> Json:
    """Early versions kept shared and personal settings together, in kyro.json."""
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
