"""Show learnings, and the suggestions for turning them into rules when a sprint closes."""

from kyro.domain.model import Json
from kyro.domain.text import counted, shorten


def learning_line(learning: Json) -> str:
    return f"{learning['id']} ({learning['confidence']}) {learning['text']}"


def learnings_text(data: Json) -> str:
    lines = []
    for learning in data["learnings"]:
        facts = [
            counted(learning["sightings"], "sighting"),
            f"last on {learning['lastSeen'][:10]}",
            *learning["paths"],
            learning["phase"],
            learning.get("promotedTo") and f"became {learning['promotedTo']}",
        ]
        lines.append(f"{learning_line(learning)} [{', '.join(filter(None, facts))}]")
    return "\n".join(lines) or 'No learnings. Capture a correction with: kyro learn add "what to do next time"'


def proposals(data: Json) -> list[tuple[str, list[str]]]:
    """Return headings and lines for the learnings that are ready to become rules, and for findings that recur."""
    return [
        (
            "Confirmed, and ready for `kyro learn promote ID`",
            [f"{learning['id']} {learning['text']}" for learning in data.get("readyLearnings", [])],
        ),
        (
            "Found again and again, so worth a rule",
            [f"{shorten(f['detail'], 200)} ({f['reviews']} reviews)" for f in data.get("recurringFindings", [])],
        ),
    ]
