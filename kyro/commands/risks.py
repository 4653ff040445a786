"""risk: record what may go wrong, and settle it."""

from collections.abc import Sequence

from kyro.app.change import Change, changing
from kyro.app.declaration import Rest, command
from kyro.app.options import argument, value, values
from kyro.app.session import Answer, Session, read_state
from kyro.domain.model import Risk
from kyro.domain.plan.requirements import find_requirement
from kyro.domain.records import risks
from kyro.domain.sprint.tasks import find_task
from kyro.views.records import risks_text


@command(
    "risk add",
    value("--title", "what may go wrong", required=True),
    value("--response", "what is done about it", required=True),
    values("--task", "a task that it bears on", "tasks", "ID"),
    values("--requirement", "a requirement whose tasks it bears on", "requirements", "ID"),
    example='kyro risk add --title "Old links may break" --response "Test a sample of real ones" --task T1',
    writes=True,
    pre_approved=True,
    rest=Rest("title response tasks requirements"),
)
def add(
    session: Session, title: str, response: str, *, tasks: Sequence[str] = (), requirements: Sequence[str] = ()
) -> Answer:
    """Record a risk with its response. If it names no task or requirement, it reaches the brief of every task."""
    with changing(session) as change:
        state = change.state
        task_ids = [find_task(state, name)["id"] for name in tasks]
        requirement_ids = [find_requirement(state, name)["id"] for name in requirements]
        risk = risks.add(state, title, response, task_ids, requirement_ids)
        return _commit(change, risk, f"Added {risk['id']}: {title}", response)


@command(
    "risk settle",
    argument("risk_id", "ID", "such as risk-1"),
    value("--note", "why it no longer threatens", required=True),
    example='kyro risk settle risk-1 --note "All 200 sampled links resolve."',
    writes=True,
    pre_approved=True,
    rest=Rest("risk_id note"),
)
def settle(session: Session, risk_id: str, note: str) -> Answer:
    """Say that a risk is dealt with. A close carries the others into the next sprint."""
    with changing(session) as change:
        risk = risks.find_risk(change.state, risk_id)
        risks.settle(change.state, risk, note, change.act)
        return _commit(change, risk, f"{risk['id']} is settled", note)


@command("risk list", view=risks_text, pre_approved=True, rest=Rest())
def list_risks(session: Session) -> Answer:
    """List the scope's risks."""
    state = read_state(session)
    return Answer({"scope": state["scope"], "risks": risks.listed(state)})


def _commit(change: Change, risk: Risk, message: str, reason: str) -> Answer:
    return change.commit(message, {"id": risk["id"], "risk": risks.with_status(change.state, risk)}, reason=reason)
