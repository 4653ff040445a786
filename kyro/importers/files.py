"""Reading a source's files and fields, within limits."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.importers.backlog import Status
from kyro.store import jsonfile, textfile

MAX_TEXT_BYTES = 4 * 2**20
MAX_TASKS = 20_000
MAX_DEPTH = 20
CORRECT_IT = "correct it, then import again"
STATUS_WORDS: dict[Status, str] = {
    "pending": "pending|open|todo|new|ready|backlog|blocked|pinned|",
    "in_progress": "inprogress|doing|review|inreview|hooked",
    "done": "done|completed?|closed",
    "deferred": "deferred",
    "cancelled": "cancell?ed|wontdo|wontfix",
}


def read_text(path: Path, most: int = MAX_TEXT_BYTES) -> str:
    text = textfile.read_text(path, path.name, most)
    if re.search(jsonfile.CONFLICT_MARKER.decode(), text):
        raise invalid(f"{path.name} holds git conflict markers", "finish the merge, then import again")
    return text


def child(folder: Path, name: str) -> Path:
    """Return the path below the folder, in the letter case that it has on disk."""
    for part in name.split("/"):
        alike = [] if (folder / part).exists() else [one for one in folder.glob("*") if one.name.lower() == part]
        folder = min(alike, default=folder / part)
    return folder


def require_few_enough(count: int) -> None:
    if count > MAX_TASKS:
        raise invalid(f"the source holds more than {MAX_TASKS} records", "split it, and import each part")


def ambiguous(what: str, choices: Sequence[Path]) -> KyroError:
    names = [Path(os.path.relpath(choice)).as_posix() for choice in choices]
    message = f"there are several {what}, and a scope takes one: {listing(names, 30)}"
    return KyroError("INVALID_INPUT", message, f"kyro import {shlex.quote(names[0])}", {"choices": names})


def only(what: str, choices: Sequence[Path]) -> Path:
    if len(choices) > 1:
        raise ambiguous(what, choices)
    return choices[0]


def status_named(word: str) -> Status | None:
    letters = re.sub(r"[\W_]", "", word.lower())
    return next((status for status, spellings in STATUS_WORDS.items() if re.fullmatch(spellings, letters)), None)


def status_of(word: str, owner: str, notes: list[str]) -> Status:
    if status := status_named(word):
        return status
    notes.append(f'{owner} has the unknown status "{word}"; taken as pending')
    return "pending"


def text_of(record: Json, key: str, place: str) -> str:
    return _scalar(record.get(key), f"{place}: {key}")


def texts_of(record: Json, key: str, place: str) -> list[str]:
    value = record.get(key)
    texts = (_scalar(one, f"{place}: {key}") for one in (value if isinstance(value, list) else [value]))
    return [text for text in texts if text]


def records_of(record: Json, key: str, place: str) -> list[Json]:
    value = record.get(key) or []
    if not isinstance(value, list) or not all(isinstance(one, dict) for one in value):
        raise invalid(f"{place}: {key} must be a list of objects", CORRECT_IT)
    return value


def _scalar(value: Any, place: str) -> str:
    if isinstance(value, dict | list):
        raise invalid(f"{place} must be text or a number", CORRECT_IT)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
