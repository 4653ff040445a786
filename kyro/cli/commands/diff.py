from kyro.cli.command import FORMAT, Command, argument
from kyro.verbs.diff import diff
from kyro.views.diff import as_markdown, as_text

COMMANDS = {
    "diff": Command(
        diff,
        as_text,
        [
            argument("base", "BASE", "the earlier revision; BASE...HEAD starts where HEAD branched from BASE"),
            argument("head", "HEAD", "the later revision (default: the working tree)", optional=True),
            FORMAT,
        ],
        example="kyro diff main...HEAD --format markdown",
        markdown_view=as_markdown,
    ),
}
