"""Amend the plan of a scope, and warn of each way in which that asks less of the work."""

from kyro.app.brief import with_next_step
from kyro.app.change import Change
from kyro.app.planning import require_provable
from kyro.app.session import Answer, guard
from kyro.domain.errors import KyroError
from kyro.domain.evidence.grades import MUST_BE_PROVEN
from kyro.domain.model import Json, State
from kyro.domain.plan import amending
from kyro.domain.records.grounds import lacking_decisions
from kyro.domain.sprint.tasks import all_tasks, risk, sprint_tasks
from kyro.domain.text import counted, listing
from kyro.store import archive


def amend(change: Change, given: Json, digest: str) -> Answer:
    """Apply a valid input of `plan --update-active`. `digest` is that of the preview."""
    state = change.state
    require_open(state)
    risks = {task["id"]: risk(task) for task in all_tasks(state)}
    needed_proof = [task for task in all_tasks(state) if task.get("kind") in MUST_BE_PROVEN]
    impact = amending.amend(state, given, _delivered(change, given), change.act)
    voided, removed = impact["invalidatedTaskIds"], impact["removedChecks"]
    change.warnings += [f"{check['taskId']} loses the check `{check['command']}`" for check in removed]
    with_new_risk = [task for task in all_tasks(state) if risk(task) != risks[task["id"]]]
    if lowered := [task["id"] for task in with_new_risk if risk(task) == "low"]:
        change.warnings.append(f"now low-risk, so passing on checks alone: {listing(lowered)}")
    change.warnings += lacking_decisions(state, with_new_risk)
    if excused := [task["id"] for task in needed_proof if task["kind"] not in MUST_BE_PROVEN]:
        change.warnings.append(f"no longer a feature or fix, so no test has to fail first: {listing(excused)}")
    if removed:
        guard(change.session._replace(yes=True), "change_checks", "change the checks")
        require_provable(change)
    reason = amending.reason_for(given)
    amending.log_evolution(state, reason, impact["changes"], change.act, voided=voided, removedChecks=removed)
    message = f"Made {counted(len(impact['changes']), 'change')} to the plan; passes that fall: {listing(voided, 50)}"
    return with_next_step(change, change.commit(message, {"digest": digest, **impact}, reason=reason))


def require_open(state: State) -> None:
    if state.get("completion"):
        raise KyroError("NOT_READY_TO_PLAN", f"{state['scope']} is completed", 'kyro scope reopen --reason "why" --yes')


def _delivered(change: Change, given: Json) -> set[str]:
    """Return the scenarios that closed sprints delivered. The archives are read only if the input could reword one."""
    if not {"requirements", "scenarios"} & given.keys():
        return set()
    tasks = (
        t for sprint in archive.closed_sprints(change.session.workspace, change.state) for t in sprint_tasks(sprint)
    )
    return {name for task in tasks if task["status"] == "done" for name in task.get("scenario_refs", [])}
