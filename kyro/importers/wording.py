"""What a requirement's own words say of its priority, its category and what is still open."""

import re

NON_GOALS = r"non[ -]?goals|out[ -]of[ -]scope|not in scope|won.?t[ -]have"
MODALS = {"must": r"must|shall|is required to", "should": r"should", "could": r"could|may"}
PRIORITIES = {
    "must": r"must([ -]haves?)?|critical|high(est)?|mandatory|required|essential|p[01]|m",
    "should": r"should([ -]haves?)?|medium|important|p2|s",
    "could": r"could([ -]haves?)?|low(est)?|optional|nice[ -]to[ -]haves?|p[3-9]|c",
}
CATEGORIES = {
    "non-functional": r"\bnon[ -]?functional\b|^nfrs?(?![a-z])|\bquality attributes\b"
    r"|^[\d. ]*(performance|security|reliability|usability|accessibility|scalability|availability)( requirements)?$",
    "constraint": r"\bconstraints?\b|^con?-?\d|^c-?\d",
    "functional": r"\bfunctional\b|^frs?(?![a-z])",
}
# A translated [NEEDS CLARIFICATION: ...] is known by its form. A link's text and code ask nothing.
QUESTION = re.compile(
    r"(?<!`)[\[\u3010](?!NEEDS CLARIFICATION:)[^\[\]\u3010\u3011:\uff1a\n]{1,40}[:\uff1a] ?"
    r"([^\[\]\u3010\u3011?\uff1f\u061f]{1,500}[?\uff1f\u061f][^\[\]\u3010\u3011]{0,500})[\]\u3011](?![(`])"
)


def with_markers(text: str) -> str:
    """Write each bracketed "label: question?" as the marker that Kyro asks about."""
    return QUESTION.sub(r"[NEEDS CLARIFICATION: \1]", text)


def priority_named(label: str) -> str:
    return next((name for name, words in PRIORITIES.items() if re.fullmatch(words, label.strip().lower())), "")


def priority_implied(statement: str) -> str:
    """By its strongest modal verb. "May" with one capital is a month."""
    lowered = re.sub(r"\bMay\b", "", statement).lower()
    return next((name for name, words in MODALS.items() if re.search(rf"\b({words})\b", lowered, re.ASCII)), "")


def category_named(*labels: str) -> str:
    """By the first label that names one: an id, a table cell or a heading."""
    found = (name for label in labels for name, words in CATEGORIES.items() if re.search(words, label[:200].lower()))
    return next(found, "")
