"""Ask the person at the terminal whether to close a sprint, and which lines of its definition of done hold."""

import re

from kyro.app.session import Session
from kyro.domain.model import Sprint
from kyro.domain.text import numbered
from kyro.proof import git
from kyro.views.records import section

HOW_TO_ANSWER = "To confirm lines as you close, answer with their numbers, or all. [y/N]"


def ask_to_close(session: Session, sprint: Sprint, question: str) -> list[str] | None:
    """Return the confirmed lines as `--met` takes them, or None if the person does not agree to close."""
    if session.prompt is None:
        return None
    lines = section("Definition of done", numbered(sprint["definitionOfDone"]))
    answer = session.prompt("\n".join([*lines, f"{question} {HOW_TO_ANSWER}"])).lower()
    if answer in ("y", "yes"):
        return []
    if not re.fullmatch(r"all|\d[\d, ]*", answer):
        return None
    name = session.act(git.author(session.workspace.root).get("name", "user")).by
    return [f"{line}::{name}" for line in answer.replace(",", " ").split()]
