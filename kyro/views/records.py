"""One line for each kind of record, and the plain lists made of them."""

import json
from collections.abc import Sequence

from kyro.domain.model import Json
from kyro.domain.records.events import sprint_key
from kyro.domain.sprint.steps import ADD_A_CHECK
from kyro.domain.text import counted, listing, shorten

UNBUILT = "Must be built, and has no passed work"


def section(heading: str, lines: list[str]) -> list[str]:
    return [f"{heading}:", *(f"  {line}" for line in lines)] if lines else []


def columns(rows: list[list[str]]) -> list[str]:
    """Line up the cells of the rows, and leave out a column that is empty."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    padded = ((cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width) for row in rows)
    return ["  ".join(cells).rstrip() for cells in padded]


def scenario_line(scenario: Json) -> str:
    return f"{scenario['id']} given {scenario['given']}, when {scenario['when']}, then {scenario['then']}"


def started_line(task: Json) -> str:
    return f"{task['id']} {shorten(task['title'], 120)}" + (f" ({shorten(task['owner'], 60)})" if task["owner"] else "")


def debt_line(item: Json) -> str:
    due = f", sprint {item['targetSprint']}" if item["targetSprint"] else ""
    return f"{item['id']} ({item['priority']}, {item['status']}{due}) {item['title']}"


def risk_line(risk: Json) -> str:
    answer = f"Settled: {risk['settled']['note']}" if "settled" in risk else f"Response: {risk['response']}"
    return f"{risk['id']} ({risk['status']}) {risk['title'].rstrip('.')}. {answer}"


def requirement_line(requirement: Json) -> str:
    dropped = f" (dropped: {requirement['dropped']['reason']})" if "dropped" in requirement else ""
    return f"{requirement['id']} {requirement['statement']}{dropped}"


def unbuilt_lines(left: list[Json]) -> list[str]:
    """Name each requirement, and show the ways on for the first."""
    ways = zip(("To plan it", "To drop it"), left[0]["waysOn"] if left else [], strict=False)
    lines = [f"{need['id']} {shorten(need['statement'], 300)}" for need in left]
    return [*lines[:1], *(f"  {label}: {command}" for label, command in ways), *lines[1:]]


def confirmation_line(entry: Json) -> str:
    return f"{entry['line']} (confirmed by {entry['confirmedBy'] or 'no one'})"


def check_line(check: Json) -> str:
    where = f"; for {listing(check['paths'])}" if check.get("paths") else ""
    where += f"; tolerates {counted(len(check['tolerated']), 'test')}" if check.get("tolerated") else ""
    return f"{check['id']} (on {', '.join(check['on'])}{where}): {check['run']}"


def blocker_line(blocker: str | Json) -> str:
    if isinstance(blocker, str):
        return blocker
    return str(blocker.get("reason", "")) + (f" -> {blocker['remedyCommand']}" if blocker.get("remedyCommand") else "")


def evolution_line(entry: Json) -> str:
    losses = [f"{check['taskId']} lost the check `{check['command']}`" for check in entry.get("removedChecks", [])]
    losses += [f"passes fell: {listing(entry['voided'])}"] if entry.get("voided") else []
    return f"{entry['at'][:10]} {entry['by']}: {entry['reason']} ({'; '.join([listing(entry['changed']), *losses])})"


def kind_and_risk(kind: str | None, risk: str, concerns: Sequence[str] = ()) -> str:
    because = f" for {' and '.join(concerns)}" if concerns and risk == "high" else ""
    return f"{kind}, {risk} risk{because}" if kind else f"{risk} risk{because}"


def progress(summary: Json) -> str:
    parts = [f"{summary['verified']} of {summary['total']} passed"]
    counts = summary["grades"] | {key: summary[key] for key in ("blocked", "disposed")}
    counts["in review"] = summary["done"] - summary["verified"]
    return ", ".join(parts + [f"{count} {name}" for name, count in counts.items() if count])


def envelope_lines(envelope: Json) -> list[str]:
    labels = {"assumptions": "Assumed", "pendingDecisions": "Undecided", "discarded": "Discarded"}
    lines = [f"{label}: {entry}" for key, label in labels.items() for entry in envelope.get(key, [])]
    return lines + ([f"Output folder: {envelope['outputDir']}"] if envelope.get("outputDir") else [])


def handoff(data: Json) -> str:
    stored = data["handoff"]
    lines = [f"Note: {stored['note']}"] if stored["note"] else []
    lines += [f"Blocker: {blocker_line(blocker)}" for blocker in stored["blockers"]] + envelope_lines(stored)
    return "\n".join(lines) or "The handoff is empty."


def debt_text(data: Json) -> str:
    return "\n".join(map(debt_line, data["debt"])) or "No debt."


def risks_text(data: Json) -> str:
    def line(risk: Json) -> str:
        names = [*risk["requirements"], *(sprint_key(name, risk["sprint"]) for name in risk["tasks"])]
        return risk_line(risk) + (f" ({listing(names)})" if names else "")

    return "\n".join(map(line, data["risks"])) or "No risks."


def scenarios_text(data: Json) -> str:
    lines = (
        f"{scenario_line(one)} ({one['requirement']}; tasks: {listing(one['tasks'])})" for one in data["scenarios"]
    )
    return "\n".join(lines) or "No scenarios."


def checks_text(data: Json) -> str:
    return "\n".join(map(check_line, data["checks"])) or f"No checks. Add one: {ADD_A_CHECK}"


def rules_text(data: Json) -> str:
    def line(rule: Json) -> str:
        marks = [*rule["tags"], *(mark for mark in ("global", "retired") if rule.get(mark))]
        return f"{rule['id']} ({', '.join(marks)}) {rule['rule']}"

    return "\n".join(map(line, data["rules"])) or "No rules."


def decisions_text(data: Json) -> str:
    lines = (f"{a['id']} ({a['status']}, {a['date']}) {a['title']}: {a['decision']}" for a in data["adrs"])
    return "\n".join(lines) or "No decisions."


def decision_text(data: Json) -> str:
    adr = data["adr"]
    linked = adr.get("links", {}) | {"superseded by": data["supersededBy"]}
    links = [f"{kind}: {listing(names, 50)}" for kind, names in linked.items() if names]
    heading = f"{adr['id']} ({adr['status']}, {adr['date']}) {adr['title']}"
    return "\n".join([heading, *decision_details(adr), *section("Links", links)])


def decision_details(adr: Json) -> list[str]:
    chosen = {"proposed": "Proposed, not decided", "rejected": "Rejected proposal"}.get(adr["status"], "Decision")
    lines = [f"Context: {adr['context']}", f"{chosen}: {adr['decision']}"]
    lines += section("Consequences", adr["consequences"]) + section("Alternatives", adr["alternatives"])
    if decided := adr.get("decided"):
        because = f": {decided['reason']}" if decided.get("reason") else "."
        lines.append(f"Decided by {decided['by']} on {decided['at'][:10]}{because}")
    return lines


def findings(data: Json) -> str:
    lines = [f"{f['id']} {f['severity']} {f['category']}: {f['detail']}\n  -> {f['remedy']}" for f in data["findings"]]
    return "\n".join(lines + ([f"and {data['omitted']} more"] if data["omitted"] else [])) or "No findings."


def diagnoses(data: Json) -> str:
    return "\n".join(
        f"[{found['status']}] {found['name']}: {found['detail']}"
        + (f"\n  -> {found['remedy']}" if found["remedy"] else "")
        for found in data["checks"]
    )


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
