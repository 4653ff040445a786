"""Shell completion. argcomplete speaks to each shell; this says what Kyro's words are."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kyro.catalogue.command import Command, Option, argument, options_of
from kyro.catalogue.index import ALIASES, MODULES, family
from kyro.domain.errors import KyroError
from kyro.domain.settings import SETTINGS
from kyro.domain.tasks import all_tasks
from kyro.domain.text import shorten
from kyro.store.workspace import discover
from kyro.verbs.session import Answer, Session, read_state
from kyro.views.printable import printable

SHELLS = ("bash", "zsh", "fish", "powershell")

# Each word that fits, with the line that zsh and fish show beside it.
Words = dict[str, str]


def completion(session: Session, shell: str) -> Answer:
    """Print the script that completes verbs, options, task ids, scopes and debt ids in your shell."""
    from argcomplete.shell_integration import shellcode

    return Answer({"shell": shell, "script": shellcode(["kyro"], shell=shell)})


COMMANDS = {
    "completion": Command(
        completion,
        lambda data: data["script"],
        [argument("shell", "|".join(SHELLS), "your shell", choices=SHELLS, type=str.lower)],
        example="kyro completion bash",
    )
}


def complete() -> None:
    """Answer the shell's question, and exit. Only the verbs on the line are loaded."""
    from argcomplete import autocomplete

    typed = os.environ.get("COMP_LINE", "").split()
    parser = argparse.ArgumentParser(prog="kyro")
    verbs = parser.add_subparsers()
    for word in (*MODULES, *ALIASES):
        verb_parser = verbs.add_parser(word)
        if word in typed:
            _describe_verb(verb_parser, ALIASES.get(word, word))
    autocomplete(parser, always_complete_options=False, default_completer=lambda **_: ())  # type: ignore[arg-type]


def _describe_verb(parser: argparse.ArgumentParser, verb: str) -> None:
    commands = family(verb)
    if verb in commands:
        _describe_options(parser, commands[verb])
        return
    actions = parser.add_subparsers()
    for name, command in commands.items():
        _describe_options(actions.add_parser(name.split()[1], help=command.summary), command)


def _describe_options(parser: argparse.ArgumentParser, command: Command) -> None:
    for option in options_of(command):
        action = parser.add_argument(*option.names, **option.for_argparse)
        vars(action)["completer"] = _completer(option)


def _completer(option: Option) -> Callable[..., Any] | None:
    from argcomplete.completers import FilesCompleter

    metavar = option.settings.get("metavar", "")
    if metavar in ("FILE", "PATH"):
        return FilesCompleter()
    source = SOURCES.get(option.parameter) or SOURCES.get(metavar)
    return source and (lambda parsed_args, **_: _offered(source, getattr(parsed_args, "scope", None)))


def _offered(source: Callable[[Session], Words], scope: str | None) -> Words:
    try:
        words = source(Session(discover(Path.cwd()), Path.cwd(), "completion", scope=scope))
    except (KyroError, OSError):  # The command itself will say what is wrong.
        return {}
    return {word: shorten(printable(about), 60) for word, about in words.items() if word.isprintable()}


def _tasks(session: Session) -> Words:
    return {task["id"]: task["title"] for task in all_tasks(read_state(session))}


def _debt(session: Session) -> Words:
    return {item["id"]: item["title"] for item in read_state(session)["debt"]}


# By an option's parameter, else by its metavar.
SOURCES: dict[str, Callable[[Session], Words]] = {
    "task_id": _tasks,
    "debt_id": _debt,
    "TASK": _tasks,
    "SCOPE": lambda session: dict.fromkeys(session.workspace.scopes(), ""),
    "SETTING": lambda session: {name: declared.help for name, declared in SETTINGS.items()},
}
