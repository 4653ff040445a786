from typing import Any

from kyro.catalogue.command import TASK, TIMEOUT, Command, UsageError, choice, remark, value, values
from kyro.domain.dispositions import KINDS
from kyro.verbs.evidence import record_evidence
from kyro.verbs.session import Answer, Session
from kyro.verbs.tasks import dispose
from kyro.views.answers import change


def record(
    session: Session,
    task_id: str,
    disposition: str | None = None,
    reason: str | None = None,
    target: str | None = None,
    **work: Any,
) -> Answer:
    """Run a task's checks and, if they pass, record it as done. Or take it out of the sprint."""
    if disposition and reason and work.get("status") is None:
        return dispose(session, task_id, disposition, reason, target)
    if "summary" in work and not (disposition or reason or target):
        return record_evidence(session, task_id, **work)
    message = "give --summary, or else --disposition with --reason and no --status"
    raise UsageError("INVALID_INPUT", message, "kyro record-evidence --help")


COMMANDS = {
    "record-evidence": Command(
        record,
        change,
        [
            TASK,
            value("--summary", "what changed, or what blocks the task"),
            values("--file", "a changed file or folder; by default, what git shows", "files", "PATH"),
            values("--run", "a further command to run; it raises no grade", "run", "COMMAND"),
            value("--unproven", "why no test can show this change; it then needs a review", metavar="REASON"),
            value("--changed-tests", "why tests that passed had to change; it then needs a review", metavar="REASON"),
            values("--proves", "tie criterion N to a test that passed", "proves", "N=TEST"),
            values("--validation", "how else it was tried; never executed", "validation"),
            remark("--notes", "anything else that the checker should know"),
            choice("--status", ("done", "blocked"), "blocked runs no check, and clears with new evidence"),
            TIMEOUT,
            choice("--disposition", KINDS, "the task will not be done in this sprint"),
            value("--reason", "why not"),
            value(
                "--target",
                "debt:ID or sprint:N if deferred (default: new debt); task:ID if superseded",
                metavar="KIND:ID",
            ),
        ],
        writes=True,
        example='kyro record-evidence T1 --summary "Negative amounts now raise."',
    ),
}
