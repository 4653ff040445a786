"""A brief as text. The task's definition is whole; everything else shares what is left of the budget."""

from shlex import quote

from kyro.domain.evidence.grades import MUST_BE_PROVEN
from kyro.domain.model import Json
from kyro.domain.sprint.tasks import MAX_FAILED_REVIEWS
from kyro.domain.text import capped, counted, listing, numbered, shorten
from kyro.views.learnings import learning_line, proposals
from kyro.views.records import (
    UNBUILT,
    blocker_line,
    check_line,
    debt_line,
    envelope_lines,
    kind_and_risk,
    progress,
    requirement_line,
    risk_line,
    scenario_line,
    section,
    started_line,
    unbuilt_lines,
)

MAX_BYTES = 9500
MEMORY_BYTES = {"detailed": 2500, "concise": 800}
PRINCIPLE_BYTES = 4000
CAUTION_BYTES = 3200
LINE_CHARACTERS = 600
SETTLE_RISKS = ' (the close carries any that you do not settle: kyro risk settle ID --note "how")'

Sections = list[tuple[str, list[str]]]


def brief_text(brief: Json) -> str:
    fixed, memory, closing = _definition(brief), _memory(brief), _closing(brief)
    room = MAX_BYTES - _size(fixed + memory + closing)
    return "\n".join(fixed + _fit(_task_sections(brief) + _scope_sections(brief), room) + memory + closing)


def task_text(brief: Json) -> str:
    """For a worker, which has one step to take and records nothing: no route, and no next command."""
    return "\n".join(brief_text(brief).split("\n")[1 : -len(_closing(brief))])


def room_for_memory(brief: Json) -> int:
    """Rules and decisions get their share unless the definition is so long that the situation would not fit."""
    spare = (MAX_BYTES - _size(_definition(brief) + _closing(brief))) // 3
    return max(min(MEMORY_BYTES[brief["verbosity"]], spare), 0)


def _size(lines: list[str]) -> int:
    return sum(len(line.encode(errors="replace")) + 1 for line in lines)


def _fit(sections: Sections, room: int) -> list[str]:
    """Short sections stay whole, and the long ones share the rest equally."""
    pending = {heading: [shorten(line, LINE_CHARACTERS) for line in lines] for heading, lines in sections if lines}
    fitted = {}
    for place, heading in enumerate(sorted(pending, key=lambda heading: _size(pending[heading]))):
        lines, kept = pending[heading], 0
        share = room // (len(pending) - place) - len(heading) - 50
        while kept < len(lines) and (share := share - _size([lines[kept]]) - 2) >= 0:
            kept += 1
        fitted[heading] = section(heading, capped(lines, kept, "--json has them all"))
        room -= _size(fitted[heading])
    return [line for heading in pending for line in fitted[heading]]


def _definition(brief: Json) -> list[str]:
    lines = [
        f"Route: {brief['nextAction']} {brief['nextTaskId'] or ''}".rstrip() + f" (mode {brief['routing']['modes'][0]})"
    ]
    lines += _fit([("Weigh first", brief.get("taskCautions", []))], CAUTION_BYTES)
    lines += [f"Warning: {warning}" for warning in brief["warnings"]]
    if brief["scope"] is None:
        lines.append("There is no scope yet. `kyro plan --example` shows what a plan holds.")
    elif brief["activeSprintSlug"]:
        sprint = f"sprint {brief['activeSprintNumber']} ({brief['activeSprintSlug']})"
        lines.append(f"Scope {brief['scope']}, {sprint}: {progress(brief['taskSummary'])}")
    else:
        lines.append(f"Scope {brief['scope']} ({brief['status']}): {shorten(brief['objective'], LINE_CHARACTERS)}")
    if brief["taskId"]:
        delegation = "on" if brief["delegationEnabled"] else "off"
        weight = kind_and_risk(brief["taskKind"], brief["taskRisk"], brief["taskConcerns"])
        facts = f"{brief['taskStanding']}, {weight}, delegation {delegation}"
        lines += [f"Task {brief['taskId']}: {brief['taskTitle']} ({facts})", brief["taskDescription"]]
        lines += [f"Context: {brief['taskContext']}"] if brief["taskContext"] else []
        lines += [f"Files: {', '.join(brief['taskFiles'])}"] if brief["taskFiles"] else []
        lines += section("Criteria", numbered(brief["taskAcceptanceCriteria"]))
        if not brief["taskGrade"]:
            lines += _checks_to_come(brief)
        elif brief["reviewLenses"] and brief["taskStanding"] == "in_review":
            lines.append(f"Lenses, one checker each: {', '.join(brief['reviewLenses'])}")
    return [line for line in lines if line] + principle_lines(brief)


