"""learn: capture a correction in one call, and promote it once it is confirmed."""

from collections.abc import Sequence
from typing import cast

from kyro.app.change import Change, changing
from kyro.app.declaration import Rest, command
from kyro.app.options import argument, choice, switch, value, values, words
from kyro.app.session import Answer, Session, guard
from kyro.domain.errors import KyroError, invalid
from kyro.domain.evidence import checks
from kyro.domain.records import learnings, rules
from kyro.domain.records.learnings import PHASES, Learning
from kyro.domain.text import counted, listing
from kyro.store.load import load_learnings
from kyro.views.learnings import learnings_text

DESTINATIONS = ("rule", "global", "check")
LEARNING = argument("learning_id", "ID", "such as L1")


@command(
    "learn add",
    argument("text", "TEXT", "what to do next time, or the id of a learning that you saw again", convert=words),
    values("--path", "only for tasks that touch these files, as in .gitignore", "paths", "GLOB"),
    choice("--phase", PHASES, "only in briefs for this phase"),
    example='kyro learn add "Round once, at the total." --path "billing/**"',
    writes=True,
    pre_approved=True,
)
def add(session: Session, text: str, *, paths: Sequence[str] = (), phase: str | None = None) -> Answer:
    """Remember a correction, for you alone. The same text again, or its id, raises its confidence."""
    with changing(session) as change:
        known = _stored(change)
        learning = learnings.sight(known, text, paths, phase, change.act.at)
        name = learning["id"]
        if "promotedTo" in learning:
            change.warnings.append(f"{name} already became {learning['promotedTo']}, and briefs carry that instead")
        elif learning["confidence"] == "high":
            change.warnings.append(f"it keeps coming back; share it: kyro learn promote {name} --to global")
        elif learning["sightings"] == 1 and (twin := learnings.lookalike(known, learning)):
            change.warnings.append(
                f"it is like {twin['id']} ({twin['text']}). "
                f"If they are one: kyro learn remove {name}, then kyro learn add {twin['id']}"
            )
        message = f"Learned {name}: {learning['confidence']} confidence, {counted(learning['sightings'], 'sighting')}"
        return change.commit(message, {"id": name, "learning": learning}, traced=False)


@command("learn remove", LEARNING, writes=True)
def remove(session: Session, learning_id: str) -> Answer:
    """Forget a learning."""
    with changing(session) as change:
        learning = learnings.find(_stored(change), learning_id)
        _stored(change).remove(learning)
        data = {"id": learning["id"], "learning": learning}
        return change.commit(f"Forgot {learning['id']}: {learning['text']}", data, traced=False)


@command(
    "learn promote",
    LEARNING,
    choice("--to", DESTINATIONS, "default: rule"),
    value("--run", "the command, for --to check", metavar="COMMAND"),
    values("--tag", "the rule's topic", "tags", "TAG"),
    example="kyro learn promote L1 --to global --tag money",
    writes=True,
)
def promote(
    session: Session, learning_id: str, *, to: str = "rule", run: str | None = None, tags: Sequence[str] = ()
) -> Answer:
    """Turn a learning into a rule of the scope, a global rule or a project check."""
    if (to == "check") != (run is not None):
        raise invalid("--run and --to check go together", 'give both: --to check --run "the command that enforces it"')
    seen = learnings.find(load_learnings(session.workspace)["learnings"], learning_id)
    _require_confirmed(session, seen)
    if run:
        guard(session, "change_checks", "add the check")
    with changing(session) as change:
        learning, project = learnings.find(_stored(change), learning_id), change.documents.project()
        if "promotedTo" in learning:
            raise invalid(f"{learning['id']} already became {learning['promotedTo']}", "kyro learn list --all")
        if run:
            made = checks.add_check(project, None, run, ["task", "close"], learning["paths"], None)["id"]
        else:
            state = change.state if to == "rule" else None
            made = rules.add_rule(state, project, _as_rule(learning), tags, None, shared=to == "global")["id"]
        kind = "global rule" if to == "global" else to
        learning["promotedTo"] = f"the {kind} {made}"
        data = {"id": made, "to": to, "learning": learning}
        return change.commit(f"{learning['id']} is now {learning['promotedTo']}", data, reason=learning["text"])


@command(
    "learn list",
    switch("--all", "also the lapsed and the promoted", "everything"),
    view=learnings_text,
    pre_approved=True,
    rest=Rest("everything"),
)
def list_learnings(session: Session, *, everything: bool = False) -> Answer:
    """List your learnings, with their confidence today."""
    known = load_learnings(session.workspace)["learnings"]
    shown = learnings.live(known, session.act().date)
    if everything:
        live = {learning["id"] for learning in shown}
        ended = (learning for learning in known if learning["id"] not in live)
        shown += [old if "promotedTo" in old else {**old, "confidence": "lapsed"} for old in ended]
    return Answer({"learnings": shown})


def _stored(change: Change) -> list[Learning]:
    return cast(list[Learning], change.documents.learnings()["learnings"])


def _require_confirmed(session: Session, learning: Learning) -> None:
    level = learnings.current_confidence(learning, session.act().date) or "lapsed"
    doubt = f"{learning['id']} is not confirmed yet: its confidence is {level}"
    if level != "high" and not session.dry_run and not session.agrees(f"{doubt}. Promote it anyway?"):
        raise KyroError("CONFIRMATION_REQUIRED", doubt, "to promote it anyway, run the same command with --yes")


def _as_rule(learning: Learning) -> str:
    """A rule has no paths or phase, so its words keep them."""
    limits = [f"in {listing(learning['paths'], 50)}"] if learning["paths"] else []
    limits += [f"in the {learning['phase']} phase"] if learning["phase"] else []
    return f"{learning['text']} (Applies {' and '.join(limits)}.)" if limits else learning["text"]
