"""Find the sprint and the tasks that one agent's conversation is about."""

from pathlib import Path

from kyro.app.session import Session, default_scope, read_state
from kyro.domain.model import State, Task
from kyro.domain.sprint import agents
from kyro.hooks.tool_call import ToolCall
from kyro.store.agent_log import Deed
from kyro.store.workspace import discover


def session_of(call: ToolCall, deeds: list[Deed]) -> Session:
    """Return a session with the scope and the name that the agent last gave."""
    workspace, scope = discover(Path(call.cwd)), agents.scope_of(deeds)
    known = scope if scope in workspace.scopes() else None
    return Session(workspace, Path(call.cwd), "hook", surface="hook", scope=known, actor=agents.name_of(deeds))


def work_of(session: Session, deeds: list[Deed]) -> tuple[State | None, list[Task]]:
    if not (session.scope or default_scope(session.workspace)):
        return None, []
    state = read_state(session)
    return state, agents.tasks_in_hand(state, deeds, session.agent)
