from kyro.catalogue.command import Command, argument, choice, switch, value, values, words
from kyro.domain.learnings import PHASES
from kyro.verbs import learnings
from kyro.views.answers import change
from kyro.views.learnings import learnings_text

LEARNING = argument("learning_id", "ID", "such as L1")

COMMANDS = {
    "learn add": Command(
        learnings.add,
        change,
        [
            argument("text", "TEXT", "what to do next time, or the id of a learning that you saw again", type=words),
            values("--path", "only for tasks that touch these files, as in .gitignore", "paths", "GLOB"),
            choice("--phase", PHASES, "only in briefs for this phase"),
        ],
        writes=True,
        example='kyro learn add "Round once, at the total." --path "billing/**"',
    ),
    "learn list": Command(
        learnings.list_learnings, learnings_text, [switch("--all", "also the lapsed and the promoted", "everything")]
    ),
    "learn promote": Command(
        learnings.promote,
        change,
        [
            LEARNING,
            choice("--to", learnings.DESTINATIONS, "default: rule"),
            value("--run", "the command, for --to check", metavar="COMMAND"),
            values("--tag", "the rule's topic", "tags", "TAG"),
        ],
        writes=True,
        example="kyro learn promote L1 --to global --tag money",
    ),
    "learn remove": Command(learnings.remove, change, [LEARNING], writes=True),
}
