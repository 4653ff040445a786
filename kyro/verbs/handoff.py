"""handoff: what one phase or session leaves for the next."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.verbs.change import changing
from kyro.verbs.session import Answer, Session, read_state

FIELDS = {
    "note": "note",
    "blockers": "blockers",
    "assumptions": "assumptions",
    "pending-decisions": "pendingDecisions",
    "discarded": "discarded",
    "output-dir": "outputDir",
}


def handoff(
    session: Session,
    *,
    note: str | None = None,
    blockers: Sequence[str] = (),
    assumptions: Sequence[str] = (),
    pending_decisions: Sequence[str] = (),
    discarded: Sequence[str] = (),
    output_dir: str | None = None,
    clear: Sequence[str] = (),
) -> Answer:
    """Leave a note, blockers and the envelope for whoever comes next. With no flag, show them."""
    lists = {
        "blockers": blockers,
        "assumptions": assumptions,
        "pendingDecisions": pending_decisions,
        "discarded": discarded,
    }
    if not (note or output_dir or clear or any(lists.values())):
        state = read_state(session)
        return Answer({"scope": state["scope"], "handoff": state["handoff"]})
    with changing(session) as change:
        stored = cast(Json, change.state["handoff"])
        for name in FIELDS if "all" in clear else clear:
            _clear(stored, FIELDS[name])
        for key, entries in lists.items():
            for entry in entries:
                if entry not in stored.setdefault(key, []):
                    stored[key].append(entry)
        if note:
            stored["note"] = note
        if output_dir:
            stored["outputDir"] = _inside_workspace(session, output_dir)
        stored["lastUpdated"] = change.act.date
        return change.commit("Updated the handoff", {"handoff": stored}, reason=note)


def _clear(stored: Json, key: str) -> None:
    if key in ("note", "blockers"):
        stored[key] = "" if key == "note" else []
    else:
        stored.pop(key, None)


def _inside_workspace(session: Session, folder: str) -> str:
    root = session.workspace.root
    path = Path(os.path.realpath(root / folder))
    if not path.is_relative_to(root):
        raise invalid(f"{folder} is outside the workspace", "give a folder relative to the workspace root")
    return session.workspace.relative(path)
