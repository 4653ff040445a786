"""Addresses on the board, and the one at which each searchable record is shown."""

from typing import NamedTuple
from urllib.parse import urlencode

from kyro.domain.model import Json
from kyro.domain.records.events import sprint_key

VIEW_OF_KIND = {"task": "task", "requirement": "matrix", "debt": "debt", "risk": "debt"}


class Place(NamedTuple):
    """A page of the board. `item` is a task's key, a sprint's number, a record's id or the words to search for."""

    scope: str | None
    view: str = "sprint"
    item: str = ""

    @property
    def fragment(self) -> str:
        return urlencode({key: part for key, part in self._asdict().items() if part})


def place_of(hit: Json, shown_scope: str) -> Place | None:
    """Return where a hit of `recall` is shown, or None if no view shows records of its kind."""
    kind, name, scope = hit["kind"], hit["id"], hit["scope"] or shown_scope
    if kind in VIEW_OF_KIND:
        return Place(scope, VIEW_OF_KIND[kind], name)
    if kind in ("adr", "decision", "rule"):
        return Place(scope, "decisions", f"{kind if hit['scope'] else 'project'}:{name}")
    if kind not in ("review", "sprint", "retro"):
        return None
    number, _, subject = name.removeprefix("sprint-").partition("/")
    if subject not in ("", "QA"):
        return Place(scope, "task", sprint_key(subject, number))
    is_open = kind == "review" and hit["source"].endswith("/sprint.json")
    return Place(scope) if is_open else Place(scope, "closed", number)
