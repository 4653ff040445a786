"""From the words of a command line to a command and its arguments. click splits them, and `call` checks the values."""

import re
from collections.abc import Callable, Collection
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import click

from kyro.app.declaration import Command
from kyro.app.options import SCOPE_FLAG, Option, UsageError
from kyro.commands import ALIASES, MODULES, family
from kyro.domain.errors import Code
from kyro.domain.model import Json

HELP_FLAGS = {"-h", "--help"}
# A negative number or a sentence may begin with a hyphen, and is no flag.
TEXT_WITH_A_HYPHEN = r"-\d*\.?\d+|-[^=]* .*"
# It hides such a word's hyphen from click. No command line can hold this character.
SHIELD = "\0"

Completer = Callable[[click.Context, click.Parameter, str], Any]


class HelpWanted(Exception):
    def __init__(self, topic: str = "") -> None:
        """`topic` is a command's name, a verb that has actions, or empty for all of Kyro."""
        self.topic = topic


class Call(NamedTuple):
    command: Command
    # By the verb's parameters, as they were typed.
    given: Json


def parse(words: list[str], *, lenient: bool = False) -> Call:
    """With `lenient`, words that do not fit the command are passed over."""
    command, rest = _find_command(words)
    shielded = [SHIELD + word if re.fullmatch(TEXT_WITH_A_HYPHEN, word, re.DOTALL) else word for word in rest]
    try:
        settings: Json = {"resilient_parsing": lenient, "ignore_unknown_options": lenient}
        parsed = for_click(command).make_context(command.name, shielded, **settings).params
    except click.UsageError as error:
        if HELP_FLAGS & set(rest):
            raise HelpWanted(command.name) from None
        message = error.format_message().replace(SHIELD, "").rstrip(".")
        raise UsageError("INVALID_INPUT", message[0].lower() + message[1:], f"kyro {command.name} --help") from None
    if parsed.pop("help", False):
        raise HelpWanted(command.name)
    if not lenient:
        _refuse_flags_as_values(command, rest)
    return Call(command, {name: _unshielded(given) for name, given in parsed.items() if given not in (None, False, ())})


def for_click(command: Command, completer: Callable[[Option], Completer | None] = lambda option: None) -> click.Command:
    parameters = [_parameter(option, completer(option)) for option in command.all_options]
    parameters.append(click.Option([*sorted(HELP_FLAGS), "help"], is_flag=True, help="show the help"))
    return click.Command(command.name, params=parameters, help=command.summary, add_help_option=False)


def _parameter(option: Option, completer: Completer | None) -> click.Parameter:
    if not option.flags:
        count = -1 if option.is_list else 1
        return click.Argument([option.parameter], required=False, nargs=count, shell_complete=completer)
    traits: Json = {"is_flag": False, "flag_value": ""} if option.may_be_bare else {"is_flag": option.is_switch or None}
    shown: Json = {"help": option.help, "hidden": not option.help, "shell_complete": completer}
    return click.Option([*option.flags, option.parameter], multiple=option.is_list, **traits, **shown)


def _unshielded(given: Any) -> Any:
    if isinstance(given, tuple):
        return [word.removeprefix(SHIELD) for word in given]
    return given.removeprefix(SHIELD) if isinstance(given, str) else given


def _refuse_flags_as_values(command: Command, words: list[str]) -> None:
    """In `--summary --json` the summary was forgotten. `--summary=--json` says that it was not."""
    options = {flag: option for option in command.all_options for flag in option.flags}
    for flag, following in takewhile(lambda pair: pair[0] != "--", pairwise(words)):
        if flag in options and options[flag].needs_a_value and following in (*options, "--"):
            message = f"{flag} needs a value, and {following} is not one"
            raise UsageError("INVALID_INPUT", message, f"kyro {command.name} --help")


def _find_command(words: list[str]) -> tuple[Command, list[str]]:
    verb, rest = _take_name(words, SCOPE_FLAG.flags)
    if verb == "help":
        return _find_command([*rest, "--help"])
    if verb is None:
        raise HelpWanted
    verb = ALIASES.get(verb, verb)
    if verb not in MODULES:
        raise _unknown("UNKNOWN_COMMAND", verb, [*MODULES, *ALIASES], "kyro")
    commands = family(verb)
    if verb in commands:
        return commands[verb], rest
    options = (option for command in commands.values() for option in command.all_options)
    action, rest = _take_name(rest, {flag for option in options if option.needs_a_value for flag in option.flags})
    if action is None and HELP_FLAGS & set(rest):
        raise HelpWanted(verb)
    name = f"{verb} {action or ('show' if verb == 'config' else 'list')}"
    if name not in commands:
        raise _unknown("UNKNOWN_SUBCOMMAND", action or "", [name.split()[1] for name in commands], f"kyro {verb}")
    return commands[name], rest


def _take_name(words: list[str], with_a_value: Collection[str]) -> tuple[str | None, list[str]]:
    """Return the first word that is neither a flag nor the value of one, and all the others."""
    for index, word in enumerate(words):
        if not word.startswith("-") and (index == 0 or words[index - 1] not in with_a_value):
            return word, words[:index] + words[index + 1 :]
    return None, words


def _unknown(code: Code, word: str, known: list[str], prefix: str) -> UsageError:
    from difflib import get_close_matches

    alike = get_close_matches(word, known, n=1)
    message = f"{prefix} has no {word}" if word else f"{prefix} needs one of: {', '.join(known)}"
    return UsageError(code, message, f"{prefix} {alike[0]} --help" if alike else f"{prefix} --help")
