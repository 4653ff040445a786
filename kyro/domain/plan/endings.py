"""Complete, reopen or retire a scope. A completed scope can be reopened, and a retired one cannot."""

from kyro.domain.digests import digest
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Act, Json, State
from kyro.domain.plan.planning import require_no_sprint
from kyro.domain.plan.requirements import unbuilt
from kyro.domain.records.debt import unresolved
from kyro.domain.sprint.routing import route
from kyro.domain.sprint.tasks import sprint_number
from kyro.domain.text import listing


def complete(state: State, summary: str | None, debt_accepted_because: str | None, act: Act) -> None:
    """Mark the scope as completed. Unresolved debt, even if deferred, needs a reason, since no sprint follows."""
    require_no_sprint(state)
    completion: Json = {"completedAt": act.at, "by": act.by} | ({"summary": summary} if summary else {})
    if owed := unresolved(state):
        if debt_accepted_because is None:
            remedy = f'kyro debt resolve {owed[0]["id"]}, or add --accept-open-debt --reason "why it can stay"'
            raise KyroError("BLOCKING_FINDINGS", f"debt is unresolved: {listing(item['id'] for item in owed)}", remedy)
        accepted = {"reason": debt_accepted_because, "items": owed, "debtCollectionSha256": digest(state["debt"])}
        completion["debtAcceptance"] = accepted
    if left := unbuilt(state):
        completion["unbuiltRequirements"] = [{"id": need["id"], "statement": need["statement"]} for need in left]
    state["completion"] = completion


def reopen(state: State, reason: str, act: Act) -> None:
    if route(state).action not in ("done", "await_scope_completion"):
        raise invalid(f"{state['scope']} has not ended", "kyro next")
    # A scope with no planned sprint left is done, even though it has no completion on record.
    implied = {"completedAt": state["ledger"][-1]["closedAt"] if state["ledger"] else act.at, "by": "kyro"}
    entry = {"reopenedAt": act.at, "by": act.by, "reason": reason, "afterSprint": sprint_number(state)}
    state.setdefault("completionHistory", []).append(entry | {"completion": state.pop("completion", None) or implied})


def retire(state: State, reason: str, successor: str | None, approved: str, act: Act) -> None:
    if sprint := state["activeSprint"]:
        remedy = 'close it, or cancel its work as well: kyro scope discard --reason "why"'
        raise KyroError("SPRINT_ALREADY_ACTIVE", f"sprint {sprint['n']} of {state['scope']} is still active", remedy)
    if successor == state["scope"]:
        raise invalid("a scope cannot supersede itself", "name the scope that replaces it")
    retirement: Json = {
        "status": "retired",
        "reason": reason,
        "retiredAt": act.at,
        "by": act.by,
        "planDigest": approved,
    }
    if successor:
        retirement["supersededBy"] = successor
    if completion := state.pop("completion", None):
        retirement["previousCompletion"] = completion
    state["retirement"] = retirement
