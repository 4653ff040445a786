"""decision: the log of everyday judgements."""

from collections.abc import Sequence

from kyro.app.change import changing
from kyro.app.declaration import Rest, command
from kyro.app.options import value, values
from kyro.app.session import Answer, Session, read_state
from kyro.domain.model import LoggedDecision
from kyro.domain.records import decision_log
from kyro.domain.records.events import is_task_named
from kyro.domain.sprint.tasks import find_task, sprint_number
from kyro.domain.text import unique
from kyro.views.audit import decisions_text


@command(
    "decision add",
    value("--decision", "what was chosen", required=True),
    value("--rationale", "why", required=True),
    values("--alternative", "what was not chosen", "alternatives"),
    value("--confidence", "low, medium, high, or a share such as 0.8", metavar="LEVEL"),
    values("--task", "a task that it bears on", "tasks", "ID"),
    example='kyro decision add --decision "Store cents" --rationale "Floats round" --confidence high --task T1',
    writes=True,
    pre_approved=True,
)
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


@command(
    "decision list",
    value("--task", "only those about this task", "task_id", "ID"),
    view=decisions_text,
    pre_approved=True,
    rest=Rest("task_id"),
)
def list_logged(session: Session, *, task_id: str | None = None) -> Answer:
    """List the judgements that were logged in a scope."""
    state = read_state(session)
    entries = decision_log.logged_decisions(state)
    if task_id:
        entries = [entry for entry in entries if is_task_named(task_id, entry["tasks"], entry["sprint"])]
    return Answer({"scope": state["scope"], "decisions": entries})
