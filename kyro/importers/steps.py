"""Read a scenario's given, when and then from a sentence."""

import re

from kyro.importers.backlog import Example
from kyro.importers.markdown import one_line, plain

UNSTATED = "(not stated)"
BOLD_STEP = re.compile(r"\*\*(given|when|then):?\*\*:?", re.IGNORECASE)
BARE_STEP = re.compile(r"\b(given|when|then)\b:?", re.IGNORECASE)
BOLD_WORD = re.compile(r"\*\*([^*\d]{1,14})\*\*[:\uff1a]?")
CONDITION = re.compile(r"(when|if|while|where|given) (.+)", re.IGNORECASE)
VERBS = (r"(?i) shall\b", r"(?i) (must|should|may|will)\b")
# Where a condition may end, the surest first. "The" after a preposition goes on with the same phrase.
CONDITION_ENDS = (r"(?i),? then,? ", r"(?i), (?=the )", r", ", r"(?i)(?<! of)(?<! in)(?<! on)(?<! for) (?=the )")
PUNCTUATION = " ,;\uff0c\uff1b\u3001"


def example(text: str, name: str = UNSTATED) -> Example | None:
    """Split the text at its step words, or return None. `name` stands in for a missing "given"."""
    text = one_line(text)
    if BOLD_STEP.search(text):
        return _from_steps(BOLD_STEP.split(text), name)
    parts = BOLD_WORD.split(text)
    words = parts[1::2]
    # In another language the steps are known by their place: two or three bold words, the first at the start.
    if not parts[0] and len(words) >= 2 and not BARE_STEP.match(plain(text)):
        order = ["when", "then"] if len(words) == 2 else ["given", "when", *["then"] * (len(words) - 2)]
        parts[1::2] = order
        return _from_steps(parts, name)
    return _from_steps(BARE_STEP.split(text), name)


def _from_steps(parts: list[str], name: str) -> Example | None:
    steps: dict[str, list[str]] = {"given": [parts[0]], "when": [], "then": []}
    for word, clause in zip(parts[1::2], parts[2::2], strict=True):
        steps[word.lower()].append(clause)
    given, when, then = ("; ".join(filter(None, map(_tidy, clauses))) for clauses in steps.values())
    return Example(given or name, when or UNSTATED, then) if then else None


def _tidy(clause: str) -> str:
    return plain(clause).strip(PUNCTUATION).replace(" AND ", " and ")


def outcome(text: str, name: str = UNSTATED) -> Example:
    """Make a scenario of text that has no steps."""
    return Example(name, UNSTATED, text)


def criterion(text: str) -> Example:
    """Read a criterion such as "WHEN the cart opens THEN the shop SHALL show the fee". Any other is kept whole."""
    match = CONDITION.fullmatch(plain(text))
    if not match or not (end := _end_of_condition(match[2])):
        return outcome(plain(text))
    word, condition, result = match[1], match[2][: end.start()], match[2][end.end() :]
    is_event = word.lower() in ("when", "if")
    return Example(UNSTATED, condition, result) if is_event else Example(condition, UNSTATED, result)


def _end_of_condition(text: str) -> re.Match[str] | None:
    """Find the last break before the verb. With no verb, only "then" tells."""
    verb = next(filter(None, (re.search(pattern, text) for pattern in VERBS)), None)
    lead = text[: verb.start() + 1] if verb else ""
    for pattern in CONDITION_ENDS:
        if ends := list(re.finditer(pattern, lead)):
            return ends[-1]
    return re.search(CONDITION_ENDS[0], text)
