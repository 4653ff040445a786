"""The text of `--help`, for all of Kyro, for a verb with actions, or for one command."""

import re
from shutil import get_terminal_size

from click import HelpFormatter

from kyro.app.declaration import Command
from kyro.app.options import Option
from kyro.commands import GROUPS, family

EXAMPLES = {
    "kyro init": "set this project up",
    "kyro next": "the next step, with all that it needs",
    'kyro record-evidence T1 --summary "Reads CSV"': "run the checks, and mark T1 done",
    "kyro review T1 --verdict pass": "accept it",
    'kyro debt add --title "Slow on big files"': "note what is owed",
}
CLOSING = (
    "Every verb takes --json, --scope SCOPE and -v, which logs each step. `kyro --version` prints the version. "
    "`kyro next` always says what to do; `kyro VERB --help` says how."
)
# The everyday name of a verb that wrappers know by a longer one.
SHOWN_AS = {"context-pack": "next, context-pack"}
NARROWEST, WIDEST = 40, 110
# A flag stays with its value, and a quoted text stays whole.
ARGUMENT = r'(?:-\S+ (?!-))?(?:"[^"]*"|\S+)'


def help_text(topic: str) -> str:
    page = HelpFormatter(width=max(NARROWEST, min(WIDEST, get_terminal_size((WIDEST, 24)).columns - 1)))
    commands = family(topic.split()[0]) if topic else {}
    if topic in commands:
        _describe_command(page, commands[topic])
    elif topic:
        page.write_usage(f"kyro {topic}", "ACTION [options]", "usage: ")
        _write_section(page, "Actions", _summaries(commands))
    else:
        _describe_kyro(page)
    return page.getvalue().rstrip()


def _describe_kyro(page: HelpFormatter) -> None:
    page.write_usage("kyro", "VERB [options]", "usage: ")
    page.write_paragraph()
    page.write_text("Keeps a coding agent's sprint in the repository, and proves that done is done.")
    for heading, verbs in GROUPS.items():
        rows = []
        for verb in verbs:
            commands = family(verb)
            actions = ", ".join(name.split()[-1] for name in commands)
            rows += _summaries(commands) if verb in commands else [(verb, actions)]
        _write_section(page, heading, rows)
    with page.section("Examples"):
        rows = [(_continued(line, page.width), purpose) for line, purpose in EXAMPLES.items()]
        page.write_dl(rows, col_max=page.width // 2)
    page.write_paragraph()
    page.write_text(CLOSING)


def _describe_command(page: HelpFormatter, command: Command) -> None:
    shown = [option for option in command.all_options if option.help]
    needed = [_in_usage(option) for option in shown if option.required or not option.flags]
    page.write_usage(f"kyro {command.name}", " ".join([*needed, "[options]"]), "usage: ")
    page.write_paragraph()
    page.write_text(command.summary)
    _write_section(page, "Options", [_option_row(option, page.width) for option in shown])
    if command.example:
        page.write(f"\nExample:\n  {_continued(command.example, page.width)}")


def _option_row(option: Option, width: int) -> tuple[str, str]:
    if len(option.usage) + 2 <= width or not option.choices:
        return option.usage, option.help
    return option._replace(metavar="NAME").usage, f"{option.help}; one of: {', '.join(option.choices)}"


def _continued(command: str, width: int) -> str:
    """Break a command into lines that a shell still reads as one."""
    lines, *arguments = re.findall(ARGUMENT, command)
    for argument in arguments:
        fits = len(f"  {lines} {argument} \\".rpartition("\n")[2]) <= width
        lines += f" {argument}" if fits else f" \\\n    {argument}"
    return str(lines)


def _in_usage(option: Option) -> str:
    return f"{option.label} {option.metavar}" if option.flags else option.usage + "..." * option.is_list


def _summaries(commands: dict[str, Command]) -> list[tuple[str, str]]:
    return [(SHOWN_AS.get(name, name), one.summary.partition(". ")[0].rstrip(".")) for name, one in commands.items()]


def _write_section(page: HelpFormatter, heading: str, rows: list[tuple[str, str]]) -> None:
    with page.section(heading):
        page.write_dl([(term.ljust(18), text) for term, text in rows], col_max=page.width // 3)
