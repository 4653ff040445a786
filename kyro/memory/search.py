"""Search by words, and combine the rankings of several search back ends."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from kyro.memory.index import Index, decode, filters
from kyro.memory.records import Match, Query, Record
from kyro.memory.terms import match_expression

# Each back end offers more than was asked for, since fusing and demoting reorder its hits.
SPARE_HITS = 50
OUTDATED_SHARE = 0.5


class Backend(NamedTuple):
    """A way to search. `search` gives at most `query.limit` hits, best first, from among `index.records(query)`."""

    name: str
    search: Callable[[Index, Query], list[Match]]
    weight: float = 1


def _search_text(index: Index, query: Query) -> list[Match]:
    expression = match_expression(query.text)
    if not expression:
        return []
    condition, values = filters(query)
    passing = f"AND +rowid IN (SELECT id FROM records WHERE {condition})" if condition != "1" else ""
    best = f"""SELECT rowid, -bm25(words, 2, 2, 1) AS score FROM words WHERE words MATCH ? {passing}
        ORDER BY score DESC LIMIT ?"""
    rows = index.database.execute(
        f"SELECT json, score FROM ({best}) AS best JOIN records ON id = best.rowid ORDER BY score DESC",
        [expression, *values, query.limit],
    )
    return [Match(decode(stored), score) for stored, score in rows]


TEXT = Backend("text", _search_text)


def search(index: Index, query: Query, backends: Sequence[Backend]) -> list[Match]:
    """Search with every back end, and rank by the weighted mean of the scores, each relative to its back end's best."""
    total_weight = sum(backend.weight for backend in backends)
    scores: dict[Record, float] = {}
    for backend in backends:
        hits = backend.search(index, query._replace(limit=query.limit + SPARE_HITS))
        for record, score in hits:
            share = score / hits[0].score * (OUTDATED_SHARE if record.outdated else 1)
            scores[record] = scores.get(record, 0) + share * backend.weight / total_weight
    ranked = sorted(scores, key=lambda record: (-scores[record], record.source, record.id))
    return [Match(record, scores[record]) for record in ranked[: query.limit]]
