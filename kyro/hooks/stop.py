"""Send an agent back, once, if it is about to stop with work that no evidence covers. This runs no check."""

import os
from collections.abc import Callable
from pathlib import Path
from shlex import quote

from kyro.app.session import scope_to_name
from kyro.domain.errors import KyroError
from kyro.domain.model import State, Task
from kyro.domain.sprint import agents
from kyro.domain.sprint.steps import evidence_command, in_scope
from kyro.domain.text import comparable, listing, shorten
from kyro.hooks import watching
from kyro.hooks.own_work import session_of, work_of
from kyro.hooks.tool_call import ToolCall
from kyro.proof.changes import SprintFiles
from kyro.store import agent_log
from kyro.store.agent_log import Deed
from kyro.store.settings import setting

SENT_BACK = "sent back"
TRYING_CHECKS = "checkpoint task-complete"


def reason_to_go_on(call: ToolCall, deeds: list[Deed]) -> str | None:
    """`deeds` is what this agent has done in its conversation."""
    session = session_of(call, deeds)
    try:
        state, tasks = work_of(session, deeds)
        if state is None or not setting(session.workspace, "hooks.stop"):
            return None
        files = SprintFiles(session.workspace, state)
        is_own = (
            _edited_by_a_delegate(deeds) if call.by_delegate else _changed_in(call, deeds, state, files.workspace.root)
        )
        found = ((task, list(filter(is_own, files.unrecorded(task)))) for task in tasks)
        task, changed = next(((task, changed) for task, changed in found if changed), (None, []))
    except KyroError:
        # The agent meets the same error at its next verb, with the way on.
        return None
    if task is None or _was_told(task, deeds):
        return None
    watching.note(call, [{"did": SENT_BACK, "task": task["id"]}])
    return in_scope(_reason(task, changed, call.by_delegate), scope_to_name(session.workspace, state["scope"]))


def _changed_in(call: ToolCall, deeds: list[Deed], state: State, root: Path) -> Callable[[str], bool]:
    """A file is this conversation's if it changed during it, and no other conversation was seen to edit it last."""
    everyone, since = agent_log.read(str(root)), agents.working_since(state, deeds)
    editors = {deed["path"]: deed["conversation"] for deed in everyone if "path" in deed and float(deed["at"]) >= since}
    used_a_shell = any(deed["did"] == "shell" and deed["conversation"] == call.conversation for deed in everyone)
    unseen = call.conversation if used_a_shell else None
    return lambda path: editors.get(path, unseen) == call.conversation and _changed_at(root / path) >= since


def _edited_by_a_delegate(deeds: list[Deed]) -> Callable[[str], bool]:
    """Only the edits since it last ran the checks count."""
    tried = max((place for place, deed in enumerate(deeds) if deed["did"] == TRYING_CHECKS), default=0)
    edited = {deed.get("path") for deed in deeds[tried:]}
    return lambda path: path in edited


def _changed_at(path: Path) -> float:
    """A deleted file changed when its folder did."""
    return next(place for place in (path, *path.parents) if os.path.lexists(place)).lstat().st_mtime


def _was_told(task: Task, deeds: list[Deed]) -> bool:
    """Return whether the agent was sent back for this task, and has not tried to record its evidence since."""
    lately = agents.since_planning(deeds)
    about = [deed["did"] for deed in lately if comparable(deed.get("task", "")) == comparable(task["id"])]
    return [did for did in about if did in (SENT_BACK, "record-evidence")][-1:] == [SENT_BACK]


def _reason(task: Task, changed: list[str], by_delegate: bool) -> str:
    name, title = task["id"], shorten(task["title"], 120)
    fact = f"Kyro: {name} ({title}) has changes that no evidence covers: {listing(changed)}."
    if by_delegate:
        return f"{fact} Before you report, run its checks and say how they ended: kyro {TRYING_CHECKS} {quote(name)}"
    return (
        f"{fact} It is not done until this passes: {evidence_command(task)}\n"
        "If you cannot finish it, add --status blocked. If you stop to ask something, say that it is unfinished."
    )
