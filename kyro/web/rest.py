"""The REST API: a request becomes a call of one verb, and its answer becomes the CLI's envelope."""

import json
from collections.abc import Mapping

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from kyro.app.calling import call, envelope
from kyro.app.options import UsageError
from kyro.app.session import Answer
from kyro.domain.errors import KyroError
from kyro.domain.model import Json
from kyro.store import jsonfile
from kyro.store.workspace import Workspace
from kyro.web.board import require_self_contained
from kyro.web.endpoints import PREFIX, Endpoint, endpoints
from kyro.web.openapi import document

MAX_BODY_BYTES = 256 * 1024
SEE_THE_DOCUMENT = f"see GET {PREFIX}/openapi.json"
SWITCH_VALUES = {"": True, "true": True, "1": True, "false": False, "0": False}
STATUSES = {
    "INVALID_INPUT": 400,
    "POLICY_BLOCKED": 403,
    "SELF_REVIEW_BLOCKED": 403,
    "DEBT_NOT_FOUND": 404,
    "SCOPE_NOT_FOUND": 404,
    "TASK_NOT_FOUND": 404,
}
REFUSED = 409


class BadRequest(UsageError):
    def __init__(self, message: str, remedy: str = SEE_THE_DOCUMENT, status: int = 400) -> None:
        super().__init__("INVALID_INPUT", message, remedy)
        self.status = status


def routes(workspace: Workspace, scope: str | None) -> list[Route]:
    offered = endpoints()
    described = Route(f"{PREFIX}/openapi.json", lambda request: JSONResponse(document(offered)))
    return [described, *(_route(endpoint, workspace, scope) for endpoint in offered)]


def respond(name: str, outcome: Answer | KyroError, status: int, headers: Mapping[str, str] | None = None) -> Response:
    # As ASCII, since state may hold half of a surrogate pair.
    return Response(json.dumps(envelope(name, outcome)), status, headers, "application/json")


def _route(endpoint: Endpoint, workspace: Workspace, scope: str | None) -> Route:
    def perform(given: Json) -> Answer:
        require_self_contained(workspace)
        defaults = {"scope": scope, **endpoint.defaults}
        return call(endpoint.command, workspace.root, given, surface="web", options=endpoint.options, defaults=defaults)

    async def handle(request: Request) -> Response:
        try:
            given = await _from_body(request) if endpoint.method == "POST" else _from_query(request, endpoint)
            return respond(endpoint.name, await run_in_threadpool(perform, given), 200)
        except BadRequest as error:
            return respond(endpoint.name, error, error.status)
        except KyroError as error:
            return respond(endpoint.name, error, STATUSES.get(error.code, REFUSED))

    return Route(endpoint.path, handle, methods=[endpoint.method])


def _from_query(request: Request, endpoint: Endpoint) -> Json:
    given: Json = {}
    for key in request.query_params:
        option, texts = endpoint.options.get(key), request.query_params.getlist(key)
        if any("\0" in text for text in texts):
            raise BadRequest(f"{key} holds a null character")
        if option is None or option.is_list:
            given[key] = texts
        elif len(texts) > 1:
            raise BadRequest(f"{key} is given more than once")
        else:
            given[key] = SWITCH_VALUES.get(texts[0].lower(), texts[0]) if option.is_switch else texts[0]
    return given


async def _from_body(request: Request) -> Json:
    if request.query_params:
        # Ignoring ?dry_run=true or ?scope=other would write what the caller did not mean.
        raise BadRequest("a write takes no query parameters", "put them in the JSON body")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise BadRequest("the body must be JSON", 'send "Content-Type: application/json"', 415)
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            raise BadRequest(f"the body is larger than {MAX_BODY_BYTES >> 10} KB", "send less text", 413)
    try:
        given = jsonfile.parse(bytes(body), "the body", SEE_THE_DOCUMENT)
    except KyroError as error:
        raise BadRequest(error.message) from None
    if not isinstance(given, dict):
        raise BadRequest("the body must be one JSON object")
    return given
