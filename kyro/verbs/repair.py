"""repair: mend what can be mended without losing anything."""

from kyro.domain import repair as mending
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, guard, has_scope


def repair(session: Session) -> Answer:
    """Renumber repeated ids, drop dead references, break cycles, and derive every status again."""
    guard(session, "repair_scope", "repair the scope")
    with changing(session) as change:
        state = change.state if has_scope(session) else None
        mended = mending.repair(state) if state else []
        mended += mending.repair_project(change.documents.project(), state)
        message = f"Repaired: {'; '.join(mended)}" if mended else "No record needed repair; statuses are derived again"
        return change.commit(message, {"repairs": mended})
