"""Everything that reaches the terminal or the calling program."""

import io
import json
import os
import sys
from contextlib import suppress

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.views.printable import printable


class Lost(Exception):
    """Standard output takes no more, as when it is a file on a full disk."""


def tolerate_any_console() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
            if sys.platform == "win32":
                # A pipe there gets the ANSI code page, but agents read UTF-8.
                stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def say(text: str) -> None:
    _answer(printable(text))


def _answer(text: str) -> None:
    try:
        print(text, flush=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Lost(error.strerror) from None


def give_up() -> None:
    """Or Python would try standard output again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show_progress(line: str) -> None:
    # Work must not stop, and pass for done, because nobody reads its progress.
    with suppress(OSError):
        print(printable(line), file=sys.stderr, flush=True)


def prompt(question: str) -> str:
    print(printable(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def say_error(error: KyroError) -> None:
    show_progress(f"error[{error.code}]: {error.message}\nhint: {error.remedy}")


def say_json(envelope: Json) -> None:
    _answer(json.dumps(envelope, separators=(",", ":")))
