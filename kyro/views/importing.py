"""What an import says back."""

from kyro.domain.model import Json
from kyro.domain.text import capped, listing, shorten
from kyro.views import answers

MAX_NOTES_SHOWN = 20


def imported(data: Json) -> str:
    details = [f"{key}: {listing(data[key])}" for key in ("added", "updated") if data[key]]
    if data["source"]["done"]:
        details.append("Work that was already done is on record as only claimed, and needs no review.")
    details += capped([f"note: {shorten(note, 300)}" for note in data["notes"]], MAX_NOTES_SHOWN, "--json has them all")
    return answers.change(data, details)
