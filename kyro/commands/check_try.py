"""check try: run the project's checks, to see whether they pass and how long they take."""

from collections.abc import Sequence

from kyro.app.declaration import command
from kyro.app.options import TIMEOUT, argument
from kyro.app.run_checks import run_command
from kyro.app.session import Answer, Session, require_not_left_out
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence.checks import check_command, require_check
from kyro.domain.model import Check, Json
from kyro.domain.sprint.steps import ADD_A_CHECK
from kyro.domain.text import counted, listing, unique
from kyro.log import mask
from kyro.store.load import load_project
from kyro.views.tried_checks import tried_check, tried_checks


@command(
    "check try",
    argument("check_ids", "ID", "the checks to run; default: all", optional=True, is_list=True),
    TIMEOUT,
    view=tried_checks,
    example="kyro check try test",
    runs_commands=True,
)
def try_checks(session: Session, check_ids: Sequence[str] = (), *, timeout: float | None = None) -> Answer:
    """Run the project's checks, and say whether each passes and how long it takes. Nothing is recorded."""
    require_not_left_out(session)
    project = load_project(session.workspace)
    if not project.get("checks"):
        remedy = ADD_A_CHECK if session.workspace.exists else "kyro init"
        raise invalid("this project has no checks", remedy)
    chosen = [require_check(project, check_id) for check_id in unique(check_ids)] or project["checks"]
    tried = [_try(session, check, timeout) for check in chosen]
    if failed := [one["id"] for one in tried if not one["passed"]]:
        message = f"{counted(len(failed), 'check')} failed: {listing(failed)}"
        return Answer({"tried": tried}, failure=KyroError("CHECK_FAILED", message, _remedy(failed[0])))
    return Answer({"tried": tried})


def offer_to_try(session: Session, checks: Sequence[Check], warnings: list[str]) -> list[Json]:
    """Only a person's own answer starts a check. `--yes` agrees to the set-up, not to running the project's code."""
    tried = []
    for check in [] if session.yes or session.dry_run else checks:
        if session.says_yes(f"Try `{mask(check['run'])}` now?"):
            tried.append(result := _try(session, check, None))
            for line in tried_check(result).splitlines():
                session.show(line)
            if not result["passed"]:
                warnings.append(f"the check {check['id']} fails; {_remedy(check['id'])}")
    return tried


def _try(session: Session, check: Check, timeout: float | None) -> Json:
    return {
        "id": check["id"],
        **run_command(session, check_command(check, load_project(session.workspace)), timeout).as_json(),
    }


def _remedy(check_id: str) -> str:
    return f"mend what fails and run `kyro check try {check_id}`, or drop it with `kyro check remove {check_id}`"
