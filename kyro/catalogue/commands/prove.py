from kyro.catalogue.command import TIMEOUT, Command, switch, value, values
from kyro.verbs.prove import prove
from kyro.views.proof import text

COMMANDS = {
    "prove": Command(
        prove,
        text,
        [
            value(
                "--base", "the old code (default: HEAD, or with nothing uncommitted, the default branch)", metavar="REV"
            ),
            values(
                "--check", "a test command; by default the project's checks, or the detected one", "checks", "COMMAND"
            ),
            switch("--thorough", "also empty each changed function in turn, and list those that no test notices"),
            switch("--require", "exit with 1 unless the change is proven"),
            TIMEOUT,
        ],
        example="kyro prove --base origin/main",
    ),
}
