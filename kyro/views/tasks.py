"""A list of tasks, and one task in full, as text."""

from itertools import groupby

from kyro.domain.evidence.grades import NAMES_KEPT
from kyro.domain.model import Json
from kyro.domain.text import listing, shorten
from kyro.views.grades import failed_before
from kyro.views.records import columns, kind_and_risk, section


def task_list_text(data: Json) -> str:
    rows = iter(columns([_cells(task) for task in data["tasks"]]))
    lines = []
    for heading, tasks in groupby(data["tasks"], _sprint):
        lines += section(heading, [next(rows) for _ in tasks])
    return "\n".join((lines or ["No tasks."]) + [f"Warning: {warning}" for warning in data["warnings"]])


def _sprint(task: Json) -> str:
    return f"{task['scope']}, sprint {task['sprint']}{' (closed)' if task['closed'] else ''}"


def _cells(task: Json) -> list[str]:
    is_waiting = task["waitsFor"] and task["standing"] == "pending"
    title = shorten(task["title"], 120) + (f" (waits for {listing(task['waitsFor'], 3)})" if is_waiting else "")
    name = task["key"] if task["closed"] else task["id"]
    return [name, task["standing"], task["grade"] or "", shorten(task["owner"] or "", 24), title]


def task_text(data: Json) -> str:
    task = data["task"]
    facts = [task["standing"], task["grade"], kind_and_risk(task["kind"], task["risk"], task.get("concerns", []))]
    about = {
        "Owner": task["owner"],
        "Depends on": ", ".join(f"{n} (not passed)" if n in task["waitsFor"] else n for n in task["depends_on"]),
        "Needed by": ", ".join(task["neededBy"]),
        "Scenarios": ", ".join(task["scenario_refs"]),
        "Files planned": ", ".join(task["files_to_touch"]),
        "Reopened": task["reopenedBecause"],
        "Taken out": task["dropped"] and _taken_out(task["disposition"]),
    }
    lines = [
        f"{task['id']} {task['title']} ({', '.join(filter(None, facts))})",
        f"In {_sprint(task)}, {task['phase']}",
        *(f"{label}: {text}" for label, text in about.items() if text),
        *section("Weigh first", task["cautions"]),
        *section("Description", task["description"].splitlines()),
        *section("Context", task["context"].splitlines()),
        *section("Criteria", _criteria(task)),
        *section("Checks", task.get("checks", [])),
        *(_evidence(task) if task["evidence"] else []),
        *section("Reviews", [line for verdict in task["verdicts"] for line in _review(verdict, task["verdict"])]),
        *section("Unblocked", [f"{_when(one['at'])} {one['by']}: {one['reason']}" for one in task.get("unblocks", [])]),
    ]
    return "\n".join(lines)


def _taken_out(disposition: Json) -> str:
    target = disposition.get("target")
    return str(disposition.get("reason", "")) + (f" (goes to {target['kind']} {target['id']})" if target else "")


def _when(moment: str) -> str:
    return moment[:16].replace("T", " ")


def _criteria(task: Json) -> list[str]:
    verdict = task["verdict"] or {}
    marks = dict.fromkeys(verdict.get("checked_criteria", []), " (met)")
    marks |= {waiver["criterion"]: " (waived)" for waiver in verdict.get("waived_criteria", [])}
    ties = task["evidence"].get("proves", []) if task["grade"] else []
    lines = []
    for number, criterion in enumerate(task["acceptance_criteria"], 1):
        lines.append(f"{number}. {criterion}{marks.get(criterion, '')}")
        lines += [f"   shown by {tie['test']}" for tie in ties if tie["criterion"] == number]
    return lines


def _evidence(task: Json) -> list[str]:
    evidence = task["evidence"]
    told = evidence["validation"]
    lines = [*evidence["summary"].splitlines(), *evidence.get("notes", "").splitlines()]
    lines += [f"maker says: {line}" for line in ([told] if isinstance(told, str) else told) if line]
    lines += [f"ran `{r['command']}`: exit {r['exitCode']}, {r['durationMs']} ms" for r in evidence.get("runs", [])]
    lines += [f"not proven: {task['why']}"] if task["why"] else []
    heading = "Evidence" if task["status"] in ("done", "blocked") else "Earlier evidence"
    return [
        *section(f"{heading} ({evidence['by']}, {_when(evidence['recordedAt'])})", lines),
        *section("Tests that fail without the change", failed_before(task, NAMES_KEPT)),
        *section("Files changed", evidence["files_changed"]),
        *section("Warnings", evidence.get("gateWarnings", [])),
    ]


def _review(verdict: Json, current: Json | None) -> list[str]:
    void = " (no longer counts)" if verdict["result"] == "pass" and verdict != current else ""
    return [
        f"{_when(verdict['reviewedAt'])} {verdict['by']}: {verdict['result']}{void}",
        *(f"  waived: {one['criterion']} Reason: {one['reason']}" for one in verdict.get("waived_criteria", [])),
        *(f"  {finding['severity']}: {finding['detail']}" for finding in verdict["findings"]),
    ]
