"""Everything that reaches the terminal or the calling program."""

import io
import json
import sys
from typing import TextIO

from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.views.printable import printable


def tolerate_any_console() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def say(text: str, stream: TextIO | None = None) -> None:
    print(printable(text), file=stream or sys.stdout, flush=True)


def show_progress(line: str) -> None:
    say(line, sys.stderr)


def prompt(question: str) -> str:
    print(printable(question), end=" ", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip()


def say_error(error: KyroError) -> None:
    say(f"error[{error.code}]: {error.message}\nhint: {error.remedy}", sys.stderr)


def say_json(envelope: Json) -> None:
    print(json.dumps(envelope, separators=(",", ":")), flush=True)
