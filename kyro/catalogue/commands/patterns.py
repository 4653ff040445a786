from kyro.catalogue.command import Command, values
from kyro.verbs.patterns import patterns
from kyro.views.patterns import patterns_text

COMMANDS = {
    "patterns": Command(
        patterns,
        patterns_text,
        [values("--accept", "add the convention with this id as a global rule", "accept", "ID")],
        writes=True,
        example="kyro patterns --accept python-function-names",
    ),
}
