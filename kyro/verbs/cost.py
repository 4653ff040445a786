"""cost: what unattended runs have spent."""

from kyro.domain.cost import totals
from kyro.store import trace
from kyro.verbs.session import Answer, Session, scope_name


def cost(session: Session, *, sprint: int | None = None) -> Answer:
    """Total the tokens, money and time of `kyro run`'s workers, by sprint, role and task."""
    scope = scope_name(session)
    events, _ = trace.read(session.workspace, scope)
    return Answer({"scope": scope, **totals(events, sprint)})
