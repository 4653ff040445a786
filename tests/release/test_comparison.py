"""The comparison itself: an addition passes, and the same change made backwards fails."""

from types import SimpleNamespace
from typing import Literal, NamedTuple, NotRequired, TypedDict

import pytest

from tests.release import answers, python_api, servers
from tests.release.facts import breaks


def python(thing):
    return python_api.describe("it", thing, SimpleNamespace(__all__=[]))


def fields(*names):
    kind = NamedTuple("Row", [(name, int) for name in names])
    kind.__new__.__defaults__ = (0,) * len(names)
    return python(kind)


def typed(**keys):
    return python(TypedDict("Result", keys))


def methods(*names):
    return python(type("Client", (), dict.fromkeys(names, lambda self: None)))


def answer(**data):
    return {"it": {*answers.keys({"data": data}), *answers.values({"data": data})}}


def schema(*required, **properties):
    return {"it": set(servers.schema_facts({"properties": properties, "required": required}))}


ADDITIONS = {
    "a subject": ({"old": []}, {"old": [], "new": []}),
    "an optional parameter": (python(lambda a: 0), python(lambda a, b=None: 0)),
    "a default": (python(lambda a: 0), python(lambda a=None: 0)),
    "a position for a keyword": (python(lambda *, a: 0), python(lambda a: 0)),
    "a method": (methods("a"), methods("a", "b")),
    "a last field": (fields("a"), fields("a", "b")),
    "a typed key": (typed(a=int), typed(a=int, b=int)),
    "a promise of a key": (typed(a=NotRequired[int]), typed(a=int)),
    "a typed value": (typed(a=Literal["x"]), typed(a=Literal["x", "y"])),
    "a key": (answer(a=1), answer(a=1, b=1)),
    "a key of a row": (answer(rows=[{"a": 1}]), answer(rows=[{"a": 1, "b": 1}])),
    "a key that is null": (answer(), answer(a=None)),
    "a value for a null": (answer(a=None), answer(a="x")),
    "a count": (answer(taskSummary={"done": 1}), answer(taskSummary={"done": 1, "new": 0})),
    "an optional argument": (schema(a={}), schema(a={}, b={})),
    "leave to omit an argument": (schema("a", a={}), schema(a={})),
    "a choice": (schema(a={"enum": ["x"]}), schema(a={"enum": ["x", "y"]})),
}
CHANGES = {
    "a parameter's name": (python(lambda a=0: 0), python(lambda b=0: 0)),
    "the order of parameters": (python(lambda a, b: 0), python(lambda b, a: 0)),
    "a required parameter": (python(lambda: 0), python(lambda a: 0)),
    "a default": (python(lambda a=False: 0), python(lambda a=True: 0)),
    "the order of fields": (fields("a", "b"), fields("b", "a")),
    "a key's type": (answer(a=1), answer(a="1")),
    "a proof": (answer(proof="proven"), answer(proof="claimed")),
    "a proof that was null": (answer(proof=None), answer(proof="claimed")),
    "a task's result": (answer(tasks=[{"id": 1, "result": "a"}]), answer(tasks=[{"id": 1, "result": "b"}])),
    "a count": (answer(taskSummary={"done": 1}), answer(taskSummary={"done": 2})),
    "a required argument": (schema(), schema("a", a={})),
    "an argument's type": (schema(a={"type": "string"}), schema(a={"type": "integer"})),
}


@pytest.mark.parametrize(("less", "more"), ADDITIONS.values(), ids=ADDITIONS)
def test_adding_passes_and_removing_fails(less, more):
    assert breaks(less, more) == []
    assert breaks(more, less)


@pytest.mark.parametrize(("one", "other"), CHANGES.values(), ids=CHANGES)
def test_a_change_fails_either_way(one, other):
    assert breaks(one, other)
    assert breaks(other, one)


def test_prose_and_file_names_may_differ():
    assert answer(message="One", fingerprint={"a.py": "1"}) == answer(message="Other", fingerprint={"b.py": "2"})


def test_a_break_says_what_and_where():
    assert breaks({"a": ["has x"], "b": []}, {"a": ["requires y"]}) == [
        "a: lost `has x`",
        "a: now requires y",
        "b: is gone",
    ]
