"""What an agent is told when its session starts, resumes, or has been compacted."""

from kyro.commands.checkpoints import startup
from kyro.domain.errors import KyroError
from kyro.hooks import watching
from kyro.hooks.own_work import session_of, work_of
from kyro.hooks.tool_call import ToolCall
from kyro.views import checkpoints


def greeting(call: ToolCall) -> str | None:
    deeds = watching.sprint_work(call)
    try:
        session = session_of(call, deeds)
        own = work_of(session, deeds)[1] if deeds else []
        return checkpoints.startup_text(startup(session, own[0]["id"] if own else None).data) or None
    except KyroError as error:
        return f"Kyro: {error.message}\nhint: {error.remedy}"
