"""why and analyze --matrix: follow the links between requirement and proof."""

import os
import re
from collections import Counter
from functools import cache

from kyro.app.declaration import Rest, Tool, command
from kyro.app.named_files import paths_meant
from kyro.app.options import argument, format_option, switch, words
from kyro.app.session import Answer, Session, default_scope, read_state, scope_name, scope_to_name
from kyro.commands.analyze import analyze
from kyro.domain.errors import KyroError, invalid
from kyro.domain.links.chain import Chain, Era, build
from kyro.domain.links.following import Subject, follow, named
from kyro.domain.links.gaps import gaps
from kyro.domain.links.strength import STATUSES
from kyro.domain.model import Json, State
from kyro.domain.sprint.steps import in_scope
from kyro.domain.sprint.tasks import GRADES
from kyro.domain.text import listing, unique
from kyro.store import archive
from kyro.store.load import load_state
from kyro.store.workspace import Workspace
from kyro.views.links import analysis_markdown, analysis_mermaid, analysis_text, why_markdown, why_mermaid, why_text

ANALYZE_FORMATS = {"markdown": analysis_markdown, "mermaid": analysis_mermaid}
WHY_FORMATS = {"markdown": why_markdown, "mermaid": why_mermaid}


@command(
    "analyze",
    switch("--matrix", "follow each requirement to its tasks and their grades, too"),
    format_option(ANALYZE_FORMATS),
    view=analysis_text,
    formats=ANALYZE_FORMATS,
    example="kyro analyze --matrix --format markdown",
    pre_approved=True,
    rest=Rest("matrix"),
    tool=Tool("analyze_scope", "Find gaps and inconsistencies.", "scope"),
)
def analyze_scope(session: Session, *, matrix: bool = False) -> Answer:
    """Find what is inconsistent, uncovered or overdue in a scope.

    The matrix is added to the findings, and its gaps never make the answer a failure.
    """
    answer = analyze(session)
    if not matrix:
        return answer
    state = read_state(session)
    chain = scope_chain(session.workspace, state)
    statuses = Counter(requirement["status"] for requirement in chain["requirements"])
    summary = {status: statuses[status] for status in STATUSES}
    found = Counter(requirement["grade"] for requirement in chain["requirements"])
    grades = {name: found[name] for name in reversed(GRADES)}
    links = {**_with_gaps(session.workspace, chain, state), "summary": summary, "grades": grades}
    return answer._replace(data=answer.data | {"matrix": links})


@command(
    "why",
    argument("name", "ID|PATH", "any id, a file or a folder; T1@2 is T1 of sprint 2", convert=words),
    format_option(WHY_FORMATS),
    view=why_text,
    formats=WHY_FORMATS,
    example="kyro why src/cart.py",
    pre_approved=True,
    rest=Rest("name"),
)
def why(session: Session, name: str) -> Answer:
    """Show why a file or task exists, or what stands behind a requirement."""
    workspace = session.workspace
    scopes = workspace.scopes()
    if session.scope or not scopes:
        scopes = [scope_name(session)]

    @cache
    def load(scope: str) -> tuple[State, Chain]:
        state = load_state(workspace, scope)
        return state, scope_chain(workspace, state)

    def answer(subject: Subject, within: list[str], others: list[Subject]) -> Answer:
        parts = [_with_gaps(workspace, follow(load(scope)[1], subject), load(scope)[0]) for scope in within]
        return Answer({"subject": subject._asdict(), "scopes": parts, "alsoMatches": [s._asdict() for s in others]})

    current = scopes[0] if session.scope else default_scope(workspace)
    if current and (meanings := named(load(current)[1], name)):
        return answer(meanings[0], [current], meanings[1:])
    paths = _paths(session, name)
    for path in paths:
        file = Subject("file", path)
        if touching := [scope for scope in scopes if follow(load(scope)[1], file)["tasks"]]:
            return answer(file, touching, [])
        if os.path.lexists(workspace.root / path):
            return answer(file, [], [])
    elsewhere = {scope: meanings for scope in scopes if (meanings := named(load(scope)[1], name))}
    if len(elsewhere) != 1:
        raise _unclear(name, list(elsewhere), scopes)
    [(scope, meanings)] = elsewhere.items()
    return answer(meanings[0], [scope], meanings[1:])


def _unclear(name: str, holders: list[str], searched: list[str]) -> KyroError:
    if holders:
        return invalid(f"{name} is in several scopes: {listing(holders)}", f"add --scope {holders[0]}")
    message = f'"{name}" is neither an id in {listing(searched)} nor a file of this workspace'
    return invalid(message, in_scope("kyro analyze --matrix", searched[0] if len(searched) > 1 else None))


def _paths(session: Session, name: str) -> list[str]:
    """As typed, then without a `:line`."""
    without_line = re.sub(r"(:\d+){1,2}$", "", name)
    return unique([*paths_meant(session, name), *paths_meant(session, without_line)])


def scope_chain(workspace: Workspace, state: State) -> Chain:
    scope = state["scope"]
    # Checkpoints are large, and only say which sprint's task an ADR means.
    needs_checkpoints = any(adr.get("links", {}).get("tasks") for adr in state["adrs"])
    eras = [
        Era(
            archive.closed_sprint(workspace, scope, entry),
            entry["closedAt"],
            archive.adrs_at_close(workspace, scope, entry) if needs_checkpoints else None,
        )
        for entry in state["ledger"]
        if "snapshot" in entry
    ]
    return build(state, eras + ([Era(state["activeSprint"])] if state["activeSprint"] else []))


def _with_gaps(workspace: Workspace, chain: Chain, state: State) -> Json:
    scope = scope_to_name(workspace, state["scope"])
    found = [gap._replace(remedy=gap.remedy and in_scope(gap.remedy, scope)) for gap in gaps(chain, state)]
    return {**chain, "gaps": [gap._asdict() for gap in found]}
