"""Learnings: one person's corrections. They gain confidence when seen again, and fade when they are not."""

import re
from collections.abc import Sequence
from typing import NotRequired, TypedDict

from kyro.domain.errors import invalid
from kyro.domain.evidence.checks import matches
from kyro.domain.model import Json, Task
from kyro.domain.records.relevance import words
from kyro.domain.sprint.tasks import verdicts
from kyro.domain.text import by_id, comparable, next_id, unique

PHASES = ("analyze", "clarify", "plan", "execute", "review", "close")
LEVELS = ("low", "medium", "high")
DAYS_TO_LAPSE = 60
DAYS_TO_DROP = 120
MAX_CHARACTERS = 500
FINDINGS_COMPARED = 300


class Learning(TypedDict):
    """One remembered correction. `confidence` is its level when last seen; `current_confidence` gives today's."""

    id: str
    text: str
    paths: list[str]
    phase: str | None
    confidence: str
    sightings: int
    lastSeen: str
    promotedTo: NotRequired[str]


def current_confidence(learning: Learning, today: str) -> str | None:
    """Return a learning's confidence today, or None if it has lapsed. Unseen, medium drops to low and low lapses."""
    from datetime import date  # Most briefs have no learning, and need not pay for this.

    try:
        unseen = (date.fromisoformat(today) - date.fromisoformat(learning["lastSeen"][:10])).days
    except ValueError as error:
        message = f"learnings.json: lastSeen of {learning['id']} is no date: {error}"
        raise invalid(message, f"kyro learn remove {learning['id']}") from None
    level = learning["confidence"]
    if level == "medium" and unseen >= DAYS_TO_DROP:
        level, unseen = "low", unseen - DAYS_TO_DROP
    return None if level == "low" and unseen >= DAYS_TO_LAPSE else level


def live(learnings: Sequence[Learning], today: str) -> list[Learning]:
    """Return copies of the learnings that still apply, with today's confidence, the most recently seen last."""
    levels = ((learning, current_confidence(learning, today)) for learning in learnings if "promotedTo" not in learning)
    current: list[Learning] = [{**learning, "confidence": level} for learning, level in levels if level]
    return sorted(current, key=lambda learning: learning["lastSeen"])


def ready_to_promote(learnings: Sequence[Learning], today: str) -> list[Learning]:
    return [learning for learning in live(learnings, today) if learning["confidence"] == "high"]


def applies(learning: Learning, phase: str, files: Sequence[str] | None) -> bool:
    """Return whether a learning applies to this phase and these files. None means no task, and empty means any file."""
    if learning["phase"] not in (None, phase):
        return False
    return not learning["paths"] or (files is not None and (not files or matches(learning["paths"], files)))


def find(learnings: Sequence[Learning], name: str) -> Learning:
    if learning := by_id(learnings, name):
        return learning
    raise invalid(f"there is no learning {name}", "kyro learn list")


def sight(learnings: list[Learning], text: str, paths: Sequence[str], phase: str | None, now: str) -> Learning:
    """Add a learning, or count one more sighting of the one that has this text or this id."""
    if len(text) > MAX_CHARACTERS:
        raise invalid(f"a learning holds {MAX_CHARACTERS} characters at most", "say it in a sentence or two")
    if paths:
        matches(paths, [])
    known = find(learnings, text) if re.fullmatch(r"[Ll]\d+", text.strip()) else _with_text(learnings, text)
    if known is None:
        known = {
            "id": next_id("L", (learning["id"] for learning in learnings)),
            "text": " ".join(text.split()),
            "paths": unique(paths),
            "phase": phase,
            "confidence": "low",
            "sightings": 1,
            "lastSeen": now,
        }
        learnings.append(known)
        return known
    higher = {None: "low", "low": "medium"}.get(current_confidence(known, now[:10]), "high")
    known.update({"confidence": higher, "sightings": known["sightings"] + 1, "lastSeen": now})
    # Seen somewhere else, it applies in both places.
    known["paths"] = known["paths"] and unique([*known["paths"], *paths])
    known["phase"] = known["phase"] if phase in (None, known["phase"]) else None
    return known


def _with_text(learnings: Sequence[Learning], text: str) -> Learning | None:
    wanted = comparable(text).rstrip(".!")
    return next((learning for learning in learnings if comparable(learning["text"]).rstrip(".!") == wanted), None)


def lookalike(learnings: Sequence[Learning], new: Learning) -> Learning | None:
    """Find another learning with similar words. It is only a hint: "use tabs" and "do not use tabs" are similar too."""
    stems = words(new["text"])
    return next((other for other in learnings if other is not new and _alike(stems, words(other["text"]))), None)


def _alike(one: set[str], other: set[str]) -> bool:
    return bool(one) and len(one & other) * 2 >= len(one | other)


def recurring_findings(tasks: Sequence[Task]) -> list[Json]:
    """Return the findings that several reviews made in much the same words, most frequent first."""
    reviews = [verdict for task in tasks for verdict in verdicts(task)]
    # One QA round gives the same finding to every task that it reopens, and that is one sighting.
    findings = {(verdict["reviewedAt"], finding["detail"]) for verdict in reviews for finding in verdict["findings"]}
    groups: list[tuple[set[str], str, set[str]]] = []
    for moment, detail in sorted(findings)[-FINDINGS_COMPARED:]:
        stems = words(re.sub(r"(?<!\S)\S+:\d+", "", detail))
        group = next((group for group in groups if _alike(stems, group[0])), None)
        if group is None:
            groups.append((stems, detail, {moment}))
        else:
            group[2].add(moment)
    recurring: list[Json] = [{"detail": detail, "reviews": len(seen)} for _, detail, seen in groups if len(seen) > 1]
    return sorted(recurring, key=lambda finding: -finding["reviews"])
