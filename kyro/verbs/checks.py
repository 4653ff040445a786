"""check: the commands that prove work in this project."""

from collections.abc import Sequence

from kyro.domain import checks
from kyro.domain.errors import invalid
from kyro.domain.text import listing, unique
from kyro.store.load import load_project
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, guard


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


def remove(session: Session, check_id: str) -> Answer:
    """Remove a check. Evidence that ran it keeps it, and a close runs it once more."""
    guard(session, "change_checks", f"remove the check {check_id}")
    with changing(session) as change:
        check = checks.remove_check(change.documents.project(), check_id)
        return change.commit(f"Removed the check {check['id']}: {check['run']}", {"id": check["id"], "check": check})


def list_checks(session: Session) -> Answer:
    """List the project's checks."""
    return Answer({"checks": load_project(session.workspace).get("checks", [])})
