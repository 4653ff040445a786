"""Read a host's settings from JSON, JSON with comments or TOML, and write changes back into the user's own text."""

import re
from collections.abc import Iterator
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any, Literal

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.store import jsonfile
from kyro.store.workspace import read_if_any

REMEDY = "correct it, then try again"
BOM = b"\xef\xbb\xbf"
# A string, and a comma that follows no value.
KEPT = rb'"(?:[^"\\\n]|\\.)*+"?|[\[{]\s*+,'
TRAILING_COMMA = rb",(?=\s*+[\]}])"
COMMENT = rb"//[^\r\n]*|/\*(?s:.*?)(?:\*/|\Z)"

Keys = tuple[Any, ...]
# What to do, to which object or list, at which key or index, and with which value.
Edit = tuple[Literal["add", "replace", "delete"], Keys, Any, Any]


def read_document(path: Path, name: str) -> Json:
    """Return the file's settings, or none if it is missing."""
    return parse(read_if_any(path) or b"", name)


def parse(data: bytes, name: str) -> Json:
    if name.endswith(".toml"):
        return dict(_toml(data, name).unwrap())
    plain = _as_plain_json(data)
    value = jsonfile.parse(plain, name, REMEDY) if plain.removeprefix(BOM).strip() else {}
    if not isinstance(value, dict):
        raise invalid(f"{name} must hold one JSON object", REMEDY)
    return value


def _as_plain_json(data: bytes) -> bytes:
    return _blanked(_blanked(data, COMMENT), TRAILING_COMMA)


def _blanked(data: bytes, pattern: bytes) -> bytes:
    """Put spaces over what matches outside strings, so that an error still names the right line and column."""
    return re.sub(KEPT + b"|(" + pattern + b")", lambda m: re.sub(rb"[^\r\n]", b" ", m[0]) if m[1] else m[0], data)


def _toml(data: bytes, name: str) -> Any:
    import tomlkit

    try:
        return tomlkit.parse(data.decode("utf-8-sig"))
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        raise invalid(f"{name} is not valid TOML: {error}", REMEDY) from None


def rewritten(data: bytes, name: str, wanted: Json) -> bytes | None:
    """Return the file with these settings and all else as it was, or None if nothing at all would be left in it."""
    edits = list(_edits((), parse(data, name), wanted))
    bom, text = BOM if data.startswith(BOM) else b"", data.removeprefix(BOM)
    if name.endswith(".toml"):
        text = _edit_toml(text, name, edits)
    elif not text.strip():
        text = jsonfile.encode(wanted)
    else:
        from kyro.hosts.json_text import apply

        text = reduce(apply, edits, text if _as_plain_json(text).strip() else text + b"\n{}\n")
    return bom + text if text.strip(b"{} \t\r\n") else None


def _edits(keys: Keys, old: Any, new: Any) -> Iterator[Edit]:
    if isinstance(old, list):
        yield from (("delete", keys, index, None) for index in reversed(range(len(old))) if old[index] not in new)
        yield from (("add", keys, None, item) for item in new if item not in old)
        return
    yield from (("delete", keys, key, None) for key in old if key not in new)
    for key, value in new.items():
        if key not in old:
            yield "add", keys, key, value
        elif type(value) is type(old[key]) and isinstance(value, dict | list):
            yield from _edits((*keys, key), old[key], value)
        elif value != old[key]:
            yield "replace", keys, key, value


def _edit_toml(text: bytes, name: str, edits: list[Edit]) -> bytes:
    document = _toml(text.replace(b"\r\n", b"\n"), name)
    for action, keys, key, value in edits:
        holder = reduce(getitem, keys, document)
        if action == "delete":
            del holder[key]
        elif key is None:
            holder.append(value)
        else:
            holder[key] = value
    # A table that is taken out leaves behind the blank line that was put before it.
    edited = b"\n".join(_with_comments_kept(text.splitlines(), document.as_string().encode().splitlines()))
    edited = edited.rstrip(b"\n") + b"\n"
    return edited.replace(b"\n", b"\r\n") if b"\r\n" in text else edited


def _with_comments_kept(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    """tomlkit counts the comment above a table as part of the table before, and would delete it with that one."""
    from difflib import SequenceMatcher

    lost = set(old) - set(new)
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from new[new_start:new_end]
        yield from (line for line in old[old_start:old_end] if line in lost and line.lstrip().startswith(b"#"))
