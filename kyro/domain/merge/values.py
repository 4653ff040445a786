"""Merge JSON values: objects by key, records by id, and other lists as ordered sets."""

from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from kyro.domain.digests import digest
from kyro.domain.model import Json

ABSENT: Any = object()
# Derived again after the merge, or only a note of when and where: a difference in one is no disagreement.
INCIDENTAL = ("nextAction", "nextTaskId", "lastUpdated", "plannedSprintCount", "date", "retiredAt", "author", "git")
NAMING_KEYS = ("id", "n", "q")
NOUNS = {"adrs": "decision", "conventions": "rule", "tasks": "task", "emergentTasks": "task", "sprints": "sprint"}
NOUNS |= {"checks": "check", "scenarios": "scenario", "requirements": "requirement", "clarifications": "question"}
NOUNS |= {"decisions": "logged decision", "risks": "risk"}


class Conflict(NamedTuple):
    place: str
    problem: str
    ours: Any
    theirs: Any
    kept: str


class Merge:
    """Merges values, and collects the conflicts, renames and notes. `choose` names the side that wins a conflict."""

    def __init__(self, choose: Callable[[str], str] = lambda place: "ours") -> None:
        self.choose = choose
        self.conflicts: list[Conflict] = []
        self.renumbered: list[Json] = []
        self.notes: list[str] = []

    def clash(self, place: str, problem: str, ours: Any, theirs: Any, kept: str | None = None) -> str:
        """Record a disagreement, and return the side that is kept."""
        kept = kept or self.choose(place)
        ours, theirs = (None if side is ABSENT else side for side in (ours, theirs))
        self.conflicts.append(Conflict(place, problem, ours, theirs, kept))
        return kept

    def whole(self, place: str, base: Any, ours: Any, theirs: Any) -> Any:
        """Merge a value as a whole, without looking inside it."""
        if ours in (base, theirs):
            return theirs
        if theirs == base:
            return ours
        problem = (
            "was removed on one side and changed on the other" if ABSENT in (ours, theirs) else "was changed two ways"
        )
        return ours if self.clash(place, problem, ours, theirs) == "ours" else theirs

    def value(self, place: str, base: Any, ours: Any, theirs: Any, key: str = "") -> Any:
        if base in (ours, theirs) or ours == theirs:
            return self.whole(place, base, ours, theirs)
        if key in INCIDENTAL:
            return ours
        if isinstance(ours, dict) and isinstance(theirs, dict):
            return self.fields(place, base if isinstance(base, dict) else {}, ours, theirs)
        if isinstance(ours, list) and isinstance(theirs, list):
            return self._list(place, base if isinstance(base, list) else [], ours, theirs, key)
        return self.whole(place, base, ours, theirs)

    def fields(self, place: str, base: Json, ours: Json, theirs: Json) -> Json:
        merged = {
            key: self.value(
                f"{place} {key}".strip(), base.get(key, ABSENT), ours.get(key, ABSENT), theirs.get(key, ABSENT), key
            )
            for key in ours | theirs
        }
        return {key: value for key, value in merged.items() if value is not ABSENT}

    def _list(self, place: str, base: list[Any], ours: list[Any], theirs: list[Any], key: str) -> Any:
        was, mine, yours = map(_by_name, (base, ours, theirs))
        both_reworded = (
            was.keys() - mine.keys() - yours.keys() and mine.keys() - was.keys() and yours.keys() - was.keys()
        )
        if both_reworded and all(isinstance(item, str) for item in base):
            return self.whole(place, base, ours, theirs)
        merged = (
            self.value(f"{NOUNS.get(key, key)} {name[0]}", *(side.get(name, ABSENT) for side in (was, mine, yours)))
            for name in mine | yours
        )
        return [item for item in merged if item is not ABSENT]


def _by_name(items: list[Any]) -> dict[tuple[str, int], Any]:
    """Key a list's items by their id, or else their digest. Items that share a key are told apart by their order."""
    seen: Counter[str] = Counter()
    named = {}
    for item in items:
        keys = [key for key in NAMING_KEYS if key in item] if isinstance(item, dict) else []
        name = str(item[keys[0]]) if keys else digest(item)
        seen[name] += 1
        named[name, seen[name]] = item
    return named
