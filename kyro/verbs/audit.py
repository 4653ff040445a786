"""trace: read what happened."""

from datetime import datetime

from kyro.domain.errors import KyroError, invalid
from kyro.domain.events import Filter
from kyro.domain.moments import parse_span
from kyro.store import trace as trail
from kyro.verbs.session import Answer, Session, has_scope, scope_name


def trace(
    session: Session,
    *,
    tail: int | None = None,
    kind: str | None = None,
    who: str | None = None,
    task_id: str | None = None,
    since: str | None = None,
    until: str | None = None,
    clear: str | None = None,
) -> Answer:
    """Show the audit trail of a scope, with the project's own changes among it."""
    if clear:
        raise KyroError("WRITE_NOT_PERMITTED", "the trace is only ever appended to", "kyro trace --tail 20")
    now = datetime.fromisoformat(session.act().at)
    first = parse_span(since, now).first if since else None
    last = parse_span(until, now).last if until else None
    if first and last and first > last:
        raise invalid(f"--since {since} is later than --until {until}", "swap them")
    wanted = Filter(who, kind, task_id, first, last)
    scope = scope_name(session) if has_scope(session) else None
    trails = [trail.read(session.workspace, name) for name in (trail.PROJECT_TRAIL, scope) if name]
    events = [event for events, _ in trails for event in events if wanted.admits(event)]
    events.sort(key=lambda event: event["ts"])
    return Answer(
        {"scope": scope, "events": events[-tail:] if tail else events, "unreadableLines": sum(n for _, n in trails)}
    )
