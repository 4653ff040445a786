"""Open questions and `[NEEDS CLARIFICATION: ...]` markers, and answering them."""

import re
from collections.abc import Iterator
from typing import Any

from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Act, State
from kyro.domain.sprint.tasks import sprint_number
from kyro.domain.sprint.verdicts import void_broken_passes
from kyro.domain.text import comparable, listing, numbered, position, shorten, unique

OPENING = "[NEEDS CLARIFICATION"
MARKER = r"(?<!`)\[NEEDS CLARIFICATION:([^\]]{0,2000})\](?!`)"
PLACEHOLDER = r"|<.*>|\.\.\.|…"

# Records of what happened are never rewritten, so they cannot hold a question. Nor can commands: no text is ever
# substituted into one.
NOT_ASKED_IN = frozenset(
    {"clarifications", "ledger", "previousSprint", "evidence", "verdict", "pastVerdicts", "unblocks", "disposition"}
    | {"checks", "owner", "reopenedBecause", "qa", "specEvolution", "completion", "completionHistory", "retirement"}
)


def markers_in(text: str) -> list[str]:
    found = (match[1].strip() for match in re.finditer(MARKER, text))
    return [question for question in found if not re.fullmatch(PLACEHOLDER, question)]


def markers(state: State) -> list[str]:
    return unique(question for parent, key in _marked_texts(state) for question in markers_in(parent[key]))


def open_questions(state: State) -> list[str]:
    return unique(state["spec"]["openQuestions"] + markers(state))


def require_no_questions(state: State) -> None:
    if questions := open_questions(state):
        message = f"an open question comes first: {shorten(questions[0], 300)}"
        raise KyroError("CLARIFICATION_REQUIRED", message, 'kyro clarify --question 1 --answer "the answer"')


def ask(state: State, question: str) -> None:
    if question.strip().isdigit():
        remedy = f'kyro clarify --question {question.strip()} --answer "the answer"'
        raise invalid("a question's number needs an answer", remedy)
    if comparable(question) not in map(comparable, open_questions(state)):
        state["spec"]["openQuestions"].append(question)


def find_question(questions: list[str], name: str) -> str:
    """Find an open question by its number or text. If none is open, `name` is taken as a new question."""
    bare = next(iter(markers_in(name)), name)
    index = position(name, questions)
    index = position(bare, questions) if index is None else index
    if index is not None:
        return questions[index]
    if questions or name.strip().isdigit():
        known = listing(numbered(shorten(text, 80) for text in questions))
        raise invalid(f'no open question matches "{name}"; open: {known}', "kyro next")
    return name


def answer(state: State, question: str, reply: str, act: Act) -> None:
    """Record the reply, and put it in place of each marker that asked the question."""
    if markers_in(reply):
        raise invalid("the answer holds a clarification marker", 'ask it apart: kyro clarify --question "the question"')
    wanted = comparable(question)
    spec = state["spec"]
    spec["openQuestions"] = [text for text in spec["openQuestions"] if comparable(text) != wanted]
    for parent, key in list(_marked_texts(state)):
        parent[key] = re.sub(MARKER, lambda match: reply if comparable(match[1]) == wanted else match[0], parent[key])
    state["clarifications"].append({"q": question, "a": reply, "sprint": sprint_number(state), "date": act.date})
    void_broken_passes(state)


def _marked_texts(parent: Any) -> Iterator[tuple[Any, Any]]:
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        if isinstance(value, str):
            if OPENING in value:
                yield parent, key
        elif isinstance(value, dict | list) and key not in NOT_ASKED_IN:
            yield from _marked_texts(value)
