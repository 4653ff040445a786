"""repair: mend what can be mended without losing anything."""

from kyro.app.change import changing
from kyro.app.declaration import Tool, command
from kyro.app.session import Answer, Session, guard, has_scope
from kyro.domain.versions import repair as mending


@command(
    "repair",
    example="kyro repair --dry-run",
    writes=True,
    tool=Tool(
        "repair_scope",
        "Mend broken links. Previews unless confirm.",
        "confirm=yes scope",
        previews_unless_confirmed=True,
    ),
)
def repair(session: Session) -> Answer:
    """Renumber repeated ids, drop dead references, break cycles, and derive every status again."""
    guard(session, "repair_scope", "repair the scope")
    with changing(session) as change:
        state = change.state if has_scope(session) else None
        mended = mending.repair(state) if state else []
        mended += mending.repair_project(change.documents.project(), state)
        message = f"Repaired: {'; '.join(mended)}" if mended else "No record needed repair; statuses are derived again"
        return change.commit(message, {"repairs": mended})
