"""Searching the project's memory."""

from collections.abc import Sequence

from kyro.app.declaration import Rest, Tool, command
from kyro.app.options import argument, choice, number, switch, value
from kyro.app.session import Answer, Session, now, require_scope
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.text import unique
from kyro.memory.index import Index, consult
from kyro.memory.records import KINDS, Match, Query
from kyro.memory.search import TEXT, Backend, search
from kyro.memory.terms import excerpt
from kyro.plugins import in_force
from kyro.store.settings import setting
from kyro.views.recall import recall_text

DEFAULT_LIMIT = 5
# The user's settings may turn on search by meaning, which loads a model.
WITHOUT_A_MODEL = {"text_only": True}


@command(
    "recall",
    argument("query", "QUERY", "any text; put -- before one that starts with a hyphen", is_list=True),
    choice("--kind", KINDS, "only records of this kind (repeatable)", "kinds", is_list=True),
    value("--scope --kyro-scope", "only this scope, and what holds in all (default: all)", "scope", "SCOPE"),
    switch("--current", "leave out what is superseded, retired, resolved or lapsed"),
    number("--limit", f"the most hits to show (default: {DEFAULT_LIMIT})"),
    switch("--semantic", "also search by meaning; downloads a model the first time"),
    switch("--text-only", "search by words alone, whatever the settings say"),
    view=recall_text,
    example='kyro recall "how do users log in" --kind adr',
    pre_approved=True,
    rest=Rest("query kinds current limit", defaults=WITHOUT_A_MODEL),
    tool=Tool("recall", "Search tasks, decisions, rules, debt and sprints.", "query limit scope"),
)
def recall(
    session: Session,
    query: Sequence[str],
    kinds: Sequence[str] = (),
    limit: int = DEFAULT_LIMIT,
    current: bool = False,
    semantic: bool = False,
    text_only: bool = False,
) -> Answer:
    """Search tasks, requirements, decisions, rules, debt, findings and closed sprints, in every scope."""
    workspace = session.workspace
    if not workspace.exists:
        raise KyroError("SCOPE_NOT_FOUND", "Kyro is not set up here, so there is nothing to recall", "kyro init")
    if semantic and text_only:
        raise invalid("--semantic and --text-only contradict each other", "give one of them")
    scope = require_scope(workspace, session.scope) if session.scope else None
    asked = Query(" ".join(query), limit, unique(kinds), scope, current)
    warnings = [] if text_only else in_force.outages(workspace)
    backends = [TEXT] if text_only else _backends(session, semantic, warnings)

    def ask(index: Index) -> Json:
        hits = search(index, asked, backends)
        return {"hits": [_described(hit, asked.text) for hit in hits], "warnings": index.problems() + warnings}

    names = [backend.name for backend in backends]
    return Answer({"query": asked.text, "backends": names, **consult(workspace, now()[:10], ask)})


def _backends(session: Session, semantic: bool, warnings: list[str]) -> list[Backend]:
    backends = in_force.backends(session.workspace, warnings)
    if not (semantic or setting(session.workspace, "memory.semantic")):
        return backends
    from kyro.extras import require_extra

    require_extra("semantic", "fastembed")
    from kyro.memory.semantic import semantic_backend

    return [*backends, semantic_backend(setting(session.workspace, "memory.model"), session.show)]


def _described(hit: Match, query: str) -> Json:
    fields = hit.record._asdict()
    return fields | {"text": excerpt(hit.record.text, query), "score": round(hit.score, 3)}
