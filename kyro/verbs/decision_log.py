"""decision: the log of everyday judgements."""

from collections.abc import Sequence

from kyro.domain import decision_log
from kyro.domain.events import is_task_named
from kyro.domain.model import LoggedDecision
from kyro.domain.tasks import find_task, sprint_number
from kyro.domain.text import unique
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, read_state


def add(
    session: Session,
    decision: str,
    rationale: str,
    *,
    alternatives: Sequence[str] = (),
    confidence: str | None = None,
    tasks: Sequence[str] = (),
) -> Answer:
    """Log a judgement with its rationale. One that shapes the architecture belongs in `kyro adr add`."""
    with changing(session) as change:
        state = change.state
        entry: LoggedDecision = {
            "id": decision_log.next_decision_id(state),
            "decision": decision,
            "rationale": rationale,
            "alternatives": list(alternatives),
            "tasks": unique(find_task(state, name)["id"] for name in tasks),
            "sprint": sprint_number(state),
            "by": change.act.by,
            "at": change.act.at,
        }
        if confidence:
            entry["confidence"] = decision_log.parse_confidence(confidence)
        decision_log.log(state, entry)
        data = {"id": entry["id"], "decision": entry, "affectedTaskIds": entry["tasks"]}
        return change.commit(f"Logged {entry['id']}: {decision}", data, reason=rationale)


def list_logged(session: Session, *, task_id: str | None = None) -> Answer:
    """List the judgements that were logged in a scope."""
    state = read_state(session)
    entries = decision_log.logged_decisions(state)
    if task_id:
        entries = [entry for entry in entries if is_task_named(task_id, entry["tasks"], entry["sprint"])]
    return Answer({"scope": state["scope"], "decisions": entries})
