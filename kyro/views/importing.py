"""What an import says back."""

from kyro.domain.model import Json
from kyro.domain.text import capped, listing, shorten
from kyro.views import answers

MAX_NOTES_SHOWN = 20
MAX_CHANGES_SHOWN = 20
NOTE_CHARACTERS = 300
LINE_CHARACTERS = 200


def imported(data: Json) -> str:
    details = [f"{key}: {listing(data[key])}" for key in ("added", "updated") if data[key]]
    details += _differences(data["changes"])
    if data["reopenedTaskIds"]:
        details.append(f"reopened, with their evidence kept: {listing(data['reopenedTaskIds'], 50)}")
    if data["source"]["done"]:
        details.append("Work that was already done is on record as only claimed, and needs no review.")
    details += _notes(data["notes"])
    if data["unconfirmed"]["changes"]:
        details += [*to_confirm(data["unconfirmed"]), "To apply them, run the same command with --yes."]
    return answers.change(data, details)


def _notes(notes: list[str]) -> list[str]:
    shown = [shorten(note.partition("\n")[0], NOTE_CHARACTERS) for note in notes[:MAX_NOTES_SHOWN]]
    return [*(f"note: {note}" for note in shown), *(["--json has every note in full."] if shown != notes else [])]


def to_confirm(waiting: Json) -> list[str]:
    lines = ["These changes need confirmation:", *_differences(waiting["changes"])]
    if reopened := waiting["reopenedTaskIds"]:
        lines.append(f"They reopen {listing(reopened, 50)}, whose evidence is kept and must be recorded again.")
    return lines


def _differences(changes: list[Json]) -> list[str]:
    return capped([_difference(change) for change in changes], MAX_CHANGES_SHOWN, "--json has them all")


def _difference(change: Json) -> str:
    """Show only the lines or list items that differ, each from shortly before the first difference."""
    before, after = _lines(change["before"]), _lines(change["after"])
    removed, added = _without(before, after), _without(after, before)
    alike = next((place for place, (a, b) in enumerate(zip(f"{removed}\0", added, strict=False)) if a != b), len(added))
    start = max(alike - LINE_CHARACTERS // 4, 0)
    sides = [(sign, "..." * bool(start) + text[start:]) for sign, text in (("-", removed), ("+", added)) if text]
    lines = (f"  {sign} {shorten(text, LINE_CHARACTERS)}" for sign, text in sides)
    return "\n".join([f"{change['target']} {change['field']}", *lines])


def _lines(value: object) -> list[str]:
    if value is None:
        return []
    return [str(one) for one in value] if isinstance(value, list) else str(value).split("\n")


def _without(lines: list[str], others: list[str]) -> str:
    known = set(others)
    return "; ".join(line for line in lines if line and line not in known)
