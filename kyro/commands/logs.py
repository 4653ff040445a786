"""logs: what each worker of `kyro run` was told, and what it printed."""

from kyro.app.declaration import command
from kyro.app.options import argument, number
from kyro.app.session import Answer, Session, has_scope, scope_name
from kyro.store import worker_logs
from kyro.views.worker_logs import logs_text

TEXTS = ("brief", "output", "errors")


@command(
    "logs",
    argument("subject", "TASK|ROLE", "show these workers in full; by default, list them all", optional=True),
    number("--sprint", "default: the latest in which the task or role had a worker"),
    view=logs_text,
    example="kyro logs T1",
)
def logs(session: Session, subject: str | None = None, *, sprint: int | None = None) -> Answer:
    """Show what each worker of `kyro run` was told, and what it printed."""
    # An analyst works before its scope exists.
    scope = session.scope or (scope_name(session) if has_scope(session) else None)
    found = [log for log in worker_logs.read(session.workspace) if scope in (None, log["scope"])]
    if subject:
        found = [log for log in found if subject.strip().lower() in ((log["taskId"] or "").lower(), log["role"])]
        sprint = sprint or max((log["sprint"] for log in found), default=None)
    else:
        found = [{key: value for key, value in log.items() if key not in TEXTS} for log in found]
    workers = [log for log in found if sprint in (None, log["sprint"])]
    return Answer({"scope": scope, "subject": subject, "workers": workers})
