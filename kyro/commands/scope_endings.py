"""scope complete, reopen, retire and discard."""

from kyro.app.brief import with_next_step
from kyro.app.change import Change, changing
from kyro.app.declaration import Person, command
from kyro.app.options import DIGEST, SCOPE, remark, switch, value
from kyro.app.session import Answer, Session, guard, read_state, require_scope, scope_name
from kyro.app.two_step import two_step
from kyro.commands.close import archive_sprint, git_at_close
from kyro.commands.quick import step_back
from kyro.commands.scopes import SCOPE_TOOL
from kyro.domain.errors import invalid, refuse_problems
from kyro.domain.model import Json, State
from kyro.domain.plan import endings
from kyro.domain.plan.requirements import unbuilt
from kyro.domain.records import debt, risks
from kyro.domain.sprint.closing import Retro, confirmations
from kyro.domain.sprint.dispositions import dispose
from kyro.domain.sprint.routing import planned_sprints
from kyro.domain.sprint.tasks import all_tasks, is_settled
from kyro.domain.text import listing, shorten
from kyro.store import archive

REASON = value("--reason", "why", required=True)
FINAL = Person("Retiring a scope is final. A person decides.", ["yes"])
SUCCESSOR = value("--superseded-by", "the scope that replaces it", metavar="SCOPE")


@command(
    "scope complete",
    SCOPE,
    remark("--summary", "what it achieved"),
    switch("--accept-open-debt", "complete it although debt is unresolved"),
    value("--reason", "why that debt can stay"),
    writes=True,
    tool=SCOPE_TOOL,
)
def complete(
    session: Session,
    name: str | None = None,
    *,
    summary: str | None = None,
    accept_open_debt: bool = False,
    reason: str | None = None,
) -> Answer:
    """Say that a scope is finished. It can be reopened."""
    if accept_open_debt and not reason:
        raise invalid("accepting open debt needs a reason", 'add --reason "why it can stay"')
    session = _aimed(session, name)
    left = [need["id"] for need in unbuilt(read_state(session))]
    without = f" with no passed work on {listing(left, 50)}" if left else ""
    guard(session, "complete_scope", f"complete the scope {session.scope}{without}")
    with changing(session, "user") as change:
        state = change.state
        if state.get("completion"):
            return change.commit(f"{state['scope']} is already completed", {"completion": state["completion"]})
        endings.complete(state, summary, reason if accept_open_debt else None, change.act)
        faults = [
            f"sprint {entry['n']}: {fault}"
            for entry in state["ledger"]
            for fault in archive.faults(session.workspace, state["scope"], entry)
        ]
        refuse_problems(faults, "closed history was changed", "kyro doctor --artifacts", "CHECKPOINT_CORRUPT")
        message = f"{state['scope']} is completed.{step_back(change)}"
        return change.commit(message, {"completion": state["completion"], **_left_behind(change, state)}, reason=reason)


@command("scope reopen", SCOPE, REASON, writes=True, tool=SCOPE_TOOL)
def reopen(session: Session, reason: str, name: str | None = None) -> Answer:
    """Go back to planning in a scope that was finished."""
    session = _aimed(session, name)
    guard(session, "complete_scope", f"reopen the scope {session.scope}")
    with changing(session, "user") as change:
        endings.reopen(change.state, reason, change.act)
        return with_next_step(change, change.commit(f"{session.scope} is open again", reason=reason))


@command(
    "scope retire",
    SCOPE,
    REASON,
    SUCCESSOR,
    DIGEST,
    example='kyro scope retire old-shop --reason "Replaced by the new shop."',
    writes=True,
    person=FINAL,
)
def retire(
    session: Session,
    reason: str,
    name: str | None = None,
    *,
    superseded_by: str | None = None,
    digest: str | None = None,
) -> Answer:
    """End a scope for good. It previews until you give the digest and --yes."""
    successor = superseded_by and require_scope(session.workspace, superseded_by)
    with two_step(_aimed(session, name), digest, [reason, successor], "retire_scope", "DIVERGED") as (change, current):
        return _retire(change, reason, successor, current, {})


@command("scope discard", SCOPE, REASON, SUCCESSOR, DIGEST, writes=True, person=FINAL)
def discard(
    session: Session,
    reason: str,
    name: str | None = None,
    *,
    superseded_by: str | None = None,
    digest: str | None = None,
) -> Answer:
    """Cancel the unfinished tasks, close the sprint as abandoned, and retire the scope. It previews first."""
    facts = {"runs": [], "unreviewedFiles": [], **git_at_close(session.workspace)}
    successor = superseded_by and require_scope(session.workspace, superseded_by)
    with two_step(_aimed(session, name), digest, [reason, successor], "retire_scope") as (change, current):
        unfinished = [task for task in all_tasks(change.state) if not is_settled(task)]
        for task in unfinished:
            dispose(change.state, task, "cancelled", reason, None, change.act)
        if sprint := change.state["activeSprint"]:
            unconfirmed = {"definitionOfDone": confirmations(sprint, [], change.act.by)}
            archive_sprint(change, Retro("abandoned", reason, reason, [], []), facts | unconfirmed)
        cancelled = [task["id"] for task in unfinished]
        if cancelled:
            change.warnings.append(f"tasks that are cancelled: {listing(cancelled, 50)}")
        return _retire(change, reason, successor, current, {"cancelledTaskIds": cancelled})


def _aimed(session: Session, name: str | None) -> Session:
    if name and session.scope and name != session.scope:
        raise invalid(f"both {name} and {session.scope} are named", "give only one of them")
    return session._replace(scope=scope_name(session._replace(scope=name or session.scope)))


def _retire(change: Change, reason: str, successor: str | None, digest: str, data: Json) -> Answer:
    state = change.state
    endings.retire(state, reason, successor, digest, change.act)
    message = f"{state['scope']} is retired for good.{step_back(change)}"
    local = change.documents.local()
    if local.get("activeScope") == state["scope"]:
        local["activeScope"] = successor
    change.is_final = True
    data = {"digest": digest, "retirement": state["retirement"], **data, **_left_behind(change, state)}
    return change.commit(message, data, reason=reason)


def _left_behind(change: Change, state: State) -> Json:
    owed, planned = debt.unresolved(state), planned_sprints(state)
    left, feared = unbuilt(state), risks.open_risks(state)
    change.warnings += [f"{need['id']} stays without passed work: {shorten(need['statement'], 200)}" for need in left]
    change.warnings += [f"{risk['id']} stays open: {shorten(risk['title'], 200)}" for risk in feared]
    if owed:
        titles = (f"{item['id']} ({item['title']})" for item in owed)
        change.warnings.append(f"debt that stays unresolved: {listing(titles, 50)}")
    if planned:
        change.warnings.append(f"planned sprints that will not run: {listing(entry['title'] for entry in planned)}")
    return {
        "unresolvedDebt": [item["id"] for item in owed],
        "plannedSprints": [entry["n"] for entry in planned],
        "unbuiltRequirements": [need["id"] for need in left],
        "openRisks": [risk["id"] for risk in feared],
    }
