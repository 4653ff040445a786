"""JSON to and from bytes."""

import json
import math
import re
import stat
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import orjson

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.text import repeated

MAX_BYTES = 64 * 2**20
# A parsed value takes thirty times the memory of its shortest spelling, so size alone is no limit.
MAX_VALUES = 2_000_000
NOT_BEFORE_A_VALUE = bytes(range(256)).translate(None, b",[{")
# The fewest bytes that a value takes: "1," in any file, and "    1,\n" as `encode` writes it.
SHORTEST_VALUE, SHORTEST_ENCODED_VALUE = 2, 7
MAX_DEPTH = 100
PIECE_BYTES = 2**16
CONTAINERS = frozenset({dict, list})
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
# orjson reads a longer whole number as a float, and refuses to write one.
ORJSON_INTEGERS = range(-(2**63), 2**64)
SPLIT_IT = "split the work into smaller sprints"
CONFLICT_MARKER = rb"(?m)^(<{7}|>{7})"


def read_bytes(path: Path, name: str, *, or_pipe: bool = False) -> bytes:
    """Read a regular file of limited size. `or_pipe` allows a typed `<(command)`; other pipes could block for ever."""
    try:
        found = path.stat()
        if not (stat.S_ISREG(found.st_mode) or (or_pipe and stat.S_ISFIFO(found.st_mode))):
            raise invalid(f"cannot read {name}: it is not a regular file", "check the path")
        _require_small(found.st_size, name)
        with path.open("rb") as stream:
            # Asking for MAX_BYTES would map that much memory for every small file.
            data = stream.read(found.st_size + 1)
            return data if len(data) <= found.st_size else read_stream(stream, name, data)
    except OSError as error:
        raise invalid(f"cannot read {name}: {error.strerror}", "check the path and its permissions") from None


def read_stream(stream: BinaryIO, name: str, start: bytes = b"") -> bytes:
    data = start + stream.read(MAX_BYTES + 1)
    _require_small(len(data), name)
    return data


def _require_small(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise invalid(f"{name} is larger than {MAX_BYTES >> 20} MB", SPLIT_IT)


def require_within_limits(data: bytes, name: str, shortest_value: int = SHORTEST_VALUE) -> None:
    _require_small(len(data), name)
    if len(data) > shortest_value * MAX_VALUES and _has_too_many_values(data):
        raise invalid(f"{name} holds more than {MAX_VALUES:,} values", SPLIT_IT)


def _has_too_many_values(data: bytes) -> bool:
    """Return whether the JSON has over `MAX_VALUES` values, by counting commas and brackets (in UTF-8, not in text)."""
    if len(data.translate(None, NOT_BEFORE_A_VALUE)) <= MAX_VALUES:
        return False
    if not json.detect_encoding(data).startswith("utf-8"):
        return True
    counts = (len(piece.translate(None, NOT_BEFORE_A_VALUE)) for piece in _outside_text(data))
    return any(total > MAX_VALUES for total in accumulate(counts))


def _outside_text(data: bytes) -> Iterator[bytes]:
    """Yield the parts of the JSON that are outside strings, without empty lists and objects."""
    for pair in (b"\\\\", b'\\"', b"[]", b"{}"):
        data = data.replace(pair, b"")
    quotes = 0
    for start in range(0, len(data), PIECE_BYTES):
        parts = data[start : start + PIECE_BYTES].split(b'"')
        yield b"".join(parts[quotes % 2 :: 2])
        quotes += len(parts) - 1


def levels(value: Any) -> Iterator[list[Any]]:
    """Yield the lists and objects in a value, one depth at a time."""
    children: Iterable[Any] = [value]
    while level := [one for one in children if type(one) in CONTAINERS]:
        yield level
        children = chain.from_iterable([parent.values() if type(parent) is dict else parent for parent in level])


def parse(data: bytes, name: str, remedy: str) -> Any:
    require_within_limits(data, name)
    try:
        value = json.loads(data, object_pairs_hook=_without_repeats, parse_float=_finite, parse_constant=_finite)
        if not any(islice(levels(value), MAX_DEPTH, None)):
            return value
        problem = TOO_DEEP
    except json.JSONDecodeError as error:
        if re.search(CONFLICT_MARKER, data):
            raise KyroError("INVALID_JSON", f"{name} holds git conflict markers", "kyro resolve") from None
        problem = f"line {error.lineno}, column {error.colno}: {_cause(error)}" if data.strip() else "it is empty"
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem, remedy = f"line {line} is not UTF-8", "save the file as UTF-8"
    except RecursionError:
        problem = TOO_DEEP
    except ValueError as error:
        problem = str(error)
    raise KyroError("INVALID_JSON", f"{name} is not valid JSON: {problem}", remedy)


def _cause(error: json.JSONDecodeError) -> str:
    """Explain a JSON error, naming three common mistakes that the parser's own message does not."""
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if after.startswith("```"):
        return "remove the Markdown code fence"
    if after.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if before.endswith(",") and after.startswith(("}", "]")):
        return "a trailing comma comes before it"
    return error.msg


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise ValueError(f'one object has the key "{repeated(key for key, _ in pairs)[0]}" twice')
    return record


def _finite(text: str) -> float:
    """Parse a number, but refuse NaN and infinities such as 1e999, which the next write could not store."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a number that JSON can hold")
    return number


def decode(data: bytes) -> Any:
    """Parse JSON that is known to be valid, quickly. Use `parse` for other bytes, since it explains what is wrong."""
    return orjson.loads(data)


def decodes_to(data: bytes, value: object) -> bool:
    """Whether `decode` gives exactly this value. It does not after a byte-order mark, or for a very long number."""
    try:
        return orjson.dumps(decode(data)) == orjson.dumps(value)
    except (TypeError, ValueError):
        return False


def encode(value: object) -> bytes:
    layout = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    try:
        return orjson.dumps(value, option=layout)
    except orjson.JSONEncodeError:
        return orjson.dumps(_storable(value), option=layout)


def _storable(value: object) -> object:
    """Return a copy with very long numbers spelled out for orjson. Refuse text that is not valid Unicode."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_storable(item) for item in value]
    if isinstance(value, str) and (half := re.search("[\ud800-\udfff]", value)):
        text = ascii(value[max(half.start() - 40, 0) : half.end()])
        remedy = "leave that character out of the input, or remove it from the file that holds it"
        raise invalid(f"this cannot be stored as JSON: the end of {text} is not valid Unicode", remedy)
    return orjson.Fragment(str(value)) if type(value) is int and value not in ORJSON_INTEGERS else value