def _checks_to_come(brief: Json) -> list[str]:
    if not brief["taskChecks"]:
        return ["No checks: this can only be claimed."]
    lines = section("Checks that Kyro will run", brief["taskChecks"])
    if brief["taskKind"] in MUST_BE_PROVEN:
        lines.append("Write the failing test first: Kyro also runs the checks without your change, and one must fail.")
    return lines


def principle_lines(brief: Json) -> list[str]:
    return _fit([("Non-negotiable", [principle["rule"] for principle in brief["principles"]])], PRINCIPLE_BYTES)


def _task_sections(brief: Json) -> Sections:
    if not brief["taskId"]:
        return []
    review = brief["nextTaskReview"]
    rounds = f" ({review['failedRounds']} of {MAX_FAILED_REVIEWS} rounds failed)" if review["failedRounds"] else ""
    return [
        ("Reopened", [brief["taskReopenedBecause"]] if brief["taskReopenedBecause"] else []),
        (
            "Depends on",
            [f"{d['id']} {d['title']} ({d['standing']}) {d['summary'] or ''}" for d in brief["taskDependencies"]],
        ),
        ("Scenarios", list(map(scenario_line, brief["taskScenarios"]))),
        (f"Last review{rounds}", [f"{f['severity']}: {f['detail']}" for f in review["checkerFindings"]]),
        ("Unblocked because", [review["unblockedBecause"]] if review["unblockedBecause"] else []),
        *_evidence_sections(brief),
    ]


def _evidence_sections(brief: Json) -> Sections:
    evidence = brief["taskEvidence"]
    if not evidence:
        return []
    told = evidence["validation"]
    lines = [evidence["summary"], *([evidence["notes"]] if evidence.get("notes") else [])]
    lines += [f"maker says: {line}" for line in ([told] if isinstance(told, str) else told)]
    lines += [f"ran `{r['command']}`: exit {r['exitCode']}, {r['durationMs']} ms" for r in evidence.get("runs", [])]
    deleted = {path for path, content in evidence.get("fingerprint", {}).items() if content is None}
    since = f" (since {quote(brief['startCommit'][:12])})" if brief["startCommit"] else ""
    return [
        (f"Evidence ({brief['taskGrade'] or 'blocked'}, by {shorten(evidence['by'], 60)})", lines),
        *(_test_sections(brief, evidence) if brief["taskGrade"] else []),
        (
            f"Changed files{since}",
            [f"{path} (deleted)" if path in deleted else path for path in evidence["files_changed"]],
        ),
        ("Look into", brief["evidenceGaps"] + evidence.get("gateWarnings", [])),
    ]


def _test_sections(brief: Json, evidence: Json) -> Sections:
    tests = evidence.get("failedBefore", [])
    total = counted(evidence.get("failedBeforeCount", len(tests)), "test")
    ties = list(map(_criterion_line, evidence.get("proves", [])))
    numbers = listing(map(str, brief["criteriaWithoutTest"]), 50)
    untied = [f"Criteria with no test tied by --proves: {numbers}"] * bool(brief["criteriaWithoutTest"])
    return [
        (f"Read against the criteria ({total} failed without the change)", tests),
        ("Why it is not proven", [evidence["why"]] if evidence.get("why") else []),
        ("Criteria and their tests", ties + untied),
        ("It needs a review because", evidence.get("reviewBecause", [])),
    ]


def _criterion_line(tie: Json) -> str:
    before = "fails" if tie["failedBefore"] else "not seen to fail"
    return f"{tie['criterion']}. {tie['test']} ({before} without the change)"


