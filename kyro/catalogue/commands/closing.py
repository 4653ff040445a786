from kyro.catalogue.command import RERUN, TIMEOUT, Command, remark, value, values
from kyro.catalogue.commands.overriding import OVERRIDE
from kyro.verbs.close import close_sprint
from kyro.views.answers import change

COMMANDS = {
    "close-sprint": Command(
        close_sprint,
        change,
        [
            remark("--summary", "what was delivered"),
            values("--learning", "what the sprint taught", "learnings"),
            values("--recommendation", "advice for planning the next sprint", "recommendations"),
            value("--outcome", "default: shipped, or partial if work was left out"),
            remark("--note", "the handoff note"),
            TIMEOUT,
            RERUN,
            OVERRIDE,
        ],
        writes=True,
        example='kyro close-sprint --summary "Lines are parsed into grams." --yes',
    ),
}
