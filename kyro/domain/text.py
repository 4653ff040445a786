"""Comparing, naming and shortening what people wrote."""

import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from kyro.domain.digests import digest

Record = TypeVar("Record", bound=Mapping[str, Any])


def comparable(text: str) -> str:
    """Normalise text for comparison, ignoring letter case, spacing, backticks and the form of Unicode."""
    return " ".join(unicodedata.normalize("NFC", text).replace("`", "").split()).lower()


def slug(text: str, most: int = 60, fallback: str = "scope") -> str:
    """Turn a title into a name of lower-case letters, digits and hyphens.

    If more than accents and punctuation is lost, the name ends in a digest of the title, so that two branches do not
    give one name to different titles.
    """
    decomposed = unicodedata.normalize("NFKD", text)
    name = "-".join(re.findall(r"[a-z0-9]+", decomposed.encode("ascii", "ignore").decode().lower()))
    loses_text = any(not char.isascii() and unicodedata.category(char)[0] in "LNS" for char in decomposed)
    if len(name) <= most and not loses_text:
        return name or fallback
    ending = f"-{digest(comparable(text))[:6]}"
    return (name or fallback)[: most - len(ending)].rstrip("-") + ending


def position(name: str, texts: list[str]) -> int | None:
    """Return the index of the list item that `name` gives by its text or by its number from 1, or None."""
    wanted = comparable(name)
    for index, text in enumerate(texts):
        if comparable(text) == wanted:
            return index
    numbers = [str(number) for number in range(1, len(texts) + 1)]
    return numbers.index(wanted) if wanted in numbers else None


def by_id(records: Collection[Record], record_id: str) -> Record | None:
    """The record with this id. Letter case matters only when it tells two records apart."""
    wanted = record_id.strip().lower()
    exact = (record for record in records if record["id"] == record_id)
    alike = (record for record in records if record["id"].lower() == wanted)
    return next(exact, None) or next(alike, None)


def next_id(prefix: str, taken: Iterable[str], width: int = 1) -> str:
    pattern = re.compile(re.escape(prefix) + r"(\d{1,18})", re.IGNORECASE)
    highest = max((int(match[1]) for name in taken if (match := pattern.fullmatch(name))), default=0)
    return f"{prefix}{highest + 1:0{width}}"


def leaves_workspace(path: str) -> bool:
    """Return whether a path is absolute or leads out of the workspace, judged by its text alone on every system."""
    return bool(re.match(r"/|[A-Za-z]:/|\.\.(/|$)", posixpath.normpath(path.replace("\\", "/"))))


def repeated(names: Iterable[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def unique(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


def listing(names: Iterable[str], most: int = 8) -> str:
    shown = list(names)
    rest = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + rest or "none"


def numbered(lines: Iterable[str]) -> list[str]:
    return [f"{number}. {line}" for number, line in enumerate(lines, 1)]


def capped(lines: Sequence[str], most: int, where_all_are: str = "") -> list[str]:
    """Return the first `most` lines, followed by one that counts the rest."""
    rest = "; ".join(filter(None, [f"and {len(lines) - most} more", where_all_are]))
    return [*lines[:most], rest] if len(lines) > most else list(lines)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def shorten(text: str, most: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else line[: most - 3] + "..."
