"""Decide whether a sprint may close, and build the state after it has."""

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

from kyro.domain.errors import KyroError, invalid, refuse_problems
from kyro.domain.model import Files, Json, LedgerEntry, Project, Sprint, State
from kyro.domain.plan.analysis import analyze
from kyro.domain.plan.questions import require_no_questions
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.qa import saw
from kyro.domain.sprint.routing import store_derived
from kyro.domain.sprint.steps import QA_COMMAND
from kyro.domain.sprint.tasks import (
    active_sprint,
    awaits_review,
    is_disposed,
    is_settled,
    sprint_tasks,
    standing,
)
from kyro.domain.sprint.verdicts import has_current_qa
from kyro.domain.text import comparable, listing, numbered, position, shorten, unique

UNFINISHED_OUTCOMES = ("partial", "abandoned", "aborted")
# The one line of a definition of done that Kyro can confirm itself.
CHECKS_PASS = "Its checks pass."


class Retro(NamedTuple):
    outcome: str
    note: str
    summary: str | None
    recommendations: list[str]
    learnings: list[str]


def require_closable(state: State, project: Project, policy: Policy) -> None:
    sprint = active_sprint(state)
    unfinished = [task for task in sprint_tasks(sprint) if not is_settled(task) and not awaits_review(task)]
    problems = [f"not finished: {listing(task['id'] for task in unfinished)}"] if unfinished else []
    problems += [
        f"{finding.detail} ({finding.remedy})" for finding in analyze(state, project, policy) if finding.blocks
    ]
    refuse_problems(problems, f"sprint {sprint['n']} cannot close", "kyro next", "BLOCKING_FINDINGS")
    require_no_questions(state)


def check_qa(sprint: Sprint, files: Files, policy: Policy) -> list[str]:
    """Refuse if the sprint needs a QA pass and has no current one. Otherwise return any warning."""
    audits = sprint.get("qa", [])
    if has_current_qa(sprint) and saw(audits[-1], files):
        return []
    voided = bool(audits) and audits[-1]["verdict"] == "pass"
    if voided:
        fact = "work changed after QA passed"
    elif audits:
        fact = "QA failed"
    else:
        fact = "the policy requires QA"
    if policy.needs_qa(sprint):
        message = f"sprint {sprint['n']} cannot close without a QA pass: {fact}"
        raise KyroError("BLOCKING_FINDINGS", message, f"audit it with `kyro qa`, then: {QA_COMMAND}")
    return [fact] if voided else []


def choose_outcome(sprint: Sprint, asked: str | None) -> str:
    """Return the outcome to record for a sprint. If a task was deferred or cancelled, it cannot be `shipped`."""
    disposed = [task for task in sprint_tasks(sprint) if is_disposed(task)]
    if asked is None:
        return "partial" if disposed else "shipped"
    outcome = asked.strip().lower()
    dropped = [task["id"] for task in disposed if standing(task) != "superseded"]
    if dropped and outcome not in UNFINISHED_OUTCOMES:
        raise invalid(f"the sprint is not {outcome}: it leaves out {listing(dropped)}", "give --outcome partial")
    return outcome


def confirmations(sprint: Sprint, met: Sequence[str], actor: str) -> list[Json]:
    """Pair each line of the definition of done with who confirmed it, or None. `met` has `LINE` or `LINE::NAME`."""
    lines = sprint["definitionOfDone"]
    names: list[list[str]] = [[] for _ in lines]
    for text in met:
        # A line's own text may hold "::", as in `std::io`.
        line, _, name = text.rpartition("::") if "::" in text and position(text, lines) is None else (text, "", "")
        places = range(len(lines)) if comparable(line) == "all" else [_line_of_done(line, lines)]
        for place in places:
            names[place].append(name.strip() or actor)
    return [
        {"line": line, "confirmedBy": ", ".join(unique(who)) or None} for line, who in zip(lines, names, strict=True)
    ]


def _line_of_done(name: str, lines: list[str]) -> int:
    place = position(name, lines)
    if place is None:
        there = listing(numbered(shorten(line, 80) for line in lines))
        raise invalid(f'the definition of done has no line "{name}"; it has: {there}', "name one by number, or all")
    return place


def archive_stem(sprint: Sprint) -> str:
    # An older writer's slug may be any text.
    slug = re.sub(r"[^A-Za-z0-9._-]", "-", sprint["slug"])[:100]
    return f"archive/sprint-{int(sprint['n']):03}-{slug}"


def after_close(before: State, retro: Retro, today: str, git: Json | None) -> State:
    sprint = active_sprint(before)
    stem = archive_stem(sprint)
    entry: LedgerEntry = {
        "n": sprint["n"],
        "slug": sprint["slug"],
        "outcome": retro.outcome,
        "closedAt": today,
        "archive": f"{stem}.md",
        "snapshot": f"{stem}.json",
        "checkpoint": f"{stem}.checkpoint.json",
    }
    if retro.recommendations:
        entry["recommendations"] = retro.recommendations
    if git:
        entry["git"] = {"startCommit": sprint["git"]["startCommit"] if "git" in sprint else None, **git}
    state = before.copy()
    state["activeSprint"] = None
    state = deepcopy(state)
    state["ledger"].append(entry)
    summary = retro.summary or sprint["objective"]
    state["previousSprint"] = {"n": sprint["n"], "slug": sprint["slug"], "outcome": retro.outcome, "summary": summary}
    for planned in state["roadmap"]["sprints"]:
        if planned["n"] == sprint["n"]:
            planned["state"] = "closed"
    state["handoff"].update({"note": retro.note, "lastUpdated": today})
    store_derived(state, today)
    return state
