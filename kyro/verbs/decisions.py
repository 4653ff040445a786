"""adr: architecture decision records."""

from collections.abc import Sequence

from kyro.domain import decisions
from kyro.domain.model import Adr
from kyro.domain.text import unique
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, read_state


def add(
    session: Session,
    title: str,
    context: str,
    decision: str,
    consequences: Sequence[str],
    alternatives: Sequence[str],
    *,
    adr_id: str | None = None,
    status: str = "accepted",
    date: str | None = None,
    tasks: Sequence[str] = (),
    debt: Sequence[str] = (),
    rules: Sequence[str] = (),
    docs: Sequence[str] = (),
    related: Sequence[str] = (),
    supersedes: Sequence[str] = (),
) -> Answer:
    """Record an architecture decision."""
    links = {
        "tasks": tasks,
        "debt": debt,
        "conventions": rules,
        "docs": docs,
        "adrs": related,
        "supersedes": supersedes,
    }
    with changing(session) as change:
        adr: Adr = {
            "id": adr_id or decisions.next_adr_id(change.state),
            "title": title,
            "status": status,
            "date": decisions.parse_date(date or change.act.date),
            "context": context,
            "decision": decision,
            "consequences": list(consequences),
            "alternatives": list(alternatives),
        }
        if any(links.values()):
            adr["links"] = {kind: unique(names) for kind, names in links.items() if names}
        decisions.add_adr(change.state, change.documents.project(), adr)
        data = {"id": adr["id"], "adr": adr, "affectedTaskIds": list(tasks)}
        return change.commit(f"Added {adr['id']}: {title}", data, reason=context)


def supersede(session: Session, adr_id: str, replacement: str) -> Answer:
    """Replace one decision with another that is already recorded."""
    with changing(session) as change:
        old, new = decisions.find_adr(change.state, adr_id), decisions.find_adr(change.state, replacement)
        decisions.supersede(old, new)
        return change.commit(f"{new['id']} supersedes {old['id']}", {"id": old["id"], "supersededBy": new["id"]})


def list_decisions(session: Session, *, status: str | None = None) -> Answer:
    """List the scope's decisions."""
    state = read_state(session)
    return Answer({"scope": state["scope"], "adrs": [adr for adr in state["adrs"] if status in (None, adr["status"])]})
