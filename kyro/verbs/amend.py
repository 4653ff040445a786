"""plan --update-active and plan --roadmap: change the plan in place."""

from collections.abc import Iterator
from contextlib import contextmanager

from kyro.domain import amending, debt, roadmap
from kyro.domain.errors import KyroError, refuse_problems
from kyro.domain.grades import MUST_BE_PROVEN
from kyro.domain.model import Json, State
from kyro.domain.routing import planned_sprints
from kyro.domain.tasks import all_tasks, risk, sprint_tasks
from kyro.domain.text import counted, listing
from kyro.store import archive, schemas
from kyro.verbs.brief import with_next_step
from kyro.verbs.inputs import Source, input_name, read_input
from kyro.verbs.plan import named_scope, require_provable
from kyro.verbs.session import Answer, Session, guard
from kyro.verbs.two_step import two_step


def update_active(session: Session, source: Source, digest: str | None) -> Answer:
    session, given, warnings = _read(session, source, "update-active")
    with _naming(warnings), two_step(session, digest, given, "amend_plan") as (change, current):
        state = change.state
        _require_open(state)
        was_reviewed = [task for task in all_tasks(state) if risk(task) != "low"]
        needed_proof = [task for task in all_tasks(state) if task.get("kind") in MUST_BE_PROVEN]
        closed = (
            archive.closed_sprints(session.workspace, state) if {"requirements", "scenarios"} & given.keys() else []
        )
        delivered = {
            name
            for sprint in closed
            for task in sprint_tasks(sprint)
            if task["status"] == "done"
            for name in task.get("scenario_refs", [])
        }
        impact = amending.amend(state, given, delivered, change.act)
        voided, removed = impact["invalidatedTaskIds"], impact["removedChecks"]
        change.warnings += warnings + [f"{check['taskId']} loses the check `{check['command']}`" for check in removed]
        if lowered := [task["id"] for task in was_reviewed if risk(task) == "low"]:
            change.warnings.append(f"now low-risk, so passing on checks alone: {listing(lowered)}")
        if excused := [task["id"] for task in needed_proof if task["kind"] not in MUST_BE_PROVEN]:
            change.warnings.append(f"no longer a feature or fix, so no test has to fail first: {listing(excused)}")
        if removed:
            guard(session._replace(yes=True), "change_checks", "change the checks")
            require_provable(change)
        amending.log_evolution(
            state, given["reason"], impact["changes"], change.act, voided=voided, removedChecks=removed
        )
        message = f"{counted(len(impact['changes']), 'change')} to the plan; passes that fall: {listing(voided, 50)}"
        return with_next_step(change, change.commit(message, {"digest": current, **impact}, reason=given["reason"]))


def update_roadmap(session: Session, source: Source, digest: str | None) -> Answer:
    session, given, warnings = _read(session, source, "roadmap")
    with _naming(warnings), two_step(session, digest, given, "amend_plan") as (change, current):
        state = change.state
        _require_open(state)
        changes = roadmap.revise(state, given)
        amending.log_evolution(state, given["reason"], changes, change.act)
        change.warnings += warnings
        if stranded := [
            item["id"] for item in debt.unresolved(state) if item["targetSprint"] in given.get("cancel", [])
        ]:
            change.warnings.append(f"due in a cancelled sprint, and still unresolved: {listing(stranded)}")
        data = {"digest": current, "changes": changes, "roadmap": state["roadmap"]["sprints"]}
        message = f"{counted(len(changes), 'change')} to the roadmap; {len(planned_sprints(state))} planned"
        return with_next_step(change, change.commit(message, data, reason=given["reason"]))


@contextmanager
def _naming(ignored_keys: list[str]) -> Iterator[None]:
    """A misspelt key is the usual reason that an input is refused for changing nothing."""
    try:
        yield
    except KyroError as error:
        if error.code == "INVALID_INPUT":
            error.message = "\n  ".join([error.message, *ignored_keys])
        raise


def _read(session: Session, source: Source, kind: str) -> tuple[Session, Json, list[str]]:
    example = f"kyro plan --{kind} --example"
    given = read_input(session, source, example)
    problems, warnings = schemas.tidy_input(kind, given)
    refuse_problems(
        problems, f"{input_name(source)} cannot be applied", f"correct those; for a valid input, see: {example}"
    )
    return session._replace(scope=named_scope(session, given)), given, warnings


def _require_open(state: State) -> None:
    if state.get("completion"):
        raise KyroError("NOT_READY_TO_PLAN", f"{state['scope']} is completed", 'kyro scope reopen --reason "why" --yes')
