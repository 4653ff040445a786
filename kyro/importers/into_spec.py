"""Bringing a backlog's requirements, scenarios and questions into a scope."""

from collections.abc import Sequence
from typing import Any

from kyro.domain.model import Json
from kyro.domain.plan.questions import open_questions
from kyro.domain.text import comparable, listing, repeated, unique
from kyro.importers.backlog import Need
from kyro.importers.identity import Ids, Mark, match
from kyro.importers.intake import Intake, source_digest

OPTIONAL = ("priority", "category", "rationale")


def bring_spec(intake: Intake) -> dict[str, list[str]]:
    """Returns the ids of the scenarios of each requirement, by its id in the source."""
    spec, needs = intake.state["spec"], intake.backlog.needs
    for name in repeated(need.id for need in needs if need.id):
        intake.note(f"more than one requirement has the id {name}; each is kept, under an id of its own")
    delivered = {name for task in intake.closed for name in task["scenario_refs"]}
    settled = {scenario["requirement"] for scenario in spec["scenarios"] if scenario["id"] in delivered}
    rows = [(need.id, _requirement(need)) for need in needs]
    names = _bring(intake, spec["requirements"], rows, "R", ("statement",), settled)
    examples = [
        (need, f"{name}-S{number}", {"requirement": name, **example._asdict()})
        for need, name in zip(needs, names, strict=True)
        for number, example in enumerate(need.examples, 1)
    ]
    rows = [(source_id, row) for _, source_id, row in examples]
    scenario_ids = _bring(intake, spec["scenarios"], rows, "S", ("requirement", "given", "when", "then"), delivered)
    scenarios: dict[str, list[str]] = {need.id: [] for need in needs}
    for (need, _, _), name in zip(examples, scenario_ids, strict=True):
        scenarios[need.id].append(name)
    _bring_aims(intake)
    return scenarios


def _requirement(need: Need) -> Json:
    return {"statement": need.statement} | {key: getattr(need, key) for key in OPTIONAL if getattr(need, key)}


def _bring(
    intake: Intake,
    records: list[Any],
    rows: list[tuple[str, Json]],
    prefix: str,
    wording: Sequence[str],
    frozen: set[str],
) -> list[str]:
    """Add or update a record for each row, and return their ids."""

    def mark(source_id: str, record: Json) -> Mark:
        return Mark(source_id, " ".join(record[key] for key in wording))

    known = [record for record in records if "source" in record]
    incoming = [mark(source_id, intake.answered(row)) for source_id, row in rows]
    pairs = match(incoming, [mark(record["source"].get("id", ""), record) for record in known], True)
    # A record with no id, reworded here since, is still known by what the source said.
    unmatched = {known[n]["source"].get("digest"): n for n in set(range(len(known))) - set(pairs.values())}
    ids, names = Ids(prefix, (record["id"] for record in records), (source_id for source_id, _ in rows)), []
    for position, (source_id, row) in enumerate(rows):
        source = {"id": source_id, "digest": source_digest(row)}
        place = pairs[position] if position in pairs else unmatched.pop(source["digest"], None)
        if place is None:
            record = {"id": ids.new(source_id), **intake.answered(row), "source": source}
            records.append(record)
            intake.added.append(record["id"])
        elif (record := known[place])["source"].get("digest") != source["digest"]:
            if record["id"] in frozen:
                intake.note(f"{record['id']} changed in the source, but a closed sprint was held to it; left as it is")
            else:
                record.update(intake.answered(row), source=source)
                intake.updated.append(record["id"])
        names.append(record["id"])
    if gone := [known[place]["id"] for place in sorted(unmatched.values())]:
        intake.note(f"no longer in the source, and kept: {listing(gone)}")
    return names


def _bring_aims(intake: Intake) -> None:
    state, backlog = intake.state, intake.backlog
    aims = [backlog.title, backlog.objective, backlog.success_criteria, backlog.non_goals]
    if state["source"].get("digest") != source_digest(aims):
        if "digest" in state["source"]:
            intake.updated.append("scope")
        state["source"]["digest"] = source_digest(aims)
        title, objective, criteria, non_goals = intake.answered(aims)
        state["title"], state["objective"] = title, objective or state["objective"]
        state["successCriteria"] = unique(criteria) or state["successCriteria"]
        state["spec"]["nonGoals"] = unique(non_goals) or state["spec"]["nonGoals"]
    asked = {*map(comparable, open_questions(state)), *intake.answers}
    state["spec"]["openQuestions"] += [text for text in unique(backlog.questions) if comparable(text) not in asked]
