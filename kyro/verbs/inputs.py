"""Reading a JSON input from a file, or from standard input as `-`."""

import sys

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.store import jsonfile
from kyro.verbs.session import Session


def input_name(source: str) -> str:
    return "standard input" if source == "-" else source


def read_input(session: Session, source: str, example: str) -> Json:
    name = input_name(source)
    data = (
        jsonfile.read_stream(sys.stdin.buffer, name)
        if source == "-"
        else jsonfile.read_bytes(session.cwd / source, name)
    )
    value = jsonfile.parse(data, name, f"correct it; for its shape, see: {example}")
    if not isinstance(value, dict):
        raise invalid(f"{name} must hold one JSON object", example)
    return value
