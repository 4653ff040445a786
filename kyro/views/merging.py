"""A merge's conflicts and renumbering, in the user's terms."""

import json

from kyro.domain.model import Json
from kyro.domain.text import shorten
from kyro.views.answers import change
from kyro.views.records import section


def report(data: Json) -> str:
    lines = [_renumbering(row) for row in data["renumbered"]]
    lines += [f"kyro: {note}" for note in data["notes"]]
    for conflict in data["conflicts"]:
        kept = f"; kept {conflict['kept']}" if "message" in data else ""
        lines.append(f"{conflict['n']}. {conflict['file']}: {conflict['place']} {conflict['problem']}{kept}")
        if conflict["place"] != "the sprint":
            lines += [f"     {side}: {_value(conflict[side])}" for side in ("ours", "theirs")]
    return (
        change(data, lines + section("Both sides are on record in", data["setAside"]))
        if "message" in data
        else "\n".join(lines)
    )


def _renumbering(row: Json) -> str:
    whose = {"ours": "our", "theirs": "their"}[row["side"]]
    return f"kyro: {whose} {row['kind']} {row['from']} is now {row['to']} ({shorten(row['title'], 60)})"


def _value(value: object) -> str:
    if not isinstance(value, dict) or "evidence" not in value:
        return "removed" if value is None else shorten(json.dumps(value, ensure_ascii=False), 200)
    evidence, verdict, disposition = value["evidence"], value["verdict"], value.get("disposition")
    facts = [
        disposition and f"{disposition['kind']} by {disposition['by']} ({disposition['reason']})",
        evidence and f'"{evidence["summary"]}" by {evidence["by"]}',
        verdict and f"{verdict['result']} by {verdict['by']}",
    ]
    return shorten(", ".join(filter(None, facts)) or value["status"], 200)
