"""Read, set and remove values in nested JSON or TOML tables, by dotted names such as `run.model`."""

from collections.abc import Iterator
from typing import NamedTuple

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.domain.settings import folded

DEEPEST_NAME = 3


class Leaf(NamedTuple):
    name: str
    table: Json
    key: str


def leaves(table: Json, prefix: str = "") -> Iterator[Leaf]:
    for key, value in table.items():
        if isinstance(value, dict) and prefix.count(".") < DEEPEST_NAME - 1:
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield Leaf(prefix + key, table, key)


def put(table: Json, name: str, value: object) -> None:
    """Set the value under a dotted name. A name that exists already keeps its place and its spelling."""
    for leaf in leaves(table):
        if folded(leaf.name) == folded(name):
            leaf.table[leaf.key] = value
            return
    key, *below = name.split(".")
    while below and table.get(key) is not None:
        if not isinstance(table[key], dict):
            raise invalid(f"{key} holds a value, so it cannot also hold {name}", "kyro config show")
        table, key = table[key], below.pop(0)
    # In one assignment, because tomlkit hands out copies of a table that is written in several pieces.
    for inner in reversed(below):
        value = {inner: value}
    table[key] = value


def remove(table: Json, name: str) -> None:
    for leaf in list(leaves(table)):
        if folded(leaf.name) == folded(name):
            del leaf.table[leaf.key]
