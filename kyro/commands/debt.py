"""debt: record what is owed, and move it along."""

from kyro.app.change import Change, changing
from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import argument, choice, number, remark, value
from kyro.app.session import Answer, Session, read_state
from kyro.domain.model import Debt
from kyro.domain.records import debt
from kyro.domain.records.debt import PRIORITIES, STATUSES
from kyro.domain.sprint.routing import planned_sprints
from kyro.views.records import debt_text

DEBT_TOOL = Tool(
    "debt", "Record or move debt. target is a sprint number.", "id=debt_id title priority target note scope"
)
ITEM = argument("debt_id", "ID", "such as debt-1")


@command(
    "debt add",
    value("--title", "what is owed", required=True),
    choice("--priority", PRIORITIES, "default: medium"),
    number("--target", "the sprint that it is due in"),
    remark("--note", "why it was left"),
    example='kyro debt add --title "Fractions are not read" --priority high --target 2',
    writes=True,
    pre_approved=True,
    rest=Rest("title priority target note"),
    tool=DEBT_TOOL,
)
def add(
    session: Session, title: str, *, priority: str = "medium", target: int | None = None, note: str | None = None
) -> Answer:
    """Record work that is known and not done."""
    with changing(session) as change:
        item = debt.add(change.state, title, priority, target, note or "")
        return _commit(change, item, f"Added {item['id']}: {title}", note)


@command("debt start", ITEM, writes=True, pre_approved=True, rest=Rest("debt_id"), tool=DEBT_TOOL)
def start(session: Session, debt_id: str) -> Answer:
    """Mark an item as being worked on."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.start(item)
        return _commit(change, item, f"{item['id']} is in progress")


@command(
    "debt resolve",
    ITEM,
    remark("--note", "how it was settled"),
    writes=True,
    pre_approved=True,
    rest=Rest("debt_id note"),
    tool=DEBT_TOOL,
)
def resolve(session: Session, debt_id: str, *, note: str | None = None) -> Answer:
    """Mark an item as settled. It stays on record."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.resolve(item, note)
        return _commit(change, item, f"{item['id']} is resolved", note)


@command(
    "debt defer",
    ITEM,
    number("--target", "the later sprint", required=True),
    value("--note", "why", required=True),
    writes=True,
    pre_approved=True,
    rest=Rest("debt_id target note"),
    tool=DEBT_TOOL,
)
def defer(session: Session, debt_id: str, target: int, note: str) -> Answer:
    """Put an item off until a later sprint."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.defer(change.state, item, target, note)
        if all(planned["n"] != target for planned in planned_sprints(change.state)):
            change.warnings.append(f"no sprint {target} is planned; to add one: kyro plan --roadmap --example")
        return _commit(change, item, f"{item['id']} is deferred to sprint {target}", note)


@command(
    "debt escalate",
    ITEM,
    choice("--priority", PRIORITIES, "a higher one", required=True),
    writes=True,
    pre_approved=True,
    rest=Rest("debt_id priority"),
    tool=DEBT_TOOL,
)
def escalate(session: Session, debt_id: str, priority: str) -> Answer:
    """Raise an item's priority."""
    with changing(session) as change:
        item = debt.find_debt(change.state, debt_id)
        debt.escalate(item, priority)
        return _commit(change, item, f"{item['id']} is now {priority}")


@command(
    "debt list",
    choice("--status", STATUSES, "only these"),
    view=debt_text,
    pre_approved=True,
    rest=Rest("status"),
    tool=DEBT_TOOL,
)
def list_debt(session: Session, *, status: str | None = None) -> Answer:
    """List the scope's debt."""
    state = read_state(session)
    items = [item for item in debt.all_debt(state) if status in (None, item["status"])]
    return Answer({"scope": state["scope"], "debt": items})


def _commit(change: Change, item: Debt, message: str, note: str | None = None) -> Answer:
    return change.commit(message, {"id": item["id"], "debt": debt.filled(item)}, reason=note)
