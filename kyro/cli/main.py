"""One call from start to exit status."""

import os
import sys
from pathlib import Path

from kyro import __version__
from kyro.catalogue.calling import envelope, perform, unexpected, without_secrets
from kyro.catalogue.command import UsageError
from kyro.cli import output
from kyro.cli.parser import Call, HelpWanted, parse
from kyro.domain.errors import KyroError
from kyro.verbs.session import Answer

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
        if "_ARGCOMPLETE" in os.environ:
            from kyro.cli.completion import complete

            complete()
        if not name and {"--version", "-V"} & set(words):
            return _say_version(as_json)
        call = parse(words)
        name = call.name
        as_json = "--json" in words or call.arguments.get("view_format") == "json"
        return _report(call, _answer(call), as_json)
    except HelpWanted as text:
        output.say(str(text))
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


def _answer(call: Call) -> Answer:
    prompt = output.prompt if sys.stdin and sys.stdin.isatty() else None
    return perform(
        call.name, call.command, Path.cwd(), call.arguments, surface="cli", show=output.show_progress, prompt=prompt
    )


def _report(call: Call, answer: Answer, as_json: bool) -> int:
    command = call.command
    if as_json:
        output.say_json(envelope(call.name, answer))
    else:
        if answer.phase == "preview":
            # A change's message is in the past tense, as the trace will hold it.
            output.say("Preview; nothing was written. What would happen:")
        if view := command.formats.get(call.arguments.get("view_format", "text")):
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
