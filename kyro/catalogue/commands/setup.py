from kyro.catalogue.command import TIMEOUT, Command, Option, argument, ignored, number, switch, value, values
from kyro.hosts.installation import HOSTS, READS_THE_STANDARD_FILES
from kyro.verbs import check_try, checks, setup, tolerating
from kyro.views import answers, records
from kyro.views.answers import change
from kyro.views.tried_checks import tried_checks

FORCE = switch("--force", "also replace or remove installed files that were edited")


def _agents(help: str) -> Option:
    return values("--agent", help, "agents", "|".join(HOSTS), type=str.lower, choices=HOSTS + READS_THE_STANDARD_FILES)


COMMANDS = {
    "init": Command(
        setup.init,
        answers.setup,
        [
            _agents("a host to install for; default: those detected"),
            switch("--mcp", "also register the MCP server in .mcp.json"),
            FORCE,
            ignored("--init-workspace"),
        ],
        writes=True,
        example="kyro init --agent claude --yes",
    ),
    "sync": Command(setup.sync, answers.installed, [FORCE], writes=True),
    "uninstall": Command(
        setup.uninstall,
        answers.installed,
        [
            _agents("a host to remove; default: all"),
            switch("--mcp", "remove the MCP server; alone, nothing else"),
            FORCE,
        ],
        writes=True,
    ),
    "check add": Command(
        checks.add,
        change,
        [
            argument("check_id", "ID", "its name; default: check and a number", optional=True),
            value("--run", "the shell command", metavar="COMMAND", required=True),
            values("--on", "task, commit or close; default: task and close", "on", "WHEN"),
            values("--path --paths", "run for a task only if it touches a match", "paths", "GLOB"),
            values("--report", "a JUnit or coverage report that it writes", "reports", "GLOB"),
            number("--timeout", "time limit; default: 600", metavar="SECONDS"),
        ],
        writes=True,
        example='kyro check add tests --run "pytest -q"',
    ),
    "check list": Command(checks.list_checks, records.checks),
    "check try": Command(
        check_try.try_checks,
        tried_checks,
        [argument("check_ids", "ID", "the checks to run; default: all", nargs="*"), TIMEOUT],
        example="kyro check try test",
    ),
    "check tolerate": Command(
        tolerating.tolerate,
        change,
        [argument("check_id", "ID", "its name"), value("--reason", "why the tests may fail for now"), TIMEOUT],
        writes=True,
        example="kyro check tolerate test",
    ),
    "check remove": Command(checks.remove, change, [argument("check_id", "ID", "its name")], writes=True),
}
