"""scope: see the scopes, and choose one."""

from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, guard, require_scope, scope_name
from kyro.verbs.status import overview, status


def list_scopes(session: Session) -> Answer:
    """List every scope with its status and next step."""
    scopes = overview(session.workspace)
    return Answer({"activeScope": next((scope["id"] for scope in scopes if scope["active"]), None), "scopes": scopes})


def inspect(session: Session, name: str | None = None) -> Answer:
    """Show one scope in full."""
    return status(session._replace(scope=name or scope_name(session)), "full")


def set_active(session: Session, name: str) -> Answer:
    """Choose the scope that verbs act on in this clone."""
    scope = require_scope(session.workspace, name)
    guard(session, "scope_set_active", f"make {scope} the active scope")
    with changing(session) as change:
        change.documents.local()["activeScope"] = scope
        return change.commit(f"The active scope is {scope}", {"activeScope": scope}, traced=False)
