"""testability and ac_measurability: whether anyone will be able to tell that a task is done."""

import re
from collections.abc import Iterator
from shlex import quote

from kyro.domain.evidence.checks import command_problem, task_commands
from kyro.domain.sprint.gating import Context, Item
from kyro.domain.sprint.steps import ADD_A_CHECK, AMEND_COMMAND
from kyro.domain.sprint.tasks import sprint_number
from kyro.domain.text import comparable, listing

VAGUE = (
    r"(?i)(?<![\w-])(fast|quick(ly)?|slow(ly)?|efficient(ly)?|performant|scalable|responsive|easy|easily|intuitive(ly)?"
    r"|user[- ]friendly|seamless(ly)?|smooth(ly)?|robust|reliabl[ey]|flexible|maintainable|graceful(ly)?|proper(ly)?"
    r"|correctly|appropriate(ly)?|adequate(ly)?|reasonabl[ey]|acceptable|sufficient(ly)?|good|nice(ly)?|better"
    r"|improved|optimi[sz]ed|works? well|as (needed|expected)|(if|where) possible|and so on|etc|tbd)(?![\w-])"
)
LITERAL = r"`[^`]*`|\"[^\"]*\""
NUMBER = r"(?<![\w.-])\d"


def testability(context: Context) -> Iterator[Item]:
    commands = {task["id"]: task_commands(task, context.project) for task in context.tasks}
    unchecked = f"no check covers {listing(name for name, found in commands.items() if not found)}"
    for task in context.tasks:
        name = task["id"]
        problems = [problem for command in commands[name] if (problem := command_problem(command.run))]
        if not task["acceptance_criteria"]:
            yield Item(name, f"{name} has no acceptance criteria", AMEND_COMMAND, "HIGH")
        elif problems:
            yield Item(name, f"a check of {name} cannot run: {problems[0]}", AMEND_COMMAND, "HIGH")
        elif not commands[name]:
            yield Item(name, unchecked, ADD_A_CHECK)
        else:
            yield Item(name)


def measurability(context: Context) -> Iterator[Item]:
    """Flag acceptance criteria with vague words, unless they hold a number or the question on them was answered."""
    current = sprint_number(context.state)
    answered = {comparable(entry["q"]) for entry in context.state["clarifications"] if entry.get("sprint") == current}
    for task in context.tasks:
        for number, criterion in enumerate(task["acceptance_criteria"], 1):
            subject, word = f"{task['id']} criterion {number}", _vague_word(criterion)
            question = f'What would show "{word}" in {subject}?'
            if word and comparable(question) not in answered:
                yield Item(subject, question, f'kyro clarify --question {quote(question)} --answer "the measure"')
            else:
                yield Item(subject)


def _vague_word(criterion: str) -> str | None:
    found = re.search(VAGUE, re.sub(LITERAL, "", criterion))
    return found[0].lower() if found and not re.search(NUMBER, criterion) else None
