"""What the checkpoints and the session-start hook say."""

from shlex import quote

from kyro.domain.model import Json
from kyro.domain.text import counted, listing, shorten
from kyro.views import records
from kyro.views.brief import memory_lines, principle_lines
from kyro.views.learnings import proposals


def startup_text(data: Json) -> str:
    brief, lines = data["brief"], []
    if brief["scope"] and brief["nextAction"] != "done":
        lines += _where_it_stands(brief, data["changedFiles"])
        lines += records.section("In progress", list(map(records.started_line, brief["execution"]["inProgress"][:10])))
    lines += _rules(brief)
    if data["staleFiles"]:
        lines.append(f"Kyro's installed files are stale ({counted(len(data['staleFiles']), 'file')}). Run `kyro sync`.")
    return "\n".join(lines)


def _where_it_stands(brief: Json, changed: list[str]) -> list[str]:
    task = f"{brief['taskId']} ({shorten(brief['taskTitle'], 120)})" if brief["taskId"] else ""
    if brief["taskId"] == brief["nextTaskId"]:
        step = f"{brief['nextAction']} {task}".rstrip()
        lines = [f"Kyro: the scope {brief['scope']} is at {step}. `kyro next` has the brief."]
    else:
        command = f"kyro next --task {quote(brief['taskId'])}"
        lines = [f"Kyro: your task in the scope {brief['scope']} is {task}. `{command}` has the brief."]
    return lines + ([f"Changed for it so far, with no evidence yet: {listing(changed, 30)}"] if changed else [])


def _rules(data: Json) -> list[str]:
    return principle_lines(data) + memory_lines(data)


def rules_text(data: Json) -> str:
    return "\n".join(_rules(data)) or "No rules."


def phase_text(data: Json) -> str:
    return f"Route: {data['nextAction']}\n{records.handoff(data)}"


def checked_text(data: Json) -> str:
    lines = [f"{counted(len(data['runs']), 'check')} passed"] if data["runs"] else []
    return "\n".join(lines + [f"warning: {warning}" for warning in data["warnings"]])


def corrections_text(data: Json) -> str:
    lines = [f"{correction['taskId']}: {shorten(correction['detail'], 300)}" for correction in data["corrections"]]
    advice = 'For each that could happen again: kyro learn add "what to do next time"'
    lines.append(advice if lines else "No review sent work back in this sprint.")
    return "\n".join(lines + [line for heading, rows in proposals(data) for line in records.section(heading, rows)])
