from kyro.catalogue.command import Command, argument, choice, number
from kyro.verbs.merging import merge_driver, resolve
from kyro.views.merging import report

COMMANDS = {
    "resolve": Command(
        resolve,
        report,
        [
            choice("--keep", ("ours", "theirs"), "where the sides disagree; in a rebase, yours is theirs"),
            number("--except", "keep the other side of this conflict (repeatable)", "exceptions", action="append"),
        ],
        writes=True,
        example="kyro resolve --keep theirs --except 2",
    ),
    "merge-driver": Command(
        merge_driver,
        report,
        [
            argument("base", "BASE", "the common ancestor's version"),
            argument("ours", "OURS", "our version, which is replaced"),
            argument("theirs", "THEIRS", "their version"),
            argument("name", "PATH", "the file's path in the repository", optional=True),
        ],
    ),
}
