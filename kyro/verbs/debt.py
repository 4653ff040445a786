"""debt: record what is owed, and move it along."""

from kyro.domain import debt
from kyro.domain.model import Debt
from kyro.domain.routing import planned_sprints
from kyro.verbs.change import Change, changing
from kyro.verbs.session import Answer, Session, read_state


def add(
    session: Session, title: str, *, priority: str = "medium", target: int | None = None, note: str | None = None
) -> Answer:
    """Record work that is known and not done."""
    with changing(session) as change:
        item = debt.add(change.state, title, priority, target, note or "")
        return _commit(change, item, f"Added {item['id']}: {title}", note)


def start(session: Session, debt_id: str) -> Answer:
    """Mark an item as being worked on."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.start(item)
        return _commit(change, item, f"{item['id']} is in progress")


def resolve(session: Session, debt_id: str, *, note: str | None = None) -> Answer:
    """Mark an item as settled. It stays on record."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.resolve(item, note)
        return _commit(change, item, f"{item['id']} is resolved", note)


def defer(session: Session, debt_id: str, target: int, note: str) -> Answer:
    """Put an item off until a later sprint."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.defer(change.state, item, target, note)
        if all(planned["n"] != target for planned in planned_sprints(change.state)):
            change.warnings.append(f"no sprint {target} is planned; to add one: kyro plan --roadmap --example")
        return _commit(change, item, f"{item['id']} is deferred to sprint {target}", note)


def escalate(session: Session, debt_id: str, priority: str) -> Answer:
    """Raise an item's priority."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.escalate(item, priority)
        return _commit(change, item, f"{item['id']} is now {priority}")


def list_debt(session: Session, *, status: str | None = None) -> Answer:
    """List the scope's debt."""
    state = read_state(session)
    items = [item for item in debt.all_debt(state) if status in (None, item["status"])]
    return Answer({"scope": state["scope"], "debt": items})


def _commit(change: Change, item: Debt, message: str, note: str | None = None) -> Answer:
    return change.commit(message, {"id": item["id"], "debt": debt.filled(item)}, reason=note)
