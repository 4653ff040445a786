"""The log of small decisions and their reasons. It is kept in the state, since the trace may be switched off."""

import re

from kyro.domain.digests import new_uid
from kyro.domain.errors import invalid
from kyro.domain.model import LoggedDecision, State
from kyro.domain.text import next_id

CONFIDENCE_WORDS = ("low", "medium", "high")


def logged_decisions(state: State) -> list[LoggedDecision]:
    return state.get("decisions", [])


def next_decision_id(state: State) -> str:
    return next_id("D", (entry["id"] for entry in logged_decisions(state)))


def log(state: State, entry: LoggedDecision) -> None:
    entry["uid"] = new_uid(entry)
    state.setdefault("decisions", []).append(entry)


def parse_confidence(text: str) -> str | float:
    """Parse a confidence: a word, or a share from 0 to 1. A bare 8 is refused, as it could be out of 10 or 100."""
    spelling = text.strip().lower()
    if spelling in CONFIDENCE_WORDS:
        return spelling
    if match := re.fullmatch(r"((?:\d*[.,])?\d+) ?(%?)", spelling):
        share = float(match[1].replace(",", ".")) / (100 if match[2] else 1)
        if share <= 1:
            return round(share, 4)
    raise invalid(f'"{text}" is not a confidence', "give low, medium or high, or a share such as 0.8 or 80%")
