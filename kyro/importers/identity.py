"""Which record of the scope each record of the source is, and the ids of those that are new."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from kyro.domain.text import comparable


class Mark(NamedTuple):
    """What a record is recognised by."""

    source_id: str
    wording: str


def match(incoming: Sequence[Mark], known: Sequence[Mark], is_renumbered: bool) -> dict[int, int]:
    """Positions in `incoming` to positions in `known`. The surest likeness is tried first."""
    likenesses: list[Callable[[Mark], str]] = [
        lambda mark: f"{mark.source_id.lower()}\n{comparable(mark.wording)}",
        lambda mark: comparable(mark.wording) if is_renumbered or not mark.source_id else "",
        lambda mark: mark.source_id.lower(),
    ]
    pairs: dict[int, int] = {}
    for likeness in likenesses:
        taken = set(pairs.values())
        free: dict[str, deque[int]] = defaultdict(deque)
        for position, mark in enumerate(known):
            if position not in taken:
                free[likeness(mark)].append(position)
        for position, mark in enumerate(incoming):
            if position not in pairs and (key := likeness(mark)) and free[key]:
                pairs[position] = free[key].popleft()
    return pairs


class Ids:
    """Hands out ids that no record has yet, whatever the letter case."""

    def __init__(self, prefix: str, taken: Iterable[str], source_ids: Iterable[str] = ()) -> None:
        self._prefix = prefix
        # A record with no id must not be given the one that a later record has in the source.
        self._reserved = {self._stem(name).lower() for name in source_ids}
        self._taken = {name.lower() for name in taken}
        self._tried: Counter[str] = Counter()

    def new(self, source_id: str = "") -> str:
        """The source's id, if it can be typed as it is; otherwise the next number."""
        stem = self._stem(source_id)
        name = self._next_name(stem)
        while name.lower() in self._taken or (name != stem and name.lower() in self._reserved):
            name = self._next_name(stem)
        self._taken.add(name.lower())
        return name

    def _stem(self, source_id: str) -> str:
        if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,79}", source_id):
            return ""
        return self._prefix + source_id if source_id[0].isdigit() else source_id

    def _next_name(self, stem: str) -> str:
        self._tried[stem] += 1
        count = self._tried[stem]
        if not stem:
            return f"{self._prefix}{count}"
        return stem if count == 1 else f"{stem}-{count}"
