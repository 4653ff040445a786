"""cost: what unattended runs have spent."""

from kyro.app.declaration import Rest, command
from kyro.app.options import number
from kyro.app.session import Answer, Session, scope_name
from kyro.domain.sprint.cost import totals
from kyro.store import trace
from kyro.views.cost import cost_text


@command("cost", number("--sprint", "only this sprint"), view=cost_text, rest=Rest("sprint"))
def cost(session: Session, *, sprint: int | None = None) -> Answer:
    """Total the tokens, money and time of `kyro run`'s workers, by sprint, role and task."""
    scope = scope_name(session)
    events, _ = trace.read(session.workspace, scope)
    return Answer({"scope": scope, **totals(events, sprint)})
