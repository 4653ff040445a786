from kyro.catalogue.command import Command, argument, choice, number, switch, value
from kyro.memory.records import KINDS
from kyro.verbs.recall import DEFAULT_LIMIT, recall
from kyro.views.recall import recall_text

COMMANDS = {
    "recall": Command(
        recall,
        recall_text,
        [
            argument("query", "QUERY", "any text; put -- before one that starts with a hyphen", nargs="+"),
            choice("--kind", KINDS, "only records of this kind (repeatable)", "kinds", action="append"),
            value("--scope --kyro-scope", "only this scope, and what holds in all (default: all)", "scope", "SCOPE"),
            switch("--current", "leave out what is superseded, retired, resolved or lapsed"),
            number("--limit", f"the most hits to show (default: {DEFAULT_LIMIT})"),
            switch("--semantic", "also search by meaning; downloads a model the first time"),
            switch("--text-only", "search by words alone, whatever the settings say"),
        ],
        example='kyro recall "how do users log in" --kind adr',
    )
}
