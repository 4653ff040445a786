"""One call from start to exit status."""

import os
import sys
from functools import partial
from pathlib import Path

from kyro import __version__
from kyro.app.calling import call, envelope, unexpected, without_secrets
from kyro.app.declaration import Command
from kyro.app.options import Option, UsageError, checked
from kyro.app.session import Answer
from kyro.cli import output
from kyro.cli.parser import HelpWanted, parse
from kyro.domain.errors import KyroError
from kyro.domain.model import Json

DONE, REFUSED, WRONG_USAGE, BUG, INTERRUPTED = 0, 1, 2, 70, 130


def run(words: list[str]) -> int:
    output.tolerate_any_console()
    try:
        return _run(words)
    except BrokenPipeError:
        # The reader left, as `head` does. The work is done.
        output.give_up()
        return DONE
    except output.Lost as error:
        output.give_up()
        message = f"the command ran, but its answer could not be written: {error}"
        output.say_error(KyroError("WRITE_NOT_PERMITTED", message, "see what it did before you repeat it: kyro trace"))
        return REFUSED


def _run(words: list[str]) -> int:
    as_json = "--json" in words or _seems_to_ask_for_json(words)
    name = next((word for word in words if not word.startswith("-")), "")
    try:
        if request := os.environ.get("_KYRO_COMPLETE"):
            from kyro.cli.completion import complete

            return complete(request)
        if not name and {"--version", "-V"} & set(words):
            return _say_version(as_json)
        command, given = parse(words)
        name = command.name
        shown = checked(*_by_label(command, given, for_the_verb=False), f"kyro {name} --help")
        as_json = "--json" in words or shown.get("format") == "json"
        ask = partial(_answer, command, given, verbose="verbose" in shown)
        show = partial(_report, command, "json" if as_json else shown.get("format", "text"))
        if "watch" in shown:
            from kyro.cli.watching import watch

            watch(ask, show, as_json=as_json)
        return show(ask())
    except HelpWanted as wanted:
        from kyro.cli.help import help_text

        output.say(help_text(wanted.topic))
        return DONE
    except KyroError as error:
        return _refuse(name, without_secrets(error), as_json, WRONG_USAGE if isinstance(error, UsageError) else REFUSED)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (BrokenPipeError, output.Lost):
        raise
    except Exception as error:
        return _refuse(name, unexpected(error), as_json, BUG)


def _say_version(as_json: bool) -> int:
    if as_json:
        output.say_json(envelope("version", Answer({"version": __version__})))
    else:
        output.say(f"kyro {__version__}")
    return DONE


def _seems_to_ask_for_json(words: list[str]) -> bool:
    """For a call that cannot be parsed, whose refusal a program still has to read."""
    return " --format json " in f" {' '.join(words)} ".replace("=", " ").lower()


def _by_label(command: Command, given: Json, *, for_the_verb: bool) -> tuple[dict[str, Option], Json]:
    """Return the options and their values under the names that a person types, which a refusal then uses."""
    options = {option.label: option for option in command.all_options if option.is_for_a_terminal != for_the_verb}
    return options, {label: given.get(option.parameter) for label, option in options.items()}


def _answer(command: Command, given: Json, *, verbose: bool) -> Answer:
    options, arguments = _by_label(command, given, for_the_verb=True)
    terminal: Json = {
        "show": output.show_progress,
        "prompt": output.prompt if sys.stdin and sys.stdin.isatty() else None,
    }
    return call(command, Path.cwd(), arguments, surface="cli", options=options, verbose=verbose, **terminal)


def _report(command: Command, view_format: str, answer: Answer | KyroError) -> int:
    if isinstance(answer, KyroError):
        return _refuse(command.name, answer, view_format == "json", REFUSED)
    if view_format == "json":
        output.say_json(envelope(command.name, answer))
    else:
        if answer.phase == "preview":
            output.say("Preview; nothing was written.")
        if view := command.formats.get(view_format):
            output.say(view(answer.data))
        elif command.terminal_view and sys.stdout.isatty():
            command.terminal_view(answer.data)
        elif text := command.view(answer.data):
            output.say(text)
        if answer.phase == "preview" and answer.data.get("digest"):
            output.say(f"To apply it, run the same command with: --digest {answer.data['digest']} --yes")
        if answer.failure:
            output.say_error(answer.failure)
    return REFUSED if answer.failure else DONE


def _refuse(name: str, error: KyroError, as_json: bool, status: int) -> int:
    if as_json:
        output.say_json(envelope(name, error))
    else:
        output.say_error(error)
    return status
