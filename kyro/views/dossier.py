"""The report on a whole sprint that `kyro qa` prints for its auditor."""

from kyro.domain.model import Json
from kyro.domain.text import listing, numbered, shorten
from kyro.views.grades import grounds
from kyro.views.records import debt_line, evolution_line, requirement_line, risk_line, scenario_line, section


def dossier(data: Json) -> str:
    sprint = data["sprint"]
    start = sprint.get("git", {}).get("startCommit")
    linked = {name for task in data["tasks"] for name in task["scenario_refs"]}
    scenarios = [scenario for scenario in data["scenarios"] if scenario["id"] in linked]
    audits = [
        f"{qa['verdict']} by {qa['by']}: {listing(f['detail'] for f in qa['findings'])}" for qa in sprint.get("qa", [])
    ]
    cautions = [f"{task['id']}: {shorten(line, 2000)}" for task in data["tasks"] for line in task["cautions"]]
    lines = [
        f"QA dossier: {data['scope']}, {'closed ' if data['closed'] else ''}sprint {sprint['n']}: {sprint['title']}",
        *section("Weigh first", cautions),
        f"Objective: {sprint['objective']}",
        *([f"Changes: git diff {start[:12]}, and the new files in git status"] if start else []),
        *section("Definition of done", sprint["definitionOfDone"]),
        *section("Success criteria of the scope", data["successCriteria"]),
        *section("Requirements", list(map(requirement_line, data["requirements"]))),
        *section("Scenarios", list(map(scenario_line, scenarios))),
        *section("Tasks", [line for task in data["tasks"] for line in _task(task)]),
        *(
            section("Checks, on the present files", [line for run in data["runs"] for line in _run(run)])
            or ["No check ran."]
        ),
        *section("Changed, and covered by no review", data["unreviewedFiles"]),
        *section("Changes to the plan", list(map(evolution_line, data["specEvolution"]))),
        *section("Kyro's findings", [f"{finding['severity']} {finding['detail']}" for finding in data["findings"]]),
        *section("Principles and rules", [f"{r['id']} {r['rule']}" for r in data["principles"] + data["conventions"]]),
        *section("Decisions", [f"{adr['id']} {adr['title']}: {adr['decision']}" for adr in data["adrs"]]),
        *section("Risks", list(map(risk_line, data["risks"]))),
        *section("Debt", list(map(debt_line, data["debt"]))),
        *section("Earlier QA", audits),
    ]
    return "\n".join(lines)


def _task(task: Json) -> list[str]:
    evidence, verdict = task["evidence"], task["verdict"]
    facts = [
        task.get("kind"),
        task["standing"],
        task["grade"],
        evidence and f"made by {evidence['by']}",
        verdict and f"judged by {verdict['by']}",
    ]
    details = numbered(task["acceptance_criteria"])
    if evidence:
        details += [f"evidence: {evidence['summary']}", f"files: {listing(evidence['files_changed'], 30)}"]
        details += grounds(task)
    if verdict:
        details += [
            f"waived: {waiver['criterion']} ({waiver['reason']})" for waiver in verdict.get("waived_criteria", [])
        ]
        details += [f"{finding['severity']}: {finding['detail']}" for finding in verdict["findings"]]
    if task.get("disposition"):
        details.append(f"left out because: {task['disposition']['reason']}")
    return [f"{task['id']} {task['title']} ({', '.join(filter(None, facts))})", *(f"  {line}" for line in details)]


def _run(run: Json) -> list[str]:
    output = [f"  {line}" for line in run.get("output", "").splitlines()]
    passed = "passed earlier on these very files, and was not run again" if run.get("reused") else "passed"
    return [f"`{run['command']}` ({run['owner']}) {run.get('failure', passed)}", *output]
