from kyro.catalogue.command import Command, argument, choice, value
from kyro.verbs.brief import context_pack
from kyro.verbs.status import status
from kyro.views.brief import brief_text
from kyro.views.status import status_text
from kyro.views.terminal import drawn

MODES = ("brief", "full", "debt")

COMMANDS = {
    "context-pack": Command(
        context_pack,
        brief_text,
        [
            value(
                "--task", "a task's brief (default: the next task's)", "task_id", "TASK", nargs="?", const="", type=str
            ),
            choice("--verbosity", ("concise", "detailed"), "concise carries fewer rules and decisions"),
        ],
        example="kyro next --task T2",
    ),
    "status": Command(
        status,
        status_text,
        [argument("mode", "|".join(MODES), "how much to show", optional=True, choices=MODES, type=str.lower)],
        example="kyro status full",
        terminal_view=drawn(status_text),
    ),
}
