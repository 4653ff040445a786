"""check tolerate: going on with a suite that was red before the work began."""

from collections.abc import Callable

from kyro.app.change import changing, diverged
from kyro.app.declaration import Person, command
from kyro.app.options import TIMEOUT, argument, value
from kyro.app.run_checks import Result, run_command, stored_name
from kyro.app.session import Answer, Session, guard, has_scope, scope_name
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence import checks, tolerance
from kyro.domain.text import counted, listing
from kyro.proof import git
from kyro.proof.changes import since_commit
from kyro.proof.contents import Contents
from kyro.proof.experiment.change import Subject
from kyro.proof.experiment.old_failures import failing_already
from kyro.store.load import load_project


@command(
    "check tolerate",
    argument("check_id", "ID", "its name"),
    value("--reason", "why the tests may fail for now"),
    TIMEOUT,
    example="kyro check tolerate test",
    writes=True,
    runs_commands=True,
    person=Person("A person decides whether work goes on while tests fail."),
)
def tolerate(session: Session, check_id: str, *, reason: str | None = None, timeout: float | None = None) -> Answer:
    """Run a check, and accept the tests that fail on the last commit too. Any other failure still refuses."""
    workspace, root = session.workspace, session.workspace.root
    project = load_project(workspace)
    command = checks.check_command(checks.require_check(project, check_id), project)
    scope = scope_name(session) if has_scope(session) else None
    guard(session, "change_checks", f"tolerate the failing tests of the check {check_id}")
    edits = since_commit(workspace, git.commit_id(root)) if git.is_repository(root) else {}
    result = run_command(session, command, timeout)
    names = _tolerable(session, result, Subject(root, Contents(workspace), edits))
    with changing(session._replace(scope=scope), "user") as change:
        check = checks.require_check(change.documents.project(), check_id)
        if check["run"] != command.run:
            raise diverged(f"the check {check_id}")
        tolerance.tolerate(check, names)
        debt = tolerance.open_debt(change.state, check, names, reason)["id"] if scope else None
        if debt is None:
            change.warnings.append("there is no scope yet, so no debt was opened; `kyro check list` shows the tests")
        if others := [name for name in map(stored_name, result.new_failures) if name not in names]:
            change.warnings.append(f"not tolerated, since they fail only with uncommitted work: {listing(others, 5)}")
        message = f"The check {check['id']} now tolerates {counted(len(names), 'failing test')}: {listing(names, 5)}"
        data = {"id": check["id"], "tolerated": names, "debtId": debt}
        return change.commit(message + (f". {debt} keeps track of it" if debt else ""), data, reason=reason)


def _tolerable(session: Session, result: Result, subject: Subject) -> list[str]:
    if not result.failure:
        raise invalid(f"{result.headline}, so there is nothing to tolerate", "kyro check list")
    if not any(failure.file or name in result.check.results for name, failure in result.new_failures.items()):
        message = f"{result.headline} and names no failed test, and only tests can be tolerated\n{result.output}"
        raise KyroError("CHECK_FAILED", message.strip(), "mend what it reports, or have it write a JUnit report")
    if not (names := failing_already(subject, result.check, result.new_failures, session.show)):
        message = f"Kyro could not show that these fail on the last commit too: {listing(result.new_failures, 5)}"
        raise KyroError("CHECK_FAILED", message, "mend them, or stash your uncommitted work and run this again")
    return [stored_name(name) for name in names]


def remedy_for(session: Session, subject: Subject | None, usual: str) -> Callable[[Result], str]:
    """What to do about a failed check, which depends on whether its tests were failing before the change."""

    def remedy(result: Result) -> str:
        failures = result.new_failures
        old = failing_already(subject, result.check, failures, session.show) if subject and failures else []
        if not old:
            return usual
        said = "These tests fail" if len(old) == len(failures) else f"{listing(map(stored_name, old), 3)} failed"
        way_on = f"`kyro check tolerate {result.command.check_id or 'ID'}`"
        offer = f", or have a person accept that with {way_on}" if session.workspace.exists else ""
        return f"{said} without this change too. Mend that{offer}. {usual}"

    return remedy
