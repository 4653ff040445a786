"""What an import says back."""

from kyro.domain.model import Json
from kyro.domain.text import listing, shorten
from kyro.views import answers

MAX_NOTES_SHOWN = 20


def imported(data: Json) -> str:
    details = [f"{key}: {listing(data[key])}" for key in ("added", "updated") if data[key]]
    if data["source"]["done"]:
        details.append("Work that was already done is on record as claimed, not proven, and needs no review.")
    details += [f"note: {shorten(note, 300)}" for note in data["notes"][:MAX_NOTES_SHOWN]]
    if (more := len(data["notes"]) - MAX_NOTES_SHOWN) > 0:
        details.append(f"and {more} more notes, which --json lists")
    return answers.change(data, details)
