from kyro.catalogue.command import RERUN, SCOPE, TIMEOUT, Command, choice, values
from kyro.verbs.qa import qa, record_qa
from kyro.views.answers import change
from kyro.views.dossier import dossier

COMMANDS = {
    "qa": Command(qa, dossier, [SCOPE, TIMEOUT, RERUN]),
    "record-qa": Command(
        record_qa,
        change,
        [
            choice("--verdict", ("pass", "fail"), "the result", required=True),
            values("--finding", "a critical, warning or suggestion finding", "findings", "SEVERITY:TEXT"),
            values("--reopen", "a task to send back with the findings", "reopen", "TASK"),
        ],
        writes=True,
        example='kyro record-qa --verdict fail --finding "critical:Totals lose a cent." --reopen T2',
    ),
}
