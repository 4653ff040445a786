"""Putting users' text into Markdown so that it stays text."""

import re

CODE_SPAN = r"((?<![`\\])`[^`|]+`(?!`))"
ACTIVE = r"[\\`*\[\]<>|~#$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"


def text(words: object) -> str:
    """One line. `Code spans` stay code, since people write them and nothing in one is interpreted."""
    parts = re.split(CODE_SPAN, " ".join(str(words).split()))
    line = "".join(part if index % 2 else re.sub(ACTIVE, r"\\\g<0>", part) for index, part in enumerate(parts))
    return re.sub(r"^(\d*)([-+=.)])(?=\s|$|[-=])", r"\1\\\2", line)


def code(words: object) -> str:
    line = " ".join(str(words).splitlines())
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if "`" in line else f"{fence}{line}{fence}"
