"""Escape users' text for Markdown, so that it is not read as formatting."""

import re
from collections.abc import Iterable, Sequence

from kyro.views.printable import printable

CODE_SPAN = r"((?<![`\\])`[^`|]+`(?!`))"
ACTIVE = r"[\\`*\[\]<>|~#$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
# A forge finds mentions, issue numbers and addresses after rendering, so only a code span disarms them.
LINKED_WORD = r"(?<![^\s`])[^\s`]*?(?:@|#\d|GH-\d|://|www\.)[^\s`]*+"


def text(words: object) -> str:
    """Escape text as one line of Markdown. `Code spans` are kept, since nothing in one is interpreted."""
    parts = re.split(CODE_SPAN, printable(" ".join(str(words).split())).strip())
    line = "".join(part if index % 2 else re.sub(ACTIVE, r"\\\g<0>", part) for index, part in enumerate(parts))
    return re.sub(r"^(\d*)([-+=.)])(?=\s|$|[-=])", r"\1\\\2", line)


def code(words: object) -> str:
    line = printable(" ".join(str(words).splitlines()))
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}"


def comment_text(words: str) -> str:
    """Escape text for a line of a pull request comment, so that it notifies nobody and links to nothing."""
    parts = re.split(rf"((?:`\s*+[^`]++`|{LINKED_WORD})+)", words, flags=re.IGNORECASE)
    return "".join(
        code(part.replace("`", "")) if index % 2 else re.sub(ACTIVE, _escaped, part) for index, part in enumerate(parts)
    )


def _escaped(match: re.Match[str]) -> str:
    # Even after a backslash, a backtick would lengthen the fence of a code span beside it. A table has its own rule for
    # a pipe after a backslash.
    return f"&#{ord(match[0])};" if match[0] in "`|" else f"\\{match[0]}"


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *([text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
