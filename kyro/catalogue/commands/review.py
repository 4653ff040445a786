from kyro.catalogue.command import TASK, Command, choice, value, values
from kyro.catalogue.commands.overriding import OVERRIDE
from kyro.verbs.review import review
from kyro.views.answers import change

COMMANDS = {
    "review": Command(
        review,
        change,
        [
            TASK,
            choice("--verdict", ("pass", "fail"), "the result", required=True),
            values("--checked-criterion", "a met criterion, by number or text; by default, all", "checked", "N"),
            values("--waive-criterion", "a criterion that is excused, and why", "waived", "N::REASON"),
            values("--finding", "a critical, warning or suggestion finding", "findings", "SEVERITY:TEXT"),
            value("--digest", "refuse unless the task is still what --dry-run showed", metavar="DIGEST"),
            OVERRIDE,
        ],
        writes=True,
        example='kyro review T1 --verdict fail --finding "critical:-5 g is still accepted."',
    ),
}
