"""The text printed by verbs that change something."""

from kyro.domain.model import Json
from kyro.domain.text import listing
from kyro.views import records
from kyro.views.brief import brief_text

IMPACT = {"edited": "its meaning changed", "scenario": "it delivers", "dependency": "it depends on"}
HOST_NAMES = {"claude": "Claude Code", "copilot": "Copilot", "standard": "Codex, OpenCode or Cursor"}


def change(data: Json, details: list[str] | None = None) -> str:
    lines = [data["message"], *(details or []), *(f"warning: {warning}" for warning in data["warnings"])]
    if "next" in data:
        lines += ["", brief_text(_without_repeats(data["next"], "\n".join(data["warnings"])))]
    return "\n".join(lines)


def _without_repeats(brief: Json, said: str) -> Json:
    """Leave out of a brief what the warnings just above it have said."""
    fresh = {key: [line for line in brief.get(key, []) if line not in said] for key in ("warnings", "taskCautions")}
    evidence = brief.get("taskEvidence")
    if evidence and evidence.get("why", "") in said:
        return brief | fresh | {"taskEvidence": evidence | {"why": None}}
    return brief | fresh


def edit_text(data: Json) -> str:
    """A person who edits a task has no use for the agent's next brief."""
    return plan_text({key: value for key, value in data.items() if key != "next"})


def close_text(data: Json) -> str:
    done = records.section("Definition of done", list(map(records.confirmation_line, data["definitionOfDone"])))
    # The brief that follows lists the risks that are carried.
    settled = [records.risk_line(risk) for risk in data["risks"] if "settled" in risk or "next" not in data]
    return change(data, done + records.section("Risks", settled))


def handoff_text(data: Json) -> str:
    return change(data) if "message" in data else records.handoff(data)


def plan_text(data: Json) -> str:
    if "example" in data:
        return records.as_json(data["example"])
    impact = [
        f"{row['taskId']}: {IMPACT[row['cause']]} {listing(row['via']) if row['via'] else ''}".rstrip()
        for row in data.get("taskImpact", [])
    ]
    tasks = [
        f"{task['id']} ({records.kind_and_risk(task['kind'], task['risk'], task['concerns'])}) {task['title']}; "
        f"checks: {listing(f'`{run}`' for run in task['checks'])}"
        for task in data.get("tasks", [])
    ]
    details = [
        *records.section("Tasks", tasks),
        *records.section("Open questions", data.get("openQuestions", [])),
        *(line for edit in data.get("changes", []) for line in _before_and_after(edit)),
        *records.section("Tasks affected; any evidence of theirs must be recorded again", impact),
        *records.section("The last sprint recommended", data.get("recommendations", [])),
        *records.section("Debt now due", list(map(records.debt_line, data.get("dueDebt", [])))),
    ]
    return change(data, details)


def _before_and_after(edit: Json) -> list[str]:
    def lines(value: object) -> list[object]:
        return [] if value is None else value if isinstance(value, list) else [value]

    before, after = lines(edit["before"]), lines(edit["after"])
    shown = [f"- {line}" for line in before if line not in after]
    shown += [f"{' ' if line in before else '+'} {line}" for line in after]
    return records.section(f"{edit['target']} {edit['field']}", shown)


def installed(data: Json) -> str:
    return change(data, _files(data))


def _files(data: Json) -> list[str]:
    """List the files written and removed, grouped by folder, since an installation has some forty."""
    lines = []
    for verb, names in (("Writes", data["written"]), ("Removes", data["removed"])):
        folders: dict[str, list[str]] = {}
        for name in names:
            folders.setdefault("/".join(name.split("/")[:2]), []).append(name)
        places = [f"{folder}/ ({len(names)} files)" if names[1:] else names[0] for folder, names in folders.items()]
        lines += records.section(verb, places)
    return lines


def setup_text(data: Json) -> str:
    checks = records.section("Checks", list(map(records.check_line, data["checks"])))
    proposals = [check["command"] for check in data["proposedChecks"]]
    checks += records.section("Proposed checks; accept them all with `kyro init --yes`, or one by one", proposals)
    starts = [
        f"In {HOST_NAMES[host]}: {'/kyro:forge' if host == 'claude' else 'the skill kyro-forge'}"
        for host in data["hosts"]
    ]
    no_host = "No agent was detected. Name yours: kyro init --agent claude (or copilot, or standard)"
    if data["checks"] and not data["tried"]:
        checks.append("To see whether they pass: kyro check try")
    folder = f"Project folder: {data['root']}"
    return change(data, [folder, *_files(data), *(checks or [records.checks_text(data)]), *(starts or [no_host])])
