"""adr: architecture decision records."""

from collections.abc import Sequence

from kyro.app.change import changing
from kyro.app.declaration import Rest, command
from kyro.app.options import argument, choice, remark, value, values
from kyro.app.session import Answer, Session, read_state
from kyro.domain.model import Adr
from kyro.domain.records import decisions
from kyro.domain.records.decisions import STATUSES
from kyro.domain.text import listing, unique
from kyro.views.records import decision_text, decisions_text

DECISION = argument("adr_id", "ID", "such as ADR-0001, or ADR-1")


@command(
    "adr add",
    value("--title", "the decision in a line", required=True),
    value("--context", "what forced a choice", required=True),
    value("--decision", "what was chosen", required=True),
    values("--consequence", "what follows from it", "consequences", required=True),
    values("--alternative", "what was not chosen", "alternatives", required=True),
    choice("--status", STATUSES, "default: accepted"),
    value("--id", "default: the next ADR number", "adr_id", "ID"),
    value("--date", "default: today", metavar="YYYY-MM-DD"),
    values("--task", "a task that it bears on", "tasks", "ID"),
    values("--debt", "a debt item that it bears on", "debt", "ID"),
    values("--rule", "a rule that it bears on", "rules", "ID"),
    values("--doc", "a document to read with it", "docs", "PATH"),
    values("--related", "a related decision", "related", "ID"),
    values("--supersedes", "a decision that it replaces", "supersedes", "ID"),
    writes=True,
    pre_approved=True,
    rest=Rest(
        "title context decision consequences alternatives status adr_id date tasks debt rules docs related supersedes"
    ),
)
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
        label = "" if status == "accepted" else f" ({status})"
        return change.commit(f"Added {adr['id']}{label}: {title}", data, reason=context)


@command(
    "adr accept",
    DECISION,
    remark("--reason", "why"),
    example="kyro adr accept ADR-0002",
    writes=True,
    pre_approved=True,
    rest=Rest("adr_id reason"),
)
def accept(session: Session, adr_id: str, *, reason: str | None = None) -> Answer:
    """Accept a decision that was proposed."""
    return _decide(session, adr_id, "accepted", reason)


@command(
    "adr reject",
    DECISION,
    value("--reason", "why", required=True),
    example='kyro adr reject ADR-0002 --reason "It needs a second database."',
    writes=True,
    pre_approved=True,
    rest=Rest("adr_id reason"),
)
def reject(session: Session, adr_id: str, reason: str) -> Answer:
    """Reject a decision that was proposed. It stays on record."""
    return _decide(session, adr_id, "rejected", reason)


def _decide(session: Session, adr_id: str, status: str, reason: str | None) -> Answer:
    with changing(session) as change:
        adr = decisions.find_adr(change.state, adr_id)
        replaced = decisions.decide(change.state, adr, status, reason, change.act)
        message = f"{adr['id']} is {status}" + (
            change.clause(f". It supersedes {listing(replaced)}") if replaced else ""
        )
        return change.commit(message, {"id": adr["id"], "adr": adr, "superseded": replaced}, reason=reason)


@command("adr show", DECISION, view=decision_text, pre_approved=True, rest=Rest("adr_id"))
def show(session: Session, adr_id: str) -> Answer:
    """Show one decision in full."""
    state = read_state(session)
    adr = decisions.find_adr(state, adr_id)
    heirs = [other["id"] for other in state["adrs"] if decisions.replaces(other, adr)]
    return Answer({"scope": state["scope"], "adr": adr, "supersededBy": heirs})


@command(
    "adr supersede",
    argument("adr_id", "ID", "the old decision"),
    value("--by --with", "the decision that replaces it", "replacement", "ID", required=True),
    example="kyro adr supersede ADR-0001 --with ADR-0004",
    writes=True,
    pre_approved=True,
    rest=Rest("adr_id replacement"),
)
def supersede(session: Session, adr_id: str, replacement: str) -> Answer:
    """Replace one decision with another that is already recorded."""
    with changing(session) as change:
        old, new = decisions.find_adr(change.state, adr_id), decisions.find_adr(change.state, replacement)
        decisions.supersede(old, new)
        return change.commit(f"{new['id']} supersedes {old['id']}", {"id": old["id"], "supersededBy": new["id"]})


@command(
    "adr list", choice("--status", STATUSES, "only these"), view=decisions_text, pre_approved=True, rest=Rest("status")
)
def list_decisions(session: Session, *, status: str | None = None) -> Answer:
    """List the scope's decisions."""
    state = read_state(session)
    return Answer({"scope": state["scope"], "adrs": [adr for adr in state["adrs"] if status in (None, adr["status"])]})
