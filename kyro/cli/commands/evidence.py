from kyro.cli.command import TASK, TIMEOUT, Command, choice, remark, value, values
from kyro.verbs.evidence import record_evidence
from kyro.views.answers import change

COMMANDS = {
    "record-evidence": Command(
        record_evidence,
        change,
        [
            TASK,
            value("--summary", "what changed, or what blocks the task", required=True),
            values("--file", "a changed file or folder; by default, what git shows", "files", "PATH"),
            values("--run", "a further command to run; it does not make evidence proven", "run", "COMMAND"),
            values("--validation", "how else it was tried; never executed", "validation"),
            remark("--notes", "anything else that the checker should know"),
            choice("--status", ("done", "blocked"), "blocked runs no check, and clears with new evidence"),
            TIMEOUT,
        ],
        writes=True,
        example='kyro record-evidence T1 --summary "Negative amounts now raise."',
    ),
}
