"""Who may talk to the server.

There is no cookie, because browsers send one to every port of a host. The token reaches the page in the URL's
fragment, which is never sent, and comes back in a header that no other site can make a browser add.
"""

import secrets
from typing import NamedTuple

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kyro.domain.errors import KyroError
from kyro.web.rest import respond

LOOPBACK = "127.0.0.1"
PROTECTIONS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access(NamedTuple):
    port: int
    token: str

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/#token={self.token}"

    def is_own_host(self, host: str) -> bool:
        name, _, port = host.lower().partition(":")
        return name in (LOOPBACK, "localhost") and (port or "80") == str(self.port)

    def is_authorized(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(token.strip().encode(), self.token.encode())


class Guard:
    """Checks each request's host, origin and token, and adds security headers. It wraps every route and error page."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app = app
        self.access = access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(PROTECTIONS)
            await send(message)

        responder = self._refusal(scope["path"], Headers(scope=scope)) or self.app
        await responder(scope, receive, send_protected)

    def _refusal(self, path: str, headers: Headers) -> Response | None:
        host = headers.get("host", "")
        if not self.access.is_own_host(host) or headers.get("origin", f"http://{host}") != f"http://{host}":
            remedy = f"use http://{LOOPBACK}:{self.access.port}"
            return respond("", KyroError("POLICY_BLOCKED", "the request's Host or Origin is foreign", remedy), 403)
        holds_no_state = path == "/" or path.startswith("/static/")
        if holds_no_state or self.access.is_authorized(headers.get("authorization", "")):
            return None
        remedy = 'send "Authorization: Bearer TOKEN", with the token from the address that `kyro serve` printed'
        refusal = KyroError("POLICY_BLOCKED", "the token is missing, or is from an earlier start", remedy)
        return respond("", refusal, 401, {"WWW-Authenticate": "Bearer"})
