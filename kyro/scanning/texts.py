"""Finding and hiding secrets in text that belongs to no file, such as a title or a finding."""

import re
from collections.abc import Iterator
from typing import Any

from kyro.domain.masking import MASK
from kyro.scanning.scan import MAX_LINE, NO_FILE, TOKEN_SIGNS, is_allowed, may_hold_a_secret

KEY_BODY = r"[A-Za-z0-9+/=]{20,}"


def secrets_in_text(text: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and the text of each secret."""
    return ((kind, text[start:end]) for kind, start, end in _places(text))


def without_secrets(value: Any) -> Any:
    """Mask every secret in a string, or in all the strings within lists, tuples and dictionaries."""
    if isinstance(value, dict):
        return {key: without_secrets(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return getattr(value, "_make", type(value))(map(without_secrets, value))
    if not isinstance(value, str):
        return value
    kept, position = [], 0
    for start, end in sorted(place[1:] for place in _places(value)):
        if start >= position:
            kept += [value[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, value[position:]])


def _places(text: str) -> Iterator[tuple[str, int, int]]:
    signs = [sign for sign in TOKEN_SIGNS if sign in text]
    has_key = False
    for offset, piece in _pieces(text):
        if not may_hold_a_secret(piece, signs):
            continue
        from kyro.scanning.secrets import secrets_in

        for kind, start, end in secrets_in(NO_FILE, piece):
            yield kind, offset + start, offset + end
            if kind == "Private Key" and not has_key:
                # The rule finds only the heading, which is the same for every key.
                has_key = True
                yield from ((kind, *body.span()) for body in re.compile(KEY_BODY).finditer(text, offset + end))


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Yield lines with their offsets. The rules are slow on a long line, so that is cut into overlapping pieces."""
    offset, step = 0, MAX_LINE // 2
    for line in text.splitlines(keepends=True):
        if not is_allowed(line):
            for start in range(0, max(len(line) - step, 1), step):
                yield offset + start, line[start : start + MAX_LINE]
        offset += len(line)
