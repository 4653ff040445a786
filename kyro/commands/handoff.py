"""handoff: what one phase or session leaves for the next."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from kyro.app.change import changing
from kyro.app.declaration import Rest, command
from kyro.app.options import choice, remark, value, values
from kyro.app.session import Answer, Session, read_state
from kyro.domain.errors import invalid
from kyro.domain.model import Json
from kyro.views.answers import handoff_text

FIELDS = {
    "note": "note",
    "blockers": "blockers",
    "assumptions": "assumptions",
    "pending-decisions": "pendingDecisions",
    "discarded": "discarded",
    "output-dir": "outputDir",
}


@command(
    "handoff",
    remark("--note", "where things stand; replaces the last note"),
    values("--blocker", "what stands in the way", "blockers"),
    values("--assumption", "what was taken for granted", "assumptions"),
    values("--pending-decision", "what is still to decide", "pending_decisions"),
    values("--discarded", "what was considered and dropped", "discarded"),
    value("--output-dir", "where documents go, relative to the workspace", metavar="FOLDER"),
    choice("--clear", (*FIELDS, "all"), "empty a field first (repeatable)", is_list=True),
    view=handoff_text,
    example='kyro handoff --clear assumptions --assumption "Input is UTF-8."',
    writes=["note", "blockers", "assumptions", "pending_decisions", "discarded", "output_dir", "clear"],
    pre_approved=True,
    rest=Rest(),
)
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
