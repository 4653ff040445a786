"""The rules for `kyro run`'s attempts at a task: what a checker's answer means, and when to stop trying."""

import re
from collections import Counter
from typing import Literal, NotRequired, TypedDict

from kyro.domain.digests import digest
from kyro.domain.model import Json, Task
from kyro.domain.sprint.tasks import MAX_FAILED_REVIEWS
from kyro.domain.text import counted, shorten

MAX_ROUNDS = MAX_FAILED_REVIEWS
# What differs between two runs of one failure: times, addresses, and the names of logs and temporary files.
INCIDENTAL = r"(?<!\d)\d++(?:\.\d++)? ?m?s\b|0x[0-9a-f]+|full log: .*|(?<!\S)(?>\S*?te?mp)\S*[/\\]\S*"
# pytest prints such a line for each file that it runs, so a new test file changes them.
PROGRESS = r"\[ *\d+%\]$"

Kind = Literal["implementer", "check", "conflict", "checker", "review"]
Move = Literal["retry", "consult", "block"]


class Round(TypedDict):
    """One failed attempt at a task. `diff` identifies the changes that it made, if it got that far."""

    kind: Kind
    failure: str
    diff: str | None


class Story(TypedDict):
    rounds: list[Round]
    # Present once the architect has been asked, even if there was no answer.
    ruling: NotRequired[str | None]
    # What the checkers said, by lens, of the work that `reviewed` identifies.
    reviewed: NotRequired[str]
    opinions: NotRequired[dict[str, Json]]


def next_move(story: Story) -> Move:
    rounds = story["rounds"]
    if len(rounds) >= MAX_ROUNDS:
        return "block"
    if not rounds or story.get("ruling"):
        return "retry"
    if len(rounds) > 1 and all(failed["kind"] == "review" for failed in rounds) and "ruling" not in story:
        return "consult"
    return "block" if circling(rounds) else "retry"


def circling(rounds: list[Round]) -> str | None:
    *earlier, last = rounds
    if last["diff"] and any(last["diff"] == failed["diff"] for failed in earlier):
        return "the same diff again"
    if any(_signature(last) == _signature(failed) for failed in earlier):
        return "the same failure again"
    return None


def _signature(failed: Round) -> str:
    return digest(re.sub(INCIDENTAL, "", failed["failure"]))


def fails_alike(with_work: Json, without: Json) -> bool:
    """Return whether a check's result shows no fault beyond those that it has without the work. Numbers may differ."""

    def lines(result: Json) -> Counter[str]:
        said = (line for line in result["output"].splitlines() if not re.search(PROGRESS, line))
        return Counter(re.sub(r"[\d\s=]+", "", re.sub(INCIDENTAL, "", line)) for line in said)

    return with_work["failure"] == without.get("failure") and lines(with_work) <= lines(without)


def already_rejected(story: Story, diff: str) -> Round | None:
    """Return the round in which a review rejected this same diff, unless the architect has since made a ruling."""
    rejections = (failed for failed in story["rounds"] if failed["kind"] == "review" and failed["diff"] == diff)
    return None if story.get("ruling") else next(rejections, None)


def why_it_stopped(story: Story) -> str:
    rounds = story["rounds"]
    circle = circling(rounds) if len(rounds) < MAX_ROUNDS else None
    return f"going in circles: {circle}" if circle else f"{counted(len(rounds), 'round')} failed"


def headlines(story: Story) -> list[str]:
    """Return one line for each failed round, without the checks' output, and one for any ruling."""
    lines = [
        f"Round {number}: {shorten(failed['failure'].splitlines()[0], 400)}"
        for number, failed in enumerate(story["rounds"], 1)
    ]
    return lines + ([f"The architect ruled: {shorten(ruling, 400)}"] if (ruling := story.get("ruling")) else [])


def merged_opinion(by_lens: dict[str, Json]) -> Json:
    findings = {(one["severity"], one["detail"]): one for said in by_lens.values() for one in said["findings"]}
    return {"findings": list(findings.values()), "met": next(iter(by_lens.values()))["met"]}


def unknown_criteria(task: Task, answer: Json) -> list[str]:
    count = len(task["acceptance_criteria"])
    return [f"met: {number} is no criterion; there are {count}" for number in answer["met"] if number > count]


def findings_of(answer: Json) -> list[str]:
    return [f"{finding['severity']}:{finding['detail']}" for finding in answer["findings"]]


def is_critical(finding: str) -> bool:
    return finding.startswith("critical:")


def verdict_of(task: Task, answer: Json) -> tuple[str, list[str]]:
    """Turn a checker's answer into a verdict and findings. A pass needs every criterion met and nothing critical."""
    unmet = [
        f"critical:criterion {number} is not met: {text}"
        for number, text in enumerate(task["acceptance_criteria"], 1)
        if number not in answer["met"]
    ]
    findings = findings_of(answer) + unmet
    return "fail" if any(map(is_critical, findings)) else "pass", findings
