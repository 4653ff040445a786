"""What a verb that changes something says back."""

from kyro.domain.model import Json
from kyro.views import records
from kyro.views.brief import brief_text


def change(data: Json, details: list[str] | None = None) -> str:
    lines = [data["message"], *(details or []), *(f"warning: {warning}" for warning in data["warnings"])]
    if "next" in data:
        lines += ["", brief_text(data["next"])]
    return "\n".join(lines)


def handoff(data: Json) -> str:
    return change(data) if "message" in data else records.handoff(data)


def plan(data: Json) -> str:
    return records.as_json(data["example"]) if "example" in data else change(data)


def setup(data: Json) -> str:
    details = records.section("Checks", list(map(records.check_line, data["checks"])))
    proposals = [check["command"] for check in data["proposedChecks"]]
    details += records.section("Proposed checks; accept them all with `kyro init --yes`, or one by one", proposals)
    return change(data, details or [records.checks(data)])
