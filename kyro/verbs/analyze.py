"""analyze and trace: read what is wrong, and what happened."""

from kyro.domain import analysis
from kyro.domain.errors import KyroError
from kyro.domain.steps import in_scope
from kyro.domain.text import counted
from kyro.store import trace as trail
from kyro.store.load import load_policy, load_project
from kyro.verbs.session import Answer, Session, has_scope, read_state, scope_name

MAX_FINDINGS = 50


def analyze(session: Session) -> Answer:
    """Find what is inconsistent, uncovered or overdue in a scope."""
    state = read_state(session)
    findings = analysis.analyze(state, load_project(session.workspace), load_policy(session.workspace))
    findings = [finding._replace(remedy=in_scope(finding.remedy, session.scope)) for finding in findings]
    blocking = [finding for finding in findings if finding.blocks]
    shown = [{"id": f"A{number:03}", **finding._asdict()} for number, finding in enumerate(findings[:MAX_FINDINGS], 1)]
    data = {
        "scope": state["scope"],
        "findings": shown,
        "blocking": bool(blocking),
        "omitted": len(findings) - len(shown),
    }
    if not blocking:
        return Answer(data)
    message = f"{counted(len(blocking), 'finding')} would stop a close"
    return Answer(data, failure=KyroError("BLOCKING_FINDINGS", message, blocking[0].remedy))


def trace(session: Session, *, tail: int | None = None, kind: str | None = None, clear: str | None = None) -> Answer:
    """Show the audit trail of a scope, with the project's own changes among it."""
    if clear:
        raise KyroError("WRITE_NOT_PERMITTED", "the trace is only ever appended to", "kyro trace --tail 20")
    scope = scope_name(session) if has_scope(session) else None
    trails = [trail.read(session.workspace, name) for name in (trail.PROJECT_TRAIL, scope) if name]
    events = sorted((event for events, _ in trails for event in events), key=lambda event: event["ts"])
    events = [event for event in events if kind in (None, event["type"])]
    return Answer(
        {"scope": scope, "events": events[-tail:] if tail else events, "unreadableLines": sum(n for _, n in trails)}
    )
