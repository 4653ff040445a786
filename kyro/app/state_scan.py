"""Refusing a change that would add a secret to the state that is committed."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, repeat
from pathlib import Path

from kyro.domain.errors import refuse_problems
from kyro.domain.model import Json
from kyro.domain.text import unique
from kyro.scanning.texts import secrets_in_text, without_secrets
from kyro.store import jsonfile
from kyro.store.transaction import Draft
from kyro.store.workspace import Workspace, read_if_any

Place = tuple[str | int, ...]

# Kyro takes these from the user's files and tests, so the caller could not word them differently. Names are masked.
GATHERED = frozenset(
    {
        *("fingerprint", "files_changed", "executable", "untouched", "unreviewedFiles", "coverage", "gateWarnings"),
        *("why", "failedBefore", "brokenTests", "droppedTests", "proves", "reviewBecause", "faults", "git"),
        *("tolerated", "flakyTests"),
    }
)
MAX_FOUND = 100
REMEDY = (
    "give the text without it, or name a variable such as $API_TOKEN in its place; "
    "if it is no secret, add `kyro: allow` to its line"
)


def refuse_new_secrets(workspace: Workspace, drafts: Iterable[Draft], events: list[Json]) -> None:
    """Refuse if these files or trace events add a secret. One that the state already holds may be copied."""
    added = [
        ((draft.path.name, *place), text)
        for draft in drafts
        if _is_shared(workspace, draft.path)
        for place, text in _added(_parsed(draft.before), _parsed(draft.after), ())
    ]
    traced = [(("the trace", *place), text) for event in events for place, text in _added(None, event, ())]
    found, found_in_trace = _secrets(added), _secrets(traced)
    if not found and not found_in_trace:
        return
    stored = _stored_texts(workspace)
    # The trace quotes the change, and may leave out the mark that allowed a line of it.
    new = _not_in(stored, found) or _not_in(stored | {text for _, text in added}, found_in_trace)
    refuse_problems(new, "this looks like a secret, and Kyro's state is committed", REMEDY, "SECRET_FOUND")


def _is_shared(workspace: Workspace, path: Path) -> bool:
    """Return whether the file is committed state to scan. An archive's Markdown is not, as it only repeats its JSON."""
    in_a_scope = path.is_relative_to(workspace.home / "scopes") and path.suffix == ".json"
    return in_a_scope or path == workspace.home / "project.json"


def _parsed(data: bytes | None) -> object:
    if not data:
        return None
    with suppress(ValueError):
        return jsonfile.decode(data)
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return data.decode(errors="replace")


def _added(
    before: object, after: object, place: Place, skipped: frozenset[str] = GATHERED
) -> Iterator[tuple[Place, str]]:
    """Yield each string that is new or changed in `after`, with its path. Keys in `skipped` are left out."""
    if isinstance(after, str):
        yield place, after
    elif isinstance(after, dict):
        earlier = before if isinstance(before, dict) else {}
        for key, value in after.items():
            if key not in skipped and value != earlier.get(key):
                yield from _added(earlier.get(key), value, (*place, key), skipped)
    elif isinstance(after, list):
        olds = chain(before if isinstance(before, list) else [], repeat(None))
        for index, (value, old) in enumerate(zip(after, olds, strict=False)):
            if value != old:
                yield from _added(old, value, (*place, index), skipped)


def _secrets(texts: list[tuple[Place, str]]) -> list[tuple[Place, str, str, str]]:
    first_places = {text: place for place, text in reversed(texts)}
    return [
        (place, text, kind, secret)
        for text, place in reversed(first_places.items())
        for kind, secret in secrets_in_text(text)
    ]


def _stored_texts(workspace: Workspace) -> set[str]:
    home = workspace.home
    files = [
        home / "project.json",
        home / "kyro.json",
        *home.glob("scopes/*/*.json"),
        *home.glob("scopes/*/archive/*.json"),
    ]
    documents = (_parsed(read_if_any(file)) for file in files if file.is_file())
    return {text for document in documents for _, text in _added(None, document, (), frozenset())}


def _not_in(known: set[str], found: list[tuple[Place, str, str, str]]) -> list[str]:
    """Describe the secrets that appear in no `known` text, even in part, since a message may cut one short."""
    joined = "\n".join(known)
    new = (
        (place, kind) for place, text, kind, secret in found if text not in known and secret.rstrip(".…") not in joined
    )
    return unique(f"{_name(place)}: likely secret ({kind})" for place, kind in islice(new, MAX_FOUND))


def _name(place: Place) -> str:
    steps = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place[1:])
    return str(without_secrets(f"{place[0]}, {steps.removeprefix('.')}"))
