"""How two versions of a record, a list of records or a sprint's tasks differ."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from kyro.domain.evidence.grades import cautions, changed_tests, other_cautions, wants_proof
from kyro.domain.model import Json, Task
from kyro.domain.plan.amending import change_of
from kyro.domain.sprint.tasks import grade, grade_and_grounds, graded_evidence, has_passed, proof, standing, verdicts
from kyro.domain.sprint.verdicts import meaning

Record = Mapping[str, Any]


def paired(before: Iterable[Record], after: Iterable[Record], key: str = "id") -> Iterator[tuple[Any, Any, Any]]:
    """Yield each id with its earlier and its later record, or None. Records that share an id pair up in order."""
    old, new = _keyed(before, key), _keyed(after, key)
    return ((name[0], old.get(name), new.get(name)) for name in old | new)


def _keyed(records: Iterable[Record], key: str) -> dict[tuple[Any, int], Record]:
    seen: Counter[Any] = Counter()
    keyed = {}
    for record in records:
        seen[record[key]] += 1
        keyed[record[key], seen[record[key]]] = record
    return keyed


def field_changes(target: str, before: Record, after: Record) -> Iterator[Json]:
    for field in {**before, **after}:
        if before.get(field) != after.get(field):
            yield change_of(target, field, before.get(field), after.get(field))


def definition_changes(kind: str, before: Iterable[Record], after: Iterable[Record]) -> Iterator[Json]:
    for name, old, new in paired(before, after):
        if old and new:
            yield from field_changes(f"{kind}:{name}", old, new)
        else:
            yield change_of(f"{kind}:{name}", "added" if new else "removed", old, new)


def record_changes(kind: str, title: str, before: Iterable[Record], after: Iterable[Record]) -> Iterator[Json]:
    """Yield a row for each debt item, decision or rule that changed. `title` is the field that names it."""
    for name, old, new in paired(before, after):
        if old == new:
            continue
        if old and new:
            change = _status(new) if _status(old) != _status(new) else "edited"
        else:
            change = "added" if new else "removed"
        record = new or old
        yield {"kind": kind, "id": name, "title": record.get(title, ""), "change": change, "status": _status(record)}


def _status(record: Record) -> str:
    return "retired" if record.get("retired") else str(record.get("status", "active"))


def definition(task: Task) -> Json:
    return {"id": task["id"], "title": task["title"], **meaning(task), "scenario_refs": task["scenario_refs"]}


def finished(before: Task | None, task: Task) -> Json | None:
    """Describe the task's pass if it is new since `before`, else return None."""
    evidence, verdict = task["evidence"], task["verdict"]
    if not (has_passed(task) and evidence and verdict) or (before and before["verdict"] == verdict):
        return None
    return {
        "proof": proof(task),
        **grade_and_grounds(task),
        "runs": evidence.get("runs", []),
        "by": evidence["by"],
        "reviewedBy": None if verdict.get("automatic") else verdict["by"],
        "separateAgent": verdict.get("agents", {}).get("separate"),
        "waivers": verdict.get("waived_criteria", []),
    }


def to_weigh(before: Task | None, task: Task) -> Iterator[tuple[str, Json]]:
    """Yield by topic what a person must weigh in a done task, if its evidence or verdict changed."""
    evidence, verdict = cast(Json, graded_evidence(task)), cast(Json, task["verdict"] or {})
    if not evidence or (before and (before["evidence"], before["verdict"]) == (evidence, task["verdict"])):
        return
    if grade(task) == "claimed" or (grade(task) == "checked" and wants_proof(task)) or evidence.get("unproven"):
        yield "unproven", {"grade": grade(task), "why": evidence.get("why"), "reason": evidence.get("unproven")}
    from_gates = evidence.get("gateWarnings", [])
    weakened = [line for line in from_gates if line.startswith("test_integrity")]
    topics = {
        "cautions": cautions(evidence),
        "changedTests": changed_tests(evidence) + weakened,
        "otherCautions": other_cautions(evidence) + [line for line in from_gates if line not in weakened],
    }
    yield from ((topic, {"cautions": lines}) for topic, lines in topics.items() if lines)
    if has_passed(task):
        yield from (("waivers", {**waiver, "by": verdict["by"]}) for waiver in verdict.get("waived_criteria", []))


def lost_a_pass(before: Task | None, task: Task) -> bool:
    """Return whether a pass of the task was voided between the two versions, even one that was also given then."""
    if before and has_passed(before) and before["verdict"] != task["verdict"]:
        return True
    known = verdicts(before) if before else []
    return any(past["result"] == "pass" and past not in known for past in task.get("pastVerdicts", []))


def moved(before: Task | None, task: Task, *, planned_now: bool) -> Json | None:
    """Describe the new status of a task that has not passed. Return None if it is unchanged, or just planned."""
    was, was_disposed = ("pending" if planned_now else None), None
    if before:
        was, was_disposed = standing(before), before.get("disposition")
    disposition = task.get("disposition")
    if has_passed(task) or (was == standing(task) and disposition == was_disposed):
        return None
    return {"standing": standing(task), "proof": proof(task), **grade_and_grounds(task), "disposition": disposition}
