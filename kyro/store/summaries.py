"""A line about each scope, cached, so that a hundred scopes cost little more than one."""

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.domain.sprint.routing import route, scope_status
from kyro.domain.sprint.tasks import all_tasks, task_summary
from kyro.store.load import load_state
from kyro.store.stamps import read_cache, signature_of, write_cache
from kyro.store.workspace import Workspace

CACHE = "summaries"


def summaries(workspace: Workspace) -> dict[str, Json]:
    cached, folder = read_cache(workspace, CACHE), str(workspace.home / "scopes")
    keys = {scope: f"{scope} {signature_of(f'{folder}/{scope}/sprint.json')}" for scope in workspace.scopes()}
    found = {scope: cached.get(key) or _summary(workspace, scope) for scope, key in keys.items()}
    current = {keys[scope]: row for scope, row in found.items() if row["status"] != "damaged"}
    if current != cached:
        write_cache(workspace, CACHE, current)
    return found


def _summary(workspace: Workspace, scope: str) -> Json:
    try:
        state = load_state(workspace, scope)
    except KyroError as error:
        return {"title": error.message, "status": "damaged", "nextAction": None, "taskSummary": task_summary([])}
    step = route(state)
    facts = {"title": state["title"], "status": scope_status(state, step), "nextAction": step.action}
    return facts | {"taskSummary": task_summary(all_tasks(state))}
