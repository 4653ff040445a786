"""The OpenAPI document, derived from the endpoints."""

from kyro import __version__
from kyro.app.options import Option
from kyro.domain.model import Json
from kyro.web.endpoints import Endpoint

TEXT = {"type": "string"}
ENVELOPE = {
    "type": "object",
    "required": ["schemaVersion", "ok", "command"],
    "properties": {
        "schemaVersion": {"const": 1},
        "ok": {"type": "boolean"},
        "command": TEXT,
        "phase": {"enum": ["result", "preview", "applied", "noop"]},
        "data": {"type": "object", "description": "What the same verb gives with --json."},
        "error": {
            "type": "object",
            "required": ["code", "message", "remedy"],
            "properties": {"code": TEXT, "message": TEXT, "remedy": TEXT, "details": {"type": "object"}},
        },
    },
}
OUTCOMES = {
    "200": "The verb answered. `ok` is false when it reports bad news, such as blocking findings.",
    "400": "The arguments are wrong.",
    "401": "The token is missing or wrong.",
    "403": "The Host or Origin is foreign, or the policy forbids it.",
    "404": "There is no such scope, task or debt item.",
    "409": "The verb refused, and changed nothing.",
}
OUTCOMES_OF_A_BODY = {"413": "The body is too large.", "415": "The body is not application/json."}


def document(endpoints: list[Endpoint]) -> Json:
    return {
        "openapi": "3.1.0",
        "info": {"title": "Kyro", "version": __version__},
        "security": [{"token": []}],
        "paths": {endpoint.path: {endpoint.method.lower(): _operation(endpoint)} for endpoint in endpoints},
        "components": {
            "schemas": {"Envelope": ENVELOPE},
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer", "description": "From the address that serve prints."}
            },
        },
    }


def _operation(endpoint: Endpoint) -> Json:
    has_body = endpoint.method == "POST"
    outcomes = OUTCOMES | OUTCOMES_OF_A_BODY if has_body else OUTCOMES
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Envelope"}}}
    return {
        "operationId": endpoint.name.replace(" ", "_").replace("-", "_"),
        "summary": endpoint.command.summary,
        **(_body(endpoint.options) if has_body else _query(endpoint.options)),
        "responses": {status: {"description": meaning, "content": content} for status, meaning in outcomes.items()},
    }


def _query(options: dict[str, Option]) -> Json:
    described = [
        {"name": key, "in": "query", "required": option.required and not option.is_list, "schema": _schema(option)}
        for key, option in options.items()
    ]
    return {"parameters": described}


def _body(options: dict[str, Option]) -> Json:
    schema = {
        "type": "object",
        "properties": {key: _schema(option) for key, option in options.items()},
        "required": [key for key, option in options.items() if option.required],
        "additionalProperties": False,
    }
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _schema(option: Option) -> Json:
    return option.schema | {"description": option.help}
