from kyro.catalogue.command import TASK, Command, choice, remark, value, values
from kyro.domain.grades import KINDS
from kyro.verbs import tasks
from kyro.views.answers import change

KIND = choice("--kind", KINDS, "a feature or fix needs a test that fails without it")

COMMANDS = {
    "start": Command(tasks.start, change, [TASK], writes=True),
    "unblock": Command(
        tasks.unblock,
        change,
        [TASK, value("--reason", "what is different now", required=True)],
        writes=True,
        example='kyro unblock T1 --reason "Criterion 2 means UTC."',
    ),
    "add-emergent": Command(
        tasks.add_emergent,
        change,
        [
            value("--title", "the task in a line", required=True),
            values("--acceptance", "a criterion", "acceptance", required=True),
            remark("--description", "what to do"),
            remark("--context", "what the maker should know"),
            values("--check", "a command that checks it", "checks", "COMMAND"),
            values("--file", "a file to touch", "files", "PATH"),
            values("--depends-on", "a task that must pass first", "depends_on", "TASK"),
            values("--scenario", "a scenario that it delivers", "scenarios", "ID"),
            KIND,
            choice("--risk", ("low", "medium", "high"), "default: medium"),
        ],
        writes=True,
        example='kyro add-emergent --title "Refuse blank lines" --acceptance "A blank line raises ValueError."',
    ),
}
