"""Check a plugin's setting against the JSON Schema that it declares."""

from contextlib import suppress
from typing import Any

import orjson
from jsonschema import Draft202012Validator
from jsonschema.exceptions import SchemaError, best_match

from kyro.domain.model import Json
from kyro.domain.settings import SWITCH_WORDS


def schema_fault(schema: Json) -> str | None:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        return str(error.message)
    text = orjson.dumps(schema)
    # Following one could reach the network, or fail only when a user gives a value.
    if b'"$ref"' in text or b'"$dynamicRef"' in text:
        return "it holds a $ref"
    return fault(schema, schema["default"]) if "default" in schema else None


def fault(schema: Json, value: object) -> str | None:
    if error := best_match(Draft202012Validator(schema).iter_errors(value)):
        return str(error.message)
    return "a setting cannot hold null" if _holds_null(value) else None


def _holds_null(value: object) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_null, inner))


def meant_by(schema: Json, text: str) -> Any:
    """Read what a user typed as text, as JSON or as a switch, whichever the schema takes first."""
    readings: list[object] = [text]
    if schema.get("type") != "string":
        with suppress(ValueError):
            readings.append(orjson.loads(text))
    likeliest = readings[-1]
    if text.lower() in SWITCH_WORDS:
        readings.append(SWITCH_WORDS[text.lower()])
    return next((value for value in readings if not fault(schema, value)), likeliest)
