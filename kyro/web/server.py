"""Listening on the loopback address, and the routes."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kyro.app.calling import unexpected
from kyro.domain.errors import KyroError, invalid
from kyro.store.revision import revision
from kyro.store.workspace import Workspace
from kyro.web import rendering, rest
from kyro.web.access import LOOPBACK, Access, Guard
from kyro.web.places import Place


def listen(ports: Sequence[int]) -> socket.socket:
    """Listen on the first free port. Connections queue from here on, so the address works as soon as it is printed."""
    reason = None
    for port in ports:
        try:
            return socket.create_server((LOOPBACK, port))
        except OSError as error:
            reason = error.strerror
    raise invalid(f"cannot listen on port {ports[0]}: {reason}", "kyro serve --port 0")


def grant_access(listener: socket.socket) -> Access:
    return Access(listener.getsockname()[1], secrets.token_urlsafe(32))


def open_browser(url: str) -> None:
    # Some browsers do not return until they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()


def run(listener: socket.socket, access: Access, workspace: Workspace, scope: str | None) -> None:
    config = uvicorn.Config(
        Guard(application(workspace, scope), access),
        log_level="warning",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=1,
    )
    uvicorn.Server(config).run([listener])


def application(workspace: Workspace, scope: str | None) -> Starlette:
    """Build the web application. `scope` is the default for requests that name none."""

    def shell(request: Request) -> Response:
        return HTMLResponse(rendering.shell())

    def page(request: Request) -> Response:
        asked = request.query_params
        place = Place(asked.get("scope") or scope, asked.get("view", "sprint"), asked.get("item", ""))
        # Taken first, so that a write during the rendering shows as a later change.
        headers = {"Kyro-Revision": revision(workspace)}
        return HTMLResponse(rendering.live_page(workspace, place), headers=headers)

    def current_revision(request: Request) -> Response:
        return PlainTextResponse(revision(workspace))

    routes = [
        Route("/", shell),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        Route("/board/page", page),
        Route("/board/revision", current_revision),
        *rest.routes(workspace, scope),
    ]
    return Starlette(routes=routes, exception_handlers={HTTPException: _no_such_route, Exception: _bug})


def _no_such_route(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    message = f"{request.method} {request.url.path} is not served"
    refusal = KyroError("UNKNOWN_COMMAND", message, "see GET /api/v1/openapi.json for what is")
    return rest.respond("", refusal, error.status_code, error.headers)


def _bug(request: Request, error: Exception) -> Response:
    return rest.respond("", unexpected(error), 500)
