"""Checking files and inputs against `schemas/`, and saying in plain words what is wrong and where."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, reduce
from itertools import islice
from operator import getitem
from typing import TYPE_CHECKING, Any, cast

import jsonschema_rs

from kyro.assets import ASSETS
from kyro.domain.model import Json
from kyro.domain.text import listing, shorten, unique

if TYPE_CHECKING:
    from jsonschema import ValidationError

# Each error takes kilobytes of memory, and a file may hold a million faults.
MOST_ERRORS = 20_000
TYPE_NAMES = {"string": "text", "array": "a list", "object": "an object", "integer": "a whole number"} | {
    "number": "a number",
    "boolean": "true or false",
    "null": "null",
}


def names() -> list[str]:
    return sorted(path.stem for path in (ASSETS / "schemas").glob("*.json"))


@cache
def schema(name: str) -> Json:
    loaded: Json = json.loads((ASSETS / "schemas" / f"{name}.json").read_bytes())
    return loaded


@cache
def _quick_check(name: str) -> jsonschema_rs.Draft202012Validator:
    return jsonschema_rs.Draft202012Validator(schema(name))


def _errors(name: str, value: Any) -> "list[ValidationError]":
    """List the value's schema errors. The slower jsonschema is asked only if jsonschema-rs finds it invalid."""
    if _quick_check(name).is_valid(value):
        return []
    from jsonschema import Draft202012Validator, validators

    validator = validators.extend(Draft202012Validator, {"pattern": _pattern})  # type: ignore[no-untyped-call]
    return list(islice(validator(schema(name)).iter_errors(value), MOST_ERRORS))


def _pattern(validator: object, pattern: str, value: object, rule: Json) -> "Iterator[ValidationError]":
    """Check the `pattern` keyword as JSON Schema does, where `$` does not match before a final line break."""
    from jsonschema import ValidationError

    if isinstance(value, str) and not re.search(pattern.replace("$", r"\Z"), value):
        yield ValidationError(f"must be {rule['description']}")


def problems(name: str, value: Any) -> list[str]:
    try:
        found = unique(problem for error in _errors(name, value) for problem in _explain(error))
        if not found and not _quick_check(name).is_valid(value):
            _quick_check(name).validate(value)  # The two may read a pattern differently, and then this one decides.
    except ValueError as error:
        return [f"it cannot be checked: {shorten(str(error), 200)}"]
    return found


def tidy_input(name: str, value: Any) -> tuple[list[str], list[str]]:
    """Fix the case of choices and drop unknown keys, in place. Return the remaining problems, and warnings.

    An unknown key is dropped with a warning, unless it looks like a known one: then dropping it could lose a check.
    """
    misspelt, warnings = [], []
    try:
        errors = _errors(name, value)
    except ValueError:
        errors = []
    for error in errors:
        path, rule = list(error.absolute_path), cast(Json, error.schema)
        if error.validator == "enum" and str(error.instance).strip().lower() in rule["enum"]:
            reduce(getitem, path[:-1], value)[path[-1]] = str(error.instance).strip().lower()
        elif error.validator == "additionalProperties":
            known, record = {key.lower(): key for key in rule["properties"]}, cast(Json, error.instance)
            for key in [key for key in record if key not in known.values()]:
                del record[key]
                where = _place([*path, key])
                if meant := _meant(key, known):
                    misspelt.append(f"{where}: unknown key; did you mean {meant}?")
                else:
                    warnings.append(f"{where} is not a key that Kyro reads, and was left out")
    return misspelt + problems(name, value), warnings


def _meant(key: str, known: dict[str, str]) -> str | None:
    from difflib import get_close_matches

    alike = get_close_matches(key.lower(), known, n=1, cutoff=0.7) or [
        k for k in known if len(key) > 3 and key[:5].lower() in k
    ]
    return known[alike[0]] if alike else None


def _place(path: Iterable[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".") or "the top level"


def _explain(error: "ValidationError") -> list[str]:
    wanted: Any = error.validator_value
    if error.validator == "required":
        missing = (key for key in wanted if key not in cast(Json, error.instance))
        return [f"{_place([*error.absolute_path, key])}: is missing" for key in missing]
    found = shorten(json.dumps(error.instance, ensure_ascii=False), 60)
    match error.validator:
        case "type":
            kinds = [wanted] if isinstance(wanted, str) else wanted
            problem = f"must be {' or '.join(TYPE_NAMES[kind] for kind in kinds)}, not {found}"
        case "enum":
            problem = f"must be one of {listing(map(str, wanted), 20)}, not {found}"
        case "const":
            problem = f"must be {json.dumps(wanted)}, not {found}"
        case "minItems":
            problem = "needs at least one entry"
        case "maxItems":
            problem = f"has more than {wanted} entries"
        case "pattern":
            problem = f"{error.message}, not {found}"
        case _:
            problem = shorten(error.message, 200)
    return [f"{_place(error.absolute_path)}: {problem}"]
