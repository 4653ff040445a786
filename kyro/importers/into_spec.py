"""Bringing a backlog's requirements, scenarios and questions into a scope."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from kyro.domain.model import Json
from kyro.domain.plan.questions import open_questions
from kyro.domain.sprint.tasks import all_tasks
from kyro.domain.text import comparable, listing, repeated, unique
from kyro.importers.backlog import Need
from kyro.importers.identity import Ids, Mark, match
from kyro.importers.intake import Amendment, Intake, assign, source_digest
from kyro.importers.progress import is_done_here
from kyro.importers.steps import outcome


class Kind(NamedTuple):
    name: str
    prefix: str
    wording: Sequence[str]
    optional: Sequence[str] = ()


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
    rows = [(need.id, _requirement(need)) for need in needs]
    names = _bring(intake, REQUIREMENT, spec["requirements"], rows, *owners)
    # A task reaches a requirement only through a scenario, so one that has none gets its own statement as one.
    cited = {name for item in intake.backlog.items for name in item.delivers}
    examples = [
        (need, number, (f"{name}-S{number}", {"requirement": name, **example._asdict()}))
        for need, name in zip(needs, names, strict=True)
        for number, example in enumerate(need.examples or [outcome(need.statement)] * (need.id in cited), 1)
    ]
    scenario_ids = _bring(intake, SCENARIO, spec["scenarios"], [row for _, _, row in examples], closed, done)
    scenarios: dict[str, list[str]] = {need.id: [] for need in needs}
    for (need, number, _), name in zip(examples, scenario_ids, strict=True):
        scenarios[need.id].append(name)
        scenarios.setdefault(f"{need.id}-S{number}", [name])
    served = {scenario for name in cited for scenario in scenarios.get(name, [])} | closed
    served |= {name for task in all_tasks(intake.state) for name in task["scenario_refs"]}
    reached = {scenario["requirement"] for scenario in spec["scenarios"] if scenario["id"] in served}
    if intake.backlog.items and (unlinked := [name for name in names if name not in reached]):
        intake.note(f"the source links no task to {listing(unlinked)}. To see how to link one: kyro analyze --matrix")
    _bring_aims(intake)
    return scenarios


def _requirement(need: Need) -> Json:
    return {"statement": need.statement} | {
        key: getattr(need, key) for key in REQUIREMENT.optional if getattr(need, key)
    }


def _bring(
    intake: Intake, kind: Kind, records: list[Any], rows: list[tuple[str, Json]], closed: set[str], done: set[str]
) -> list[str]:
    """Add or update a record for each row, and return their ids.

    `closed` has the records that a closed sprint was held to, and `done` those that work in this one was.
    """

    def mark(source_id: str, record: Json) -> Mark:
        return Mark(source_id, " ".join(record[key] for key in kind.wording))

    known = [record for record in records if "source" in record]
    incoming = [mark(source_id, intake.answered(row)) for source_id, row in rows]
    pairs = match(incoming, [mark(record["source"].get("id", ""), record) for record in known], True)
    # A record with no id, reworded here since, is still known by what the source said.
    unmatched = {known[n]["source"].get("digest"): n for n in set(range(len(known))) - set(pairs.values())}
    ids, names = Ids(kind.prefix, (record["id"] for record in records), (source_id for source_id, _ in rows)), []
    for position, (source_id, row) in enumerate(rows):
        source = {"id": source_id, "digest": source_digest(row)}
        place = pairs[position] if position in pairs else unmatched.pop(source["digest"], None)
        if place is None:
            record = {"id": ids.new(source_id), **intake.answered(row), "source": source}
            records.append(record)
            intake.added.append(record["id"])
        elif (record := known[place])["source"].get("digest") != source["digest"]:
            fields = dict.fromkeys(kind.optional) | intake.answered(row) | {"source": source}
            is_reworded = any(record[key] != fields[key] for key in kind.wording)
            if record["id"] in closed:
                intake.note(f"{record['id']} changed in the source, but a closed sprint was held to it; left as it is")
            elif record["id"] in done and is_reworded:
                intake.amendments.append(Amendment(kind.name, record["id"], fields))
            else:
                intake.changes += assign(f"{kind.name}:{record['id']}", record, fields)
                intake.updated.append(record["id"])
        names.append(record["id"])
    gone = [known[place]["id"] for place in sorted(unmatched.values())]
    intake.amendments += [Amendment(kind.name, name) for name in gone if name not in closed]
    if kept := [name for name in gone if name in closed]:
        intake.note(f"no longer in the source, and kept, since a closed sprint was held to them: {listing(kept)}")
    return names


def _bring_aims(intake: Intake) -> None:
    state, backlog = intake.state, intake.backlog
    aims = [backlog.title, backlog.objective, backlog.success_criteria, backlog.non_goals]
    if state["source"].get("digest") != source_digest(aims):
        title, objective, criteria, non_goals = intake.answered(aims)
        stated = {"title": title, "objective": objective, "successCriteria": unique(criteria)}
        changes = assign("scope", state, {key: value for key, value in stated.items() if value})
        changes += assign("scope", state["spec"], {"nonGoals": unique(non_goals)} if non_goals else {})
        if "digest" in state["source"]:
            intake.updated.append("scope")
            intake.changes += changes
        state["source"]["digest"] = source_digest(aims)
    asked = {*map(comparable, open_questions(state)), *intake.answers}
    state["spec"]["openQuestions"] += [text for text in unique(backlog.questions) if comparable(text) not in asked]
