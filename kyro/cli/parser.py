"""From words to a command and its arguments.

argparse, not click: importing click alone costs more than all of `kyro status` is allowed to add to Python's start.
"""

import argparse
from typing import Any, NamedTuple, NoReturn

from kyro.catalogue.command import COMMON, Command, Option, UsageError, options_of
from kyro.catalogue.index import ALIASES, GROUPS, MODULES, family
from kyro.domain.errors import Code

EXAMPLES = {
    "kyro init": "set this project up",
    "kyro next": "the next step, with all that it needs",
    'kyro record-evidence T1 --summary "Reads CSV"': "run the checks, and mark T1 done",
    "kyro review T1 --verdict pass": "accept it",
    'kyro debt add --title "Slow on big files"': "note what is owed",
}
CLOSING = """\
Every verb takes --json, --scope SCOPE and -v, which logs each step. `kyro --version` prints the version.
`kyro next` always says what to do; `kyro VERB --help` says how."""
# The everyday name of a verb that wrappers know by a longer one.
SHOWN_AS = {"context-pack": "next, context-pack"}


class HelpWanted(Exception):
    pass


class Call(NamedTuple):
    name: str
    command: Command
    arguments: dict[str, Any]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError("INVALID_INPUT", message, f"{self.prog} --help")

    def print_help(self, file: Any = None) -> NoReturn:
        raise HelpWanted(self.format_help().rstrip())


def parse(words: list[str]) -> Call:
    name, command, rest = _find_command(words)
    options = options_of(command)
    parser = _Parser(
        prog=f"kyro {name}",
        description=command.summary,
        epilog=command.example and f"example:\n  {command.example}",
        allow_abbrev=False,
        # A fixed width spares every call the import that measures the terminal.
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=34, width=110),
    )
    for option in options:
        parser.add_argument(*option.names, **option.for_argparse)
    parsed = vars(parser.parse_args(_attach_values(rest, options)))
    return Call(name, command, {key: given for key, given in parsed.items() if given is not None and key != "ignored"})


def _find_command(words: list[str]) -> tuple[str, Command, list[str]]:
    verb, rest = _take_name(words)
    if verb == "help":
        return _find_command([*rest, "--help"])
    if verb is None:
        raise HelpWanted(overview())
    verb = ALIASES.get(verb, verb)
    if verb not in MODULES:
        raise _unknown("UNKNOWN_COMMAND", verb, [*MODULES, *ALIASES], "kyro")
    commands = family(verb)
    if verb in commands:
        return verb, commands[verb], rest
    action, rest = _take_name(rest)
    if action is None and {"-h", "--help"} & set(rest):
        raise HelpWanted("\n".join([f"usage: kyro {verb} ACTION [options]\n", *_summaries(commands)]))
    reading = "show" if verb == "config" else "list"
    name = f"{verb} {action or reading}"
    if name not in commands:
        raise _unknown("UNKNOWN_SUBCOMMAND", action or "", [name.split()[1] for name in commands], f"kyro {verb}")
    return name, commands[name], rest


def _take_name(words: list[str]) -> tuple[str | None, list[str]]:
    """The first word that is neither a flag nor a scope's name, and all the others."""
    for index, word in enumerate(words):
        if not word.startswith("-") and (index == 0 or words[index - 1] not in COMMON[0].names):
            return word, words[:index] + words[index + 1 :]
    return None, words


def _attach_values(words: list[str], options: list[Option]) -> list[str]:
    """Join each flag to its value, since argparse would take `--summary --force` for two flags."""
    flags = {name for option in options for name in option.names}
    takes_one = {
        name
        for option in options
        if "type" in option.settings and "nargs" not in option.settings
        for name in option.names
    }
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in takes_one and joined[-1].startswith("--") and word not in flags:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
        flag, _, given = joined[-1].partition("=")
        if flag in flags and given == "--":
            # argparse before Python 3.13 drops this value and hands over an empty list.
            raise UsageError("INVALID_INPUT", f"argument {flag}: -- is not a value", f"give {flag} a value")
    return joined


def _unknown(code: Code, word: str, known: list[str], prefix: str) -> UsageError:
    from difflib import get_close_matches

    alike = get_close_matches(word, known, n=1)
    message = f"{prefix} has no {word}" if word else f"{prefix} needs one of: {', '.join(known)}"
    return UsageError(code, message, f"{prefix} {alike[0]} --help" if alike else f"{prefix} --help")


def _summaries(commands: dict[str, Command]) -> list[str]:
    return [
        f"  {SHOWN_AS.get(name, name):20}{command.summary.partition('. ')[0].rstrip('.')}"
        for name, command in commands.items()
    ]


def overview() -> str:
    lines = [
        "usage: kyro VERB [options]",
        "",
        "Keeps a coding agent's sprint in the repository, and proves that done is done.",
    ]
    for heading, verbs in GROUPS.items():
        lines += ["", f"{heading}:"]
        for verb in verbs:
            commands = family(verb)
            actions = ", ".join(name.split()[-1] for name in commands)
            lines += _summaries(commands) if verb in commands else [f"  {verb:20}{actions}"]
    examples = [f"  {command:48}# {purpose}" for command, purpose in EXAMPLES.items()]
    return "\n".join([*lines, "", "Examples:", *examples, "", CLOSING])
