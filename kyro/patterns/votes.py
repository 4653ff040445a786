"""Count style choices. Each place where the code chose one way is a vote, and a large majority is a convention."""

import re
from collections import Counter
from typing import NamedTuple

LEAST_VOTES = 10
LEAST_SHARE = 0.8

ONE_WORD = "one word"
CAPITALS = "one word in capitals"
IRREGULAR = "irregular"
CASES = {
    ONE_WORD: r"[a-z][a-z\d]*",
    CAPITALS: r"[A-Z][A-Z\d]*",
    "snake_case": r"[a-z][a-z\d]*(_[a-z\d]+)+",
    "kebab-case": r"[a-z][a-z\d]*(-[a-z\d]+)+",
    "camelCase": r"[a-z][a-zA-Z\d]*",
    "PascalCase": r"[A-Z][a-zA-Z\d]*",
    "UPPER_SNAKE_CASE": r"[A-Z][A-Z\d]*(_[A-Z\d]+)+",
}
# `load` is no evidence for snake_case over camelCase, though it is evidence against PascalCase.
FITS_BY_CHANCE = {
    "snake_case": ONE_WORD,
    "kebab-case": ONE_WORD,
    "camelCase": ONE_WORD,
    "PascalCase": CAPITALS,
    "UPPER_SNAKE_CASE": CAPITALS,
}


class Topic(NamedTuple):
    """A choice that code makes. `sentence` has a gap for the winning option, and `unit` is what was counted."""

    name: str
    tag: str
    sentence: str
    unit: str


class Vote(NamedTuple):
    topic: Topic
    option: str


class Majority(NamedTuple):
    option: str
    votes: int
    total: int

    @property
    def is_convention(self) -> bool:
        return self.option != IRREGULAR and self.votes >= LEAST_SHARE * self.total


def naming(kind: str, plural: str) -> Topic:
    return Topic(f"{kind}-names", "naming", f"name {plural} in {{}}", "unambiguous names")


FUNCTION_NAMES = naming("function", "functions and methods")
CLASS_NAMES = naming("class", "classes")


def case_of(name: str) -> str:
    """Return a name's case style, such as snake_case, ignoring `_`, `$` and `#` at its ends. `_` or `404` gives ""."""
    bare = name.strip("_$#")
    if not bare.isascii() or not bare[:1].isalpha():
        return ""
    return next((case for case, shape in CASES.items() if re.fullmatch(shape, bare)), IRREGULAR)


def majority(options: Counter[str]) -> Majority | None:
    """Return the option with most votes, or None if there are too few. Votes for the empty option do not count."""
    candidates = [option for option in sorted(options) if option not in ("", ONE_WORD, CAPITALS)]
    if not candidates:
        return None
    leader = max(candidates, key=lambda option: options[option])
    total = options.total() - options[""] - options[FITS_BY_CHANCE.get(leader, "")]
    return Majority(leader, options[leader], total) if total >= LEAST_VOTES else None
