"""Put Kyro's part into the settings and instructions that the user also writes, or take it out."""

import re
from typing import Any

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.hosts.documents import REMEDY
from kyro.hosts.host import Entry, Hooks, Permissions

BLOCK = rb"<!-- kyro:begin -->(?s:.*?)<!-- kyro:end -->(?:\r?\n)?"
INSTRUCTIONS = b"""<!-- kyro:begin -->
## Sprints

This project keeps its sprints with Kyro. `kyro next` says what to do next. To plan or carry on work, follow
`.agents/skills/kyro-forge/SKILL.md`. Change the state in `.agents/kyro` only through `kyro` verbs.
Without hooks, run `kyro checkpoint startup` when you begin, and `kyro checkpoint pre-commit` before a commit.
<!-- kyro:end -->
"""


def set_entry(settings: Json, entry: Entry, *, wanted: bool, force: bool) -> None:
    """Without `force`, a different value of the user's is neither replaced nor removed."""
    present = _get(settings, entry.file, entry.keys)
    if force or present in (None, entry.value):
        _put(settings, entry.keys, entry.value if wanted else None)


def has_entry(settings: Json, entry: Entry) -> bool:
    return _get(settings, entry.file, entry.keys) is not None


def set_hooks(settings: Json, hooks: Hooks, *, wanted: bool) -> None:
    if wanted:
        settings.update({key: value for key, value in hooks.required.items() if key not in settings})
    for event, ours in hooks.events.items():
        groups = _list_at(settings, hooks.file, ("hooks", event))
        try:
            if not wanted or any(group not in groups for group in ours):
                _put(settings, ("hooks", event), _without_kyro(groups) + (ours if wanted else []) or None)
        except (AttributeError, TypeError):
            raise invalid(f"`hooks.{event}` in {hooks.file} is not in the shape that its host reads", REMEDY) from None
    if not wanted and settings == hooks.required:
        settings.clear()


def _without_kyro(groups: list[Json]) -> list[Json]:
    """A host lists its hooks either directly or in groups that share a matcher."""
    kept = []
    for group in groups:
        inner = group.get("hooks", [])
        if (theirs := _without_kyro(inner)) != inner:
            kept += [group | {"hooks": theirs}] if theirs else []
        elif not group.get("command", "").startswith("kyro hook "):
            kept.append(group)
    return kept


def set_permissions(settings: Json, place: Permissions, granted: list[str], rules: list[str]) -> list[str]:
    """Replace the rules that Kyro `granted` before, and return those that are now its own. The user's stay theirs."""
    allowed = _list_at(settings, place.file, place.keys)
    theirs = [rule for rule in allowed if rule not in granted]
    ours = [rule for rule in rules if rule not in theirs]
    kept = [rule for rule in allowed if rule in theirs or rule in ours]
    _put(settings, place.keys, kept + [rule for rule in ours if rule not in kept] or None)
    return ours


def _get(settings: Json, file: str, keys: tuple[str, ...]) -> Any:
    for depth, key in enumerate(keys[:-1], 1):
        settings = settings.get(key, {})
        if not isinstance(settings, dict):
            raise invalid(f"`{'.'.join(keys[:depth])}` in {file} must be an object", REMEDY)
    return settings.get(keys[-1])


def _list_at(settings: Json, file: str, keys: tuple[str, ...]) -> list[Any]:
    found = _get(settings, file, keys)
    if not isinstance(found, list | None):
        raise invalid(f"`{'.'.join(keys)}` in {file} must be a list", REMEDY)
    return found or []


def _put(settings: Json, keys: tuple[str, ...], value: object) -> None:
    """Set a value. None removes it, along with any object that this leaves empty."""
    key, *inner = keys
    if value is not None and inner:
        _put(settings.setdefault(key, {}), tuple(inner), value)
    elif value is not None:
        settings[key] = value
    elif not inner:
        settings.pop(key, None)
    elif settings.get(key):
        _put(settings[key], tuple(inner), None)
        if not settings[key]:
            del settings[key]


def with_instructions(current: bytes, *, wanted: bool) -> bytes:
    """Return a file such as AGENTS.md with Kyro's block put in or taken out, and every other byte as it was."""
    newline = b"\r\n" if b"\r\n" in current else b"\n"
    block = INSTRUCTIONS.replace(b"\n", newline)
    if not wanted:
        return re.sub(rb"(?:\r?\n)?" + BLOCK, b"", current)
    if re.search(BLOCK, current):
        return re.sub(BLOCK, lambda _: block, current, count=1)
    return current + newline + block if current else block
