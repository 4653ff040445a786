"""Finding the JSON object that a worker's text ends with."""

import json
import re

from kyro.domain.model import Json

OPENINGS_TRIED = 50


def last_object(text: str) -> Json | None:
    """Models put a sentence before their answer, or a code fence around it."""
    text = text.removeprefix("\ufeff").strip().removesuffix("```")
    openings = [match.end() - 1 for match in re.finditer(r"(?m)^[ \t]*\{", text)]
    for start in dict.fromkeys([*openings[:1], *reversed(openings[-OPENINGS_TRIED:])]):
        try:
            found: Json = json.loads(text[start:])
        except (ValueError, RecursionError):
            continue
        return found
    return None