def _scope_sections(brief: Json) -> Sections:
    wide = bool(brief["taskId"]) or brief["nextAction"] in ("plan_sprint", "init")
    previous = brief.get("previousSprint")
    return [
        ("Also in progress", [started_line(t) for t in brief["execution"]["inProgress"] if t["id"] != brief["taskId"]]),
        ("Open questions", numbered(brief["specOpenQuestions"])),
        ("Sprint to plan", _sprint_to_plan(brief)),
        ("Success criteria", brief.get("successCriteria", [])),
        ("Requirements", list(map(requirement_line, brief["specRequirements"])) if wide else []),
        (UNBUILT, _unbuilt(brief)),
        (f"Risks{SETTLE_RISKS if 'definitionOfDone' in brief else ''}", list(map(risk_line, brief.get("risks", [])))),
        ("Not goals", brief["specNonGoals"] if wide else []),
        ("Answered", [] if brief["taskId"] else list(map(answer_line, brief.get("clarifications", [])))),
        (
            "Last sprint",
            [f"{previous['n']} ({previous['outcome']}) {previous.get('summary') or ''}"] if previous else [],
        ),
        ("It recommended", brief.get("recommendations", [])),
        ("Definition of done (add --met N for each line that holds)", numbered(brief.get("definitionOfDone", []))),
        (
            "Debt now due" if brief["nextAction"] == "plan_sprint" else "Debt",
            list(map(debt_line, brief.get("debt", []))),
        ),
        ("Debt with no sprint", list(map(debt_line, brief.get("unscheduledDebt", [])))),
        *proposals(brief),
        ("Project checks", list(map(check_line, brief["projectChecks"])) if wide else []),
        ("Blockers", list(map(blocker_line, brief["blockers"]))),
        ("Other ways out", _other_ways(brief) if brief["nextAction"] == "resolve_blocker" else []),
        (
            "Handoff",
            ([brief["handoffNote"]] if brief["handoffNote"] else []) + envelope_lines(brief.get("envelope", {})),
        ),
    ]


def _unbuilt(brief: Json) -> list[str]:
    left = brief.get("unbuiltRequirements", [])
    if left and brief["nextAction"] == "plan_sprint":
        # The planner has their statements under Requirements.
        return [listing((need["id"] for need in left), 100)]
    return unbuilt_lines(left) if brief["routing"]["modes"][0] in ("close", "finish") else []


def _sprint_to_plan(brief: Json) -> list[str]:
    if upcoming := brief.get("nextSprint"):
        return [f"{upcoming['n']} ({upcoming['slug']}) {upcoming['title']}"]
    return [f"{brief['nextSprintNumber']}, not yet named"] if "nextSprintNumber" in brief else []


def _other_ways(brief: Json) -> list[str]:
    return [way for blocker in brief["blockers"] if isinstance(blocker, dict) for way in blocker.get("waysOut", [])[1:]]


def _memory(brief: Json) -> list[str]:
    if not brief["taskId"] and brief["nextAction"] not in ("init", "plan_sprint", "clarify"):
        return _learned(brief)
    return memory_lines(brief)


def rule_line(rule: Json) -> str:
    return f"{rule['id']} {rule['rule']}"


def decision_line(adr: Json) -> str:
    label = " (only proposed, not decided)" if adr["status"] == "proposed" else ""
    return f"{adr['id']}{label} {adr['title']}: {shorten(adr['decision'], 300)}"


def answer_line(entry: Json) -> str:
    return f"{shorten(entry['q'], 200)} {shorten(entry['a'], LINE_CHARACTERS)}"


def _learned(brief: Json) -> list[str]:
    return section("Learned", list(map(learning_line, brief["learnings"])))


def memory_lines(brief: Json) -> list[str]:
    lines = section("Answered", list(map(answer_line, brief["answers"])))
    lines += section("Rules", list(map(rule_line, brief["conventions"])))
    lines += section("Decisions", list(map(decision_line, brief["adrs"]))) + _learned(brief)
    if left_out := [counted(count, kind.removesuffix("s")) for kind, count in brief["omitted"].items() if count]:
        lines.append(f'Left out: {", ".join(left_out)}. To search them: kyro recall "a few words"')
    return lines


def _closing(brief: Json) -> list[str]:
    command = brief["nextCommand"]
    if command is None:
        is_whole = not brief.get("unbuiltRequirements")
        return ["Nothing is left to do." if is_whole else "The scope has ended without those requirements."]
    if " --verdict pass" in command:
        audit_first = "QA must pass before the close. Audit first: `kyro qa` prints the dossier."
        return [
            *([audit_first] if command.startswith("kyro record-qa") else []),
            f"Next: {command}",
            f'  or: {command.replace(" --verdict pass", " --verdict fail")} --finding "critical:what is wrong"',
        ]
    return [f"Next: {command}"]
