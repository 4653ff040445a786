from kyro.cli.command import Command, argument, ignored, number, value, values
from kyro.verbs import checks, setup
from kyro.views import answers, records
from kyro.views.answers import change

COMMANDS = {
    "init": Command(setup.init, answers.setup, [ignored("--init-workspace")], writes=True),
    "check add": Command(
        checks.add,
        change,
        [
            argument("check_id", "ID", "its name; default: check and a number", optional=True),
            value("--run", "the shell command", metavar="COMMAND", required=True),
            values("--on", "task, commit or close; default: task and close", "on", "WHEN"),
            values("--path --paths", "run for a task only if it touches a match", "paths", "GLOB"),
            number("--timeout", "time limit; default: 600", metavar="SECONDS"),
        ],
        writes=True,
        example='kyro check add tests --run "pytest -q"',
    ),
    "check list": Command(checks.list_checks, records.checks),
    "check remove": Command(checks.remove, change, [argument("check_id", "ID", "its name")], writes=True),
}
