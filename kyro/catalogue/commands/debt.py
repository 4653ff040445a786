from kyro.catalogue.command import Command, argument, choice, number, remark, value
from kyro.domain.debt import PRIORITIES, STATUSES
from kyro.verbs import debt
from kyro.views import records
from kyro.views.answers import change

ITEM = argument("debt_id", "ID", "such as debt-1")

COMMANDS = {
    "debt add": Command(
        debt.add,
        change,
        [
            value("--title", "what is owed", required=True),
            choice("--priority", PRIORITIES, "default: medium"),
            number("--target", "the sprint that it is due in"),
            remark("--note", "why it was left"),
        ],
        writes=True,
        example='kyro debt add --title "Fractions are not read" --priority high --target 2',
    ),
    "debt start": Command(debt.start, change, [ITEM], writes=True),
    "debt resolve": Command(debt.resolve, change, [ITEM, remark("--note", "how it was settled")], writes=True),
    "debt defer": Command(
        debt.defer,
        change,
        [ITEM, number("--target", "the later sprint", required=True), value("--note", "why", required=True)],
        writes=True,
    ),
    "debt escalate": Command(
        debt.escalate, change, [ITEM, choice("--priority", PRIORITIES, "a higher one", required=True)], writes=True
    ),
    "debt list": Command(debt.list_debt, records.debt, [choice("--status", STATUSES, "only these")]),
}
