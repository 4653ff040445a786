"""scope: see the scopes, and choose one."""

from kyro.app.change import changing
from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import SCOPE, argument
from kyro.app.session import Answer, Session, guard, require_scope, scope_name
from kyro.commands.status import overview, status
from kyro.views.status import scopes_text, status_text
from kyro.views.terminal import drawn

SCOPE_TOOL = Tool("scope", "Choose, complete or reopen a scope.", "name reason accept_open_debt confirm=yes")


@command(
    "scope list",
    view=scopes_text,
    terminal_view=drawn(scopes_text),
    pre_approved=True,
    rest=Rest(),
    tool=Tool("scope_list", "Every scope and its next step."),
)
def list_scopes(session: Session) -> Answer:
    """List every scope with its status and next step."""
    scopes = overview(session.workspace)
    return Answer({"activeScope": next((scope["id"] for scope in scopes if scope["active"]), None), "scopes": scopes})


@command(
    "scope inspect",
    SCOPE,
    view=status_text,
    terminal_view=drawn(status_text),
    pre_approved=True,
    rest=Rest("name"),
    tool=Tool("scope_inspect", "A scope's tasks, roadmap and debt.", "scope"),
)
def inspect(session: Session, name: str | None = None) -> Answer:
    """Show one scope in full."""
    return status(session._replace(scope=name or scope_name(session)), "full")


@command("scope set-active", argument("name", "SCOPE", "its name"), writes=True, tool=SCOPE_TOOL)
def set_active(session: Session, name: str) -> Answer:
    """Choose the scope that verbs act on in this clone."""
    scope = require_scope(session.workspace, name)
    guard(session, "scope_set_active", f"make {scope} the active scope")
    with changing(session) as change:
        change.documents.local()["activeScope"] = scope
        return change.commit(f"The active scope is {scope}", {"activeScope": scope}, traced=False)
