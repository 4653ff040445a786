"""Bringing a backlog's requirements and scenarios into a scope."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from kyro.domain.model import Json
from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.text import listing, repeated
from kyro.importers.backlog import Example, Need
from kyro.importers.identity import Ids, Mark, match
from kyro.importers.intake import Amendment, Intake, assign, source_digest
from kyro.importers.into_aims import bring_aims
from kyro.importers.progress import is_done_here
from kyro.importers.steps import outcome
from kyro.importers.wording import with_markers


class Kind(NamedTuple):
    name: str
    prefix: str
    wording: Sequence[str]
    optional: Sequence[str] = ()


class Row(NamedTuple):
    source_id: str
    fields: Json
    # The fields as Kyro's first release read them from the same text.
    earlier: Json | None = None


REQUIREMENT = Kind("requirement", "R", ("statement",), ("priority", "category", "rationale"))
SCENARIO = Kind("scenario", "S", ("requirement", "given", "when", "then"))


def bring_spec(intake: Intake) -> dict[str, list[str]]:
    """Return the ids of the scenarios that each name in an item's `delivers` stands for."""
    spec, needs = intake.state["spec"], intake.backlog.needs
    for name in repeated(need.id for need in needs if need.id):
        intake.note(f"more than one requirement has the id {name}; each is kept, under an id of its own")
    closed = {name for task in intake.closed for name in task["scenario_refs"]}
    done = {name for task in all_tasks(intake.state) if is_done_here(task) for name in task["scenario_refs"]}
    owners = [{s["requirement"] for s in spec["scenarios"] if s["id"] in names} for names in (closed, done)]
    rows = [_requirement(need) for need in needs]
    names = _bring(intake, REQUIREMENT, spec["requirements"], rows, *owners)
    # A task reaches a requirement only through a scenario, so one that has none gets its own statement as one.
    cited = {name for item in intake.backlog.items for name in item.delivers}
    examples = [
        (need, number, Row(f"{name}-S{number}", {"requirement": name, **_steps(example)}))
        for need, name in zip(needs, names, strict=True)
        for number, example in zip(
            need.numbers or count(1), need.examples or [outcome(need.statement)] * (need.id in cited), strict=False
        )
    ]
    scenario_ids = _bring(intake, SCENARIO, spec["scenarios"], [row for _, _, row in examples], closed, done)
    scenarios: dict[str, list[str]] = {need.id: [] for need in needs}
    for (need, number, _), name in zip(examples, scenario_ids, strict=True):
        scenarios[need.id].append(name)
        scenarios.setdefault(f"{need.id}-S{number}", [name])
    bring_aims(intake)
    return scenarios


def _requirement(need: Need) -> Row:
    stated = {key: getattr(need, key) for key in REQUIREMENT.optional if getattr(need, key)}
    earlier = {"statement": need.as_written or need.statement} | stated
    return Row(need.id, {"statement": with_markers(need.statement)} | stated, earlier)


def _steps(example: Example) -> Json:
    return {step: with_markers(text) for step, text in example._asdict().items()}


def _bring(
    intake: Intake, kind: Kind, records: list[Any], rows: list[Row], closed: set[str], done: set[str]
) -> list[str]:
    """Add or update a record for each row, and return their ids.

    `closed` has the records that a closed sprint was held to, and `done` those that work in this one was.
    """
    known = [record for record in records if "source" in record]
    pairs = _recognise(intake, kind, known, rows)
    ids = Ids(kind.prefix, (record["id"] for record in records), (row.source_id for row in rows))
    names, renumbered = [], []
    for position, (source_id, row, earlier) in enumerate(rows):
        source = {"id": source_id, "digest": source_digest(row)}
        if position not in pairs:
            record = {"id": ids.new(source_id), **intake.answered(row), "source": source}
            records.append(record)
            intake.added.append(record["id"])
            is_renumbered = bool(known and source_id) and record["id"].startswith(f"{source_id}-")
        else:
            record = known[pairs[position]]
            is_renumbered = bool(source_id) and record["source"].get("id") != source_id
            record["source"]["id"] = source_id
            if record["source"].get("digest") != source["digest"]:
                fields = _news(intake, kind, record, row, earlier) | {"source": source}
                _update(intake, kind, record, fields, record["id"] in closed, record["id"] in done)
        names.append(record["id"])
        if is_renumbered and record["id"] != source_id:
            renumbered.append(f"{source_id} is {record['id']}")
    if renumbered:
        intake.note(f"ids here do not follow the source's new numbers, so its {listing(renumbered, 20)}")
    matched = set(pairs.values())
    gone = [record["id"] for place, record in enumerate(known) if place not in matched]
    intake.amendments += [Amendment(kind.name, name) for name in gone if name not in closed]
    if kept := [name for name in gone if name in closed]:
        intake.note(f"no longer in the source, and kept, since a closed sprint was held to them: {listing(kept)}")
    return names


def _recognise(intake: Intake, kind: Kind, known: list[Any], rows: list[Row]) -> dict[int, int]:
    """Return the place in `known` of each row that an earlier import made a record of."""

    def mark(source_id: str, record: Json) -> Mark:
        return Mark(source_id, " ".join(record[key] for key in kind.wording))

    marks = [mark(record["source"].get("id", ""), record) for record in known]
    pairs = match([mark(row.source_id, intake.answered(row.fields)) for row in rows], marks, True)
    # A record with no id, reworded here or read differently since, is still known by what the source said.
    matched = set(pairs.values())
    free: dict[str, deque[int]] = defaultdict(deque)
    for place, record in enumerate(known):
        if place not in matched:
            free[record["source"].get("digest", "")].append(place)
    for position, row in enumerate(rows):
        if position not in pairs and (places := free[source_digest(row.fields)] or free[source_digest(row.earlier)]):
            pairs[position] = places.popleft()
    return pairs


def _news(intake: Intake, kind: Kind, record: Json, row: Json, earlier: Json | None) -> Json:
    """Return the fields to set. Where only Kyro's reading of the source has changed, edits made here stand."""
    stated: Json = intake.answered(row)
    if earlier is None or record["source"].get("digest") != source_digest(earlier):
        return dict.fromkeys(kind.optional) | stated
    return {key: stated[key] for key in kind.wording if record[key] == intake.answered(earlier[key])}


def _update(intake: Intake, kind: Kind, record: Json, fields: Json, is_closed: bool, is_done: bool) -> None:
    if is_closed:
        intake.note(f"{record['id']} changed in the source, but a closed sprint was held to it; left as it is")
    elif is_done and any(record[key] != fields[key] for key in kind.wording if key in fields):
        intake.amendments.append(Amendment(kind.name, record["id"], fields))
    else:
        intake.changes += assign(f"{kind.name}:{record['id']}", record, fields)
        intake.updated.append(record["id"])
