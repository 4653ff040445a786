"""analyze: read what is wrong with a scope."""

from kyro.app import gating
from kyro.app.session import Answer, Session, read_state
from kyro.domain.errors import KyroError
from kyro.domain.plan import analysis
from kyro.domain.sprint.steps import in_scope
from kyro.domain.text import counted

MAX_FINDINGS = 50


def analyze(session: Session) -> Answer:
    """Find what is inconsistent, uncovered or overdue in a scope."""
    state = read_state(session)
    context = gating.context_for(session.workspace, "analyze", state)
    findings = analysis.analyze(state, context.project, context.policy, gating.run_stage(context))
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
