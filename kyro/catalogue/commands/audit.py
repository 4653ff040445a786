from kyro.catalogue.command import Command, value, values
from kyro.verbs import decision_log
from kyro.views import audit
from kyro.views.answers import change

COMMANDS = {
    "decision add": Command(
        decision_log.add,
        change,
        [
            value("--decision", "what was chosen", required=True),
            value("--rationale", "why", required=True),
            values("--alternative", "what was not chosen", "alternatives"),
            value("--confidence", "low, medium, high, or a share such as 0.8", metavar="LEVEL"),
            values("--task", "a task that it bears on", "tasks", "ID"),
        ],
        writes=True,
        example='kyro decision add --decision "Store cents" --rationale "Floats round" --confidence high --task T1',
    ),
    "decision list": Command(
        decision_log.list_logged, audit.decisions, [value("--task", "only those about this task", "task_id", "ID")]
    ),
}
