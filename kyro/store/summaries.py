"""A line about each scope, cached, so that a hundred scopes cost little more than one."""

import json
import os

from kyro import __version__
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.routing import route, scope_status
from kyro.domain.tasks import all_tasks, task_summary
from kyro.store.load import load_state, stamp
from kyro.store.workspace import Workspace, read_quietly


def summaries(workspace: Workspace) -> dict[str, Json]:
    file = workspace.cache / "summaries.json"
    checksum, _, rows = read_quietly(file).partition(b"\n")
    cached: Json = json.loads(rows) if checksum == stamp(rows) else {}
    keys = {scope: _version_of(workspace, scope) for scope in workspace.scopes()}
    found = {scope: cached.get(key) or _summary(workspace, scope) for scope, key in keys.items()}
    current = {keys[scope]: row for scope, row in found.items() if row["status"] != "damaged"}
    if current != cached:
        rows = json.dumps(current).encode()
        workspace.cache_quietly(file, stamp(rows) + b"\n" + rows)
    return found


def _version_of(workspace: Workspace, scope: str) -> str:
    try:
        stat = os.stat(f"{workspace.home}/scopes/{scope}/sprint.json")  # noqa: PTH116 (pathlib triples the time)
    except OSError:
        return ""
    return f"{scope} {__version__} {stat.st_ino} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"


def _summary(workspace: Workspace, scope: str) -> Json:
    try:
        state = load_state(workspace, scope)
    except KyroError as error:
        return {"title": error.message, "status": "damaged", "nextAction": None, "taskSummary": task_summary([])}
    step = route(state)
    facts = {"title": state["title"], "status": scope_status(state, step), "nextAction": step.action}
    return facts | {"taskSummary": task_summary(all_tasks(state))}
