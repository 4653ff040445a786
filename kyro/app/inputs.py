"""Reading a JSON input from a file, from standard input as `-`, or from a program that hands it over."""

import json
import sys

from kyro.app.session import Session
from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.store import jsonfile

Source = str | Json


def input_name(source: Source) -> str:
    if isinstance(source, dict):
        return "the input"
    return "standard input" if source == "-" else source


def read_input(session: Session, source: Source, example: str) -> Json:
    name = input_name(source)
    if isinstance(source, dict):
        # A copy, since verbs tidy their input and keep parts of it.
        data = _as_json(source)
    elif source == "-":
        data = jsonfile.read_stream(sys.stdin.buffer, name)
    else:
        data = jsonfile.read_bytes(session.cwd / source, name, or_pipe=True)
    value = jsonfile.parse(data, name, f"correct it; for its shape, see: {example}")
    if not isinstance(value, dict):
        raise invalid(f"{name} must hold one JSON object", example)
    return value


def _as_json(source: Json) -> bytes:
    try:
        return json.dumps(source, allow_nan=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        remedy = "give only text, plain numbers, lists and objects"
        raise invalid(f"this cannot be stored as JSON: {error}", remedy) from None
