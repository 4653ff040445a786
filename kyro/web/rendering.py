"""HTML from the templates beside this module: one live page, or all of them as a report."""

import base64
import hashlib
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from jinja2 import ChainableUndefined, Environment, PackageLoader, pass_context
from jinja2.runtime import Context

from kyro.app.session import default_scope, now
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json
from kyro.domain.records.events import sprint_key
from kyro.domain.text import counted, listing, shorten
from kyro.store.workspace import Workspace
from kyro.views.grades import failed_before, grade_counts
from kyro.views.printable import printable
from kyro.web import pages
from kyro.web.board import require_self_contained
from kyro.web.pages import MENU, VIEWS, Reader, View
from kyro.web.places import Place

STATIC = Path(__file__).with_name("static")


def shell() -> bytes:
    """Render the empty page that is served without a token. It holds no state."""
    return _encoded(_render("shell", {}))


def live_page(workspace: Workspace, place: Place) -> bytes:
    """Render one page of the live board. An error is shown in place of the view, so the menu still works."""
    frame: Json = {"live": True, "place": place, "scopes": [], "status": {}}
    try:
        require_self_contained(workspace)
        if workspace.scopes() not in ([], [place.scope]):
            frame["scopes"] = Reader(workspace, None).ask("scope list")["scopes"]
        scope = place.scope or default_scope(workspace)
        reader = Reader(workspace, scope)
        frame["place"] = place = place._replace(scope=scope)
        frame["status"] = reader.status
        if place.view not in VIEWS:
            raise invalid(f"there is no view {place.view}", f"there are: {listing(MENU, 20)}")
        body = _view(reader, frame, place, VIEWS[place.view]) if scope else _render("welcome", frame)
    except KyroError as error:
        body = _render("refusal", frame | {"error": error})
    return _encoded(_render("frame", frame | {"sections": [(place, body)]}))


def whole_report(workspace: Workspace, scope: str, *, with_source: bool = False) -> bytes:
    require_self_contained(workspace)
    reader, at = Reader(workspace, scope), partial(Place, scope)
    frame: Json = {"live": False, "place": at(), "scopes": [], "status": reader.status, "written": now()}
    views = VIEWS | {"search": View("Search", pages.everything)}
    if not with_source:
        views["task"] = View("Task", pages.task)
    places = [at(view) for view in MENU] + [at("task", key) for key in reader.tasks]
    places += [at("graph", str(sprint["n"])) for sprint in reader.closed]
    sections = [(place, _view(reader, frame, place, views[place.view])) for place in places]
    style, script = _static("board.css", "views.css"), _static("page.js", "graph.js")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'"
    own = {"sections": sections, "style": style, "script": script, "policy": f"{policy}; form-action 'none'"}
    return _encoded(_render("report", frame | own))


def _view(reader: Reader, frame: Json, place: Place, view: View) -> str:
    try:
        return _render(place.view, view.gather(reader, place.item) | frame | {"place": place})
    except KyroError as error:
        return _render("refusal", frame | {"error": error})


def _render(template: str, values: Json) -> str:
    return _environment().get_template(f"{template}.html").render(values)


class _KeysFirst(Environment):
    """Looks up `task.id` as a key first, which is faster. Jinja would try an attribute first, and catch the error."""

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


@cache
def _environment() -> Environment:
    # Stored records may lack any optional key, which then shows as nothing.
    environment = _KeysFirst(
        loader=PackageLoader("kyro.web"),
        autoescape=True,
        undefined=ChainableUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(link=_link, key=sprint_key, counted=counted, menu=MENU, views=VIEWS)
    environment.filters.update(shorten=shorten, listing=listing, grade_counts=grade_counts, failed_before=failed_before)
    return environment


@pass_context
def _link(context: Context, view: str, item: object = "") -> str:
    return _address(context["place"].scope, view, str(item))


@lru_cache(maxsize=4096)
def _address(scope: str | None, view: str, item: str) -> str:
    return f"#{Place(scope, view, item).fragment}"


def _static(*names: str) -> str:
    return "".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _encoded(html: str) -> bytes:
    return printable(html).encode(errors="replace")
