"""context-pack, or next: show the brief."""

from kyro.app.brief import build_brief
from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import BY, choice, value
from kyro.app.session import Answer, Session, has_scope, read_chosen, require_not_left_out
from kyro.views.brief import brief_text


@command(
    "context-pack",
    value("--task", "a task's brief (default: the next task's)", "task_id", "TASK", may_be_bare=True, convert=str),
    choice("--verbosity", ("concise", "detailed"), "concise carries fewer rules and decisions"),
    BY,
    view=brief_text,
    example="kyro next --task T2",
    pre_approved=True,
    rest=Rest("task_id verbosity actor"),
    tool=Tool("context_pack", "The next step, with all it needs. Start here.", "task_id verbosity by=actor scope"),
)
def context_pack(session: Session, *, task_id: str | None = None, verbosity: str = "detailed") -> Answer:
    """Show the next step, with all that it needs. Also spelled `next`."""
    require_not_left_out(session)
    if not has_scope(session):
        return Answer(build_brief(session.workspace, None, task_id, verbosity))
    reading = read_chosen(session)
    brief = build_brief(session.workspace, reading.state, task_id, verbosity, session.agent)
    return Answer(brief | {"warnings": [*reading.warnings, *brief["warnings"]]})
