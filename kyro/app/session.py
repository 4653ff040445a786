"""Who is calling and from where, which scope they mean, and what a verb gives back."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

from kyro.app.sparse_checkout import require_workspace_checked_out
from kyro.domain.errors import Code, KyroError
from kyro.domain.model import Act, Json, State
from kyro.domain.sprint.owners import own_name
from kyro.domain.sprint.routing import route
from kyro.domain.text import listing
from kyro.log import note
from kyro.store.load import Reading, load_local, load_policy, load_state, read_scope
from kyro.store.settings import setting
from kyro.store.summaries import summaries
from kyro.store.workspace import Workspace

AnswerPhase = Literal["result", "preview", "applied", "noop"]


class Answer(NamedTuple):
    data: Json
    phase: AnswerPhase = "result"
    # A verb that reports on something, such as `analyze`, has data to show even when the news is bad.
    failure: KyroError | None = None


class Session(NamedTuple):
    workspace: Workspace
    cwd: Path
    command: str
    surface: str = "cli"
    scope: str | None = None
    actor: str | None = None
    reason: str | None = None
    dry_run: bool = False
    yes: bool = False
    # Puts a question to the person at the terminal, if there is one, and returns what they type.
    prompt: Callable[[str], str] | None = None
    show: Callable[[str], None] = lambda line: None

    def act(self, role: str = "agent") -> Act:
        return Act(self.actor or setting(self.workspace, "actor") or role, now())

    @property
    def agent(self) -> str | None:
        """The name by which the caller's own tasks are known, if it has one."""
        return own_name(self.actor) or own_name(setting(self.workspace, "actor"))

    def phase(self, changed: bool) -> AnswerPhase:
        if self.dry_run:
            return "preview"
        return "applied" if changed else "noop"

    def agrees(self, question: str) -> bool:
        return self.yes or self.says_yes(question)

    def says_yes(self, question: str) -> bool:
        return self.prompt is not None and self.prompt(f"{question} [y/N]").lower() in ("y", "yes")


def now() -> str:
    seconds, milliseconds = divmod(time.time_ns() // 10**6, 1000)
    return time.strftime(f"%Y-%m-%dT%H:%M:%S.{milliseconds:03}Z", time.gmtime(seconds))


def guard(session: Session, operation: str, doing: str, unconfirmed: Code = "CONFIRMATION_REQUIRED") -> None:
    """Refuse an operation, or ask to confirm it, as the policy says. Call this before the lock, since it may wait."""
    level = load_policy(session.workspace).levels[operation]
    if level == "blocked":
        remedy = f'the team can add "{operation}" to "allow" in .agents/kyro/policy.json'
        raise KyroError("POLICY_BLOCKED", f"the policy blocks {operation}", remedy)
    if level == "confirm" and not session.dry_run and not session.agrees(f"{doing[0].upper()}{doing[1:]}?"):
        raise KyroError(unconfirmed, f"confirm to {doing}", "run the same command with --yes")


def default_scope(workspace: Workspace) -> str | None:
    """The active scope, else the only unfinished one, else the only one."""
    active = load_local(workspace).get("activeScope")
    scopes = workspace.scopes()
    if active in scopes:
        return str(active)
    if len(scopes) > 1:
        scopes = [scope for scope, summary in summaries(workspace).items() if summary["nextAction"] != "done"]
    return scopes[0] if len(scopes) == 1 else None


def is_finished(workspace: Workspace, scope: str) -> bool:
    """Return whether the scope's work is done. A damaged scope counts as unfinished."""
    try:
        return route(load_state(workspace, scope)).action == "done"
    except KyroError:
        return False


def scope_to_name(workspace: Workspace, scope: str) -> str | None:
    """Return the scope if a command needs `--scope` to reach it, else None."""
    return None if default_scope(workspace) == scope else scope


def require_scope(workspace: Workspace, name: str) -> str:
    scopes = workspace.scopes()
    for spelling in (name, name.lower()):
        if spelling in scopes:
            return spelling
    raise KyroError("SCOPE_NOT_FOUND", f"there is no scope {name}; there are: {listing(scopes)}", "kyro scope list")


def scope_name(session: Session) -> str:
    scope = _chosen_scope(session)
    note("scope", name=scope, named=bool(session.scope))
    return scope


def _chosen_scope(session: Session) -> str:
    workspace = session.workspace
    if session.scope:
        return require_scope(workspace, session.scope)
    if scope := default_scope(workspace):
        return scope
    if scopes := workspace.scopes():
        remedy = f"add --scope {scopes[0]}, or choose once: kyro scope set-active {scopes[0]} --yes"
        raise KyroError("SCOPE_NOT_FOUND", f"no scope is active, and there are several: {listing(scopes)}", remedy)
    require_not_left_out(session)
    raise KyroError("SCOPE_NOT_FOUND", "there is no scope yet", "kyro next" if workspace.exists else "kyro init")


def require_not_left_out(session: Session) -> None:
    """Refuse if the workspace is missing only because a sparse checkout left it out."""
    if not session.workspace.exists:
        require_workspace_checked_out(session.workspace, session.cwd)


def read_chosen(session: Session) -> Reading:
    return read_scope(session.workspace, scope_name(session))


def read_state(session: Session) -> State:
    return read_chosen(session).state


def has_scope(session: Session) -> bool:
    return bool(session.scope or session.workspace.scopes())


def read_state_if_any(session: Session) -> State | None:
    return read_state(session) if has_scope(session) else None
