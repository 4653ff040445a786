"""check: the commands that prove work in this project."""

from collections.abc import Sequence

from kyro.app.change import changing
from kyro.app.declaration import Person, Rest, command
from kyro.app.options import argument, number, value, values
from kyro.app.session import Answer, Session, guard
from kyro.domain.errors import invalid
from kyro.domain.evidence import checks
from kyro.domain.text import listing, unique
from kyro.store.load import load_project
from kyro.views.records import checks_text


@command(
    "check add",
    argument("check_id", "ID", "its name; default: check and a number", optional=True),
    value("--run", "the shell command", metavar="COMMAND", required=True),
    values("--on", "task, commit or close; default: task and close", "on", "WHEN"),
    values("--path --paths", "run for a task only if it touches a match", "paths", "GLOB"),
    values("--report", "a JUnit or coverage report that it writes", "reports", "GLOB"),
    number("--timeout", "time limit; default: 600", metavar="SECONDS"),
    example='kyro check add tests --run "pytest -q"',
    writes=True,
)
def add(
    session: Session,
    run: str,
    *,
    check_id: str | None = None,
    on: Sequence[str] = (),
    paths: Sequence[str] = (),
    timeout: float | None = None,
    reports: Sequence[str] = (),
) -> Answer:
    """Add a command that Kyro runs to prove work."""
    occasions = unique(name.strip().lower() for names in on for name in names.split(",")) or ["task", "close"]
    if unknown := [name for name in occasions if name not in checks.OCCASIONS]:
        raise invalid(f"a check cannot run on {listing(unknown)}", f"give --on one of {listing(checks.OCCASIONS)}")
    guard(session, "change_checks", "add the check")
    with changing(session) as change:
        check = checks.add_check(change.documents.project(), check_id, run, occasions, paths, timeout, reports)
        return change.commit(
            f"Added the check {check['id']}, on {listing(occasions)}: {run}", {"id": check["id"], "check": check}
        )


@command(
    "check remove",
    argument("check_id", "ID", "its name"),
    writes=True,
    person=Person("A person decides whether work needs one check fewer."),
)
def remove(session: Session, check_id: str) -> Answer:
    """Remove a check. Evidence that ran it keeps it, and a close runs it once more."""
    guard(session, "change_checks", f"remove the check {check_id}")
    with changing(session) as change:
        check = checks.remove_check(change.documents.project(), check_id)
        return change.commit(f"Removed the check {check['id']}: {check['run']}", {"id": check["id"], "check": check})


@command("check list", view=checks_text, pre_approved=True, rest=Rest())
def list_checks(session: Session) -> Answer:
    """List the project's checks."""
    return Answer({"checks": load_project(session.workspace).get("checks", [])})
