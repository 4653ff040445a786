"""Flattening a source's parents, children and epics into tasks that wait for each other, in phases."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kyro.domain.errors import invalid
from kyro.domain.text import shorten
from kyro.importers.backlog import Group, Item
from kyro.importers.files import MAX_DEPTH, paragraphs

MAX_DEPENDENCIES = 200_000
RANKS = {"critical": 0, "high": 1, "low": 3} | {f"p{rank}": rank for rank in range(5)}
USUAL_RANK = 2


class Entry(NamedTuple):
    item: Item
    # The positions of the items that it waits for.
    waits: list[int]
    parent: Item | None


def outline(items: list[Item], notes: list[str]) -> dict[int, Entry]:
    """The items that are tasks, by position, most urgent first.

    A parent waits for its children, and they wait for whatever it depends on. An epic is a phase. It is also a task,
    the phase's last, if it has criteria of its own, if something depends on it, or if it is empty.
    """
    places = _places(items, notes)
    needs = [list(_found(item, item.depends_on, "depends on", places, notes)) for item in items]
    parents = [next(_found(item, [item.parent], "is part of", places, notes), None) for item in items]
    lineages = [_ancestors(position, items, parents) for position in range(len(items))]
    awaited, filled = {other for others in needs for other in others}, set(parents)
    entries: dict[int, Entry] = {}
    for position, item in enumerate(items):
        if not item.is_epic or item.criteria or position in awaited or position not in filled:
            epic = next((items[n] for n in (position, *lineages[position]) if items[n].is_epic and n in filled), None)
            group = Group(epic.title or epic.id, paragraphs(epic.description, epic.context)) if epic else item.group
            above = next((items[elder] for elder in lineages[position]), None)
            entries[position] = Entry(item._replace(group=group), list(needs[position]), above)
    total = sum(len(needs[member]) for position in entries for member in (position, *lineages[position]))
    if total > MAX_DEPENDENCIES:
        raise invalid(f"the source has more than {MAX_DEPENDENCIES} dependencies", "split it, and import each part")
    for position, (item, waits, _) in entries.items():
        lineage = lineages[position]
        # A parent may already depend on its own children, which must not then wait for each other.
        waits += [other for elder in lineage for other in needs[elder] if elder not in lineages[other]]
        parent = next((elder for elder in lineage if elder in entries), None)
        if parent is not None and parent not in needs[position] and not item.is_optional:
            entries[parent].waits.append(position)
    return dict(sorted(entries.items(), key=lambda entry: RANKS.get(entry[1].item.priority.lower(), USUAL_RANK)))


def _places(items: list[Item], notes: list[str]) -> dict[str, int]:
    places: dict[str, int] = {}
    for position, item in enumerate(items):
        if item.id and places.setdefault(item.id.lower(), position) != position:
            notes.append(f'the id {item.id} is used again by "{shorten(item.title, 60)}"; references mean the first')
    return places


def _found(item: Item, names: Iterable[str], relation: str, places: dict[str, int], notes: list[str]) -> Iterator[int]:
    for name in filter(None, names):
        if name.lower() == item.id.lower():
            notes.append(f"{item.id} {relation} itself; link dropped")
        elif name.lower() in places:
            yield places[name.lower()]
        else:
            notes.append(f"{item.id} {relation} {name}, which is not in the source; link dropped")


def _ancestors(position: int, items: list[Item], parents: list[int | None]) -> list[int]:
    """Nearest first. A loop of parents ends where it would repeat."""
    chain = [position]
    while (parent := parents[chain[-1]]) is not None and parent not in chain:
        chain.append(parent)
        if len(chain) > MAX_DEPTH:
            raise invalid(f"{items[position].id} is nested more than {MAX_DEPTH} deep", "flatten it in the source")
    return chain[1:]
