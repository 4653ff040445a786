"""Check what a plugin returns against its declared type, so that a mistake is reported at once as the plugin's."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import is_dataclass
from functools import cache
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

Value = TypeVar("Value")


class Unexpected(Exception):
    """A plugin gave something other than what the plugin API requires."""


def expect(holds: object, wanted: str, got: object) -> None:
    if not holds:
        raise Unexpected(f"expected {wanted}, and got {reprlib.repr(got)}")


def expect_each(values: Any, kind: type[Value], place: str) -> list[Value]:
    is_several = isinstance(values, Iterable) and not isinstance(values, (str, kind))
    expect(is_several, f"{place} to give a list of {kind.__name__}", values)
    return [expect_type(value, kind, f"each of {place}") for value in values]


def expect_type(value: Value, annotation: Any, place: str) -> Value:
    expect(_is_a(value, annotation), f"{place} to be {_spelled(annotation)}", value)
    for field, field_type in _fields(annotation).items():
        expect_type(getattr(value, field), field_type, f"{annotation.__name__}.{field}")
    if get_origin(annotation) in (list, Sequence) and isinstance(value, Sequence):
        for element in value:
            expect_type(element, get_args(annotation)[0], f"each of {place}")
    return value


def _is_a(value: object, annotation: Any) -> bool:
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType):
        return any(_is_a(value, option) for option in get_args(annotation))
    if origin is Literal:
        return value in get_args(annotation)
    if origin in (Sequence, tuple):
        return isinstance(value, list | tuple)
    if origin is float:
        return isinstance(value, int | float)
    return origin is Any or isinstance(value, origin)


def _spelled(annotation: Any) -> str:
    origin = get_origin(annotation) or annotation
    if origin in (Union, UnionType, Literal):
        return " or ".join(map(_spelled, get_args(annotation)))
    plain: Mapping[Any, str] = {Callable: "a function", Sequence: "a list"}
    return plain.get(origin) or getattr(origin, "__name__", repr(origin))


@cache
def _fields(kind: Any) -> dict[str, Any]:
    return get_type_hints(kind) if is_dataclass(kind) or hasattr(kind, "_fields") else {}
