"""Status as plain text."""

from collections.abc import Callable

from kyro.domain.model import Json
from kyro.domain.text import capped, shorten
from kyro.views.records import (
    UNBUILT,
    blocker_line,
    debt_line,
    envelope_lines,
    evolution_line,
    progress,
    risk_line,
    section,
    started_line,
    unbuilt_lines,
)

Bar = Callable[[Json], str]


def status_text(data: Json, bar: Bar = lambda summary: "") -> str:
    """`bar` draws a task summary's progress, for a terminal."""
    if "line" in data:
        return str(data["line"])
    lines = [scopes_text(data, bar), ""] if "scopes" in data else []
    if data["scope"] is None:
        lines.append("No scope is active." if "scopes" in data else "There is no scope yet.")
    elif data["mode"] == "debt":
        groups = [section(group["key"], list(map(debt_line, group["items"]))) for group in data["byStatus"]]
        return "\n".join([_title(data), *([line for group in groups for line in group] or ["No debt."])])
    else:
        lines += _brief(data, bar) + (_full(data) if data["mode"] == "full" else [])
    if run := data.get("run"):
        from kyro.views.live_run import live_lines

        return "\n".join(lines + live_lines(run, run["asOf"]))
    return "\n".join(lines + _next(data))


def status_line(data: Json) -> str:
    if data["scope"] is None:
        return ""
    summary, task = data["taskSummary"], data["nextTask"]
    parts = [
        f"Kyro: {data['scope']}",
        f"{summary['verified']}/{summary['total'] - summary['disposed']} passed" if summary["total"] else "",
        f"{summary['blocked']} blocked" if summary["blocked"] else "",
        f"{data['nextAction']} {task['id']} {shorten(task['title'], 40)}" if task else data["nextAction"],
    ]
    return " | ".join(filter(None, parts))


def scopes_text(data: Json, bar: Bar = lambda summary: "") -> str:
    width = max((len(scope["id"]) for scope in data["scopes"]), default=0)
    lines = []
    for scope in data["scopes"]:
        summary = scope["taskSummary"]
        where = f"{bar(summary)}{summary['verified']}/{summary['total']} " if summary["total"] else ""
        step = f"{scope['nextAction']}: " if scope["nextAction"] not in (None, "done") else ""
        mark = "*" if scope["active"] else " "
        lines.append(f"{mark} {scope['id']:{width}}  {scope['status']:9}  {where}{step}{shorten(scope['title'], 120)}")
    return "\n".join(lines) or "There is no scope yet."


def _title(data: Json) -> str:
    return f"{data['scope']} ({data['status']}): {data['title']}"


def _brief(data: Json, bar: Bar) -> list[str]:
    lines = [_title(data)]
    if sprint := data["activeSprint"]:
        lines += [
            f"Sprint {sprint['n']}: {sprint['title']}",
            f"  {bar(data['taskSummary'])}{progress(data['taskSummary'])}",
        ]
    lines += section("In progress", capped(list(map(started_line, data["inProgress"])), 12, "kyro task list"))
    lines += section("Blockers", list(map(blocker_line, data["blockers"])))
    lines += section(UNBUILT, capped(unbuilt_lines(data["unbuiltRequirements"]), 12, "kyro analyze --matrix"))
    lines += [f"Warning: {warning}" for warning in data["warnings"]]
    return lines + ([f"Open debt: {data['openDebtCount']}"] if data["openDebtCount"] else [])


def _full(data: Json) -> list[str]:
    width = max((len(task["id"]) for task in data["tasks"]), default=0)
    phases: dict[str, list[str]] = {}
    for task in data["tasks"]:
        heading = "Emergent" if task["phaseId"] == "emergent" else f"{task['phaseId']} {task['phaseTitle']}"
        line = f"{task['id']:{width}}  {task['standing']:11} {task['grade'] or '':7}  {shorten(task['title'], 120)}"
        phases.setdefault(heading, []).append(line)
    outcomes = {entry["n"]: f"{entry['outcome']} {entry['closedAt'][:10]}" for entry in data["ledger"]}
    roadmap = [f"{s['n']}. {s['title']} ({outcomes.get(s['n'], s['state'])})" for s in data["roadmap"]]
    note = [data["handoff"]["note"]] if data["handoff"]["note"] else []
    return [
        f"Objective: {data['objective']}",
        *(line for heading, tasks in phases.items() for line in section(heading, tasks)),
        *section("Roadmap", roadmap),
        *section("Changes to the plan", list(map(evolution_line, data["specEvolution"]))),
        *section("QA", [f"{audit['recordedAt'][:10]} {audit['by']}: {audit['verdict']}" for audit in data["qa"]]),
        *section("Debt", list(map(debt_line, data["debt"]))),
        *section("Risks", list(map(risk_line, data["risks"]))),
        *section("Recent decisions", [f"{adr['id']} ({adr['status']}) {adr['title']}" for adr in data["recentAdrs"]]),
        *section("Handoff", note + envelope_lines(data["handoff"])),
    ]


def _next(data: Json) -> list[str]:
    task = data["nextTask"]
    step = f"{data['nextAction'] or 'choose a scope'}" + (f" {task['id']}: {task['title']}" if task else "")
    return [f"Next: {step}", *([f"  {data['nextCommand']}"] if data["nextCommand"] else [])]
