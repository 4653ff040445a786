from kyro.catalogue.command import Command, argument, format_option
from kyro.verbs.diff import diff
from kyro.views.diff import as_markdown, as_text

FORMATS = {"markdown": as_markdown}

COMMANDS = {
    "diff": Command(
        diff,
        as_text,
        [
            argument("base", "BASE", "the earlier revision; BASE...HEAD starts where HEAD branched from BASE"),
            argument("head", "HEAD", "the later revision (default: the working tree)", optional=True),
            format_option(FORMATS),
        ],
        example="kyro diff main...HEAD --format markdown",
        formats=FORMATS,
    ),
}
