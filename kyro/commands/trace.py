"""trace: read what happened."""

from datetime import datetime

from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import format_option, number, value
from kyro.app.session import Answer, Session, has_scope, scope_name
from kyro.domain.errors import KyroError, invalid
from kyro.domain.moments import parse_span
from kyro.domain.records.events import Filter
from kyro.store import trace as trail
from kyro.views.audit import events, events_csv, events_markdown

TRACE_FORMATS = {"markdown": events_markdown, "csv": events_csv}


@command(
    "trace",
    number("--tail", "only the last N events"),
    value("--type", "only events of this type, or of this verb", "kind", "TYPE"),
    value("--actor --by", "only what this actor did", "who", "NAME"),
    value("--task", "only events about this task; T1@2 is T1 of sprint 2", "task_id", "ID"),
    value("--since", "from this time on: 2026-01-31, yesterday, 2h; UTC unless it has a zone", metavar="TIME"),
    value("--until", "up to and including this time", metavar="TIME"),
    format_option(TRACE_FORMATS),
    value("--clear", ""),
    view=events,
    formats=TRACE_FORMATS,
    example="kyro trace --task T1 --since yesterday --format csv",
    pre_approved=True,
    rest=Rest("tail kind who task_id since until"),
    tool=Tool("trace_tail", "The last events of the audit trail.", "limit=tail scope", defaults={"tail": 20}),
)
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
