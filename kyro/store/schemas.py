"""Checking files and inputs against `schemas/`, and saying in plain words what is wrong and where."""

import json
from functools import cache, reduce
from operator import getitem
from typing import Any

from jsonschema_rs import Draft202012Validator, ValidationError

from kyro.assets import ASSETS
from kyro.domain.model import Json
from kyro.domain.text import listing, shorten
from kyro.store.jsonfile import levels

# The validator gathers every error before it yields one, and each holds a copy of its value.
MOST_VALUES_CHECKED_IN_FULL = 200_000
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
def _validator(name: str) -> Draft202012Validator:
    return Draft202012Validator(schema(name))


def _errors(name: str, value: Any) -> list[ValidationError]:
    validator = _validator(name)
    if validator.is_valid(value):
        return []
    if sum(len(parent) for level in levels(value) for parent in level) > MOST_VALUES_CHECKED_IN_FULL:
        try:
            validator.validate(value)
        except ValidationError as first:
            return [first]
    return list(validator.iter_errors(value))


def problems(name: str, value: Any) -> list[str]:
    try:
        return [_explain(name, error) for error in _errors(name, value)]
    except ValueError as error:
        return [f"it cannot be checked: {error}"]


def tidy_input(name: str, value: Any) -> tuple[list[str], list[str]]:
    """Mend what is merely spelled another way, in place, and return the problems and the warnings that remain.

    An unknown key is dropped with a warning, unless it looks like a known one: then dropping it could lose a check.
    """
    misspelt, warnings = [], []
    try:
        errors = _errors(name, value)
    except ValueError:
        errors = []
    for error in errors:
        if error.kind.name == "enum" and str(error.instance).strip().lower() in _rule(name, error)["enum"]:
            _at(value, error.instance_path[:-1])[error.instance_path[-1]] = str(error.instance).strip().lower()
        elif error.kind.name == "additionalProperties":
            known = {key.lower(): key for key in _rule(name, error)["properties"]}
            record = _at(value, error.instance_path)
            for key in [key for key in record if key not in known.values()]:
                del record[key]
                where = _place([*error.instance_path, key])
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


def _at(value: Any, path: list[str | int]) -> Any:
    return reduce(getitem, path, value)


def _rule(name: str, error: ValidationError) -> Any:
    return _at(schema(name), error.schema_path[:-1])


def _place(path: list[str | int]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return "".join(steps).removeprefix(".") or "the top level"


def _explain(name: str, error: ValidationError) -> str:
    facts: Json = error.kind.as_dict()
    where = _place(error.instance_path)
    found = shorten(json.dumps(error.instance, ensure_ascii=False), 60)
    match error.kind.name:
        case "required":
            return f"{_place([*error.instance_path, facts['property']])}: is missing"
        case "type":
            return f"{where}: must be {' or '.join(TYPE_NAMES[kind] for kind in facts['types'])}, not {found}"
        case "enum":
            return f"{where}: must be one of {listing(map(str, facts['options']), 20)}, not {found}"
        case "const":
            return f"{where}: must be {json.dumps(facts['expected_value'])}, not {found}"
        case "minItems":
            return f"{where}: needs at least one entry"
        case "maxItems":
            return f"{where}: has more than {facts['limit']} entries"
        case "pattern":
            return f"{where}: must be {_rule(name, error)['description']}, not {found}"
    return f"{where}: {shorten(error.message, 200)}"
