"""Everything that reaches the terminal or the calling program."""

import io
import json
import re
import sys
from typing import TextIO

from kyro.domain.errors import KyroError
from kyro.domain.model import Json

# State and check output are untrusted: neither may move the cursor, retitle the window or reorder a line.
UNPRINTABLE = r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
REORDERING = dict.fromkeys([*range(0x202A, 0x202F), *range(0x2066, 0x206A)])


def tolerate_any_console() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def printable(text: str) -> str:
    plain = re.sub(UNPRINTABLE, "", text)
    return plain if plain.isascii() else plain.translate(REORDERING)


def say(text: str, stream: TextIO | None = None) -> None:
    print(printable(text), file=stream or sys.stdout, flush=True)


def show_progress(line: str) -> None:
    say(line, sys.stderr)


def ask(question: str) -> bool:
    print(printable(question), "[y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def say_error(error: KyroError) -> None:
    say(f"error[{error.code}]: {error.message}\nhint: {error.remedy}", sys.stderr)


def say_json(command: str, body: Json, error: KyroError | None = None) -> None:
    envelope: Json = {"schemaVersion": 1, "ok": error is None, "command": command}
    if error:
        envelope["error"] = {"code": error.code, "message": error.message, "remedy": error.remedy}
        if error.details:
            envelope["error"]["details"] = error.details
    print(json.dumps(envelope | body, separators=(",", ":")), flush=True)
