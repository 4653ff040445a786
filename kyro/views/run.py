"""`kyro run` as text: what awaits approval, and how the run ended."""

from kyro.domain.model import Json
from kyro.views.cost import cost_line
from kyro.views.findings import risk_lines
from kyro.views.records import kind_and_risk, section


def analysis_text(draft: Json) -> str:
    spec = draft.get("spec", {})
    needs = [f"{r['id']} ({r.get('priority', 'no priority')}) {r['statement']}" for r in spec.get("requirements", [])]
    return "\n".join(
        [
            f"{draft['title']}: {draft['objective']}",
            *section("Requirements", needs),
            *section("Success criteria", draft["successCriteria"]),
            *section("Not goals", spec.get("nonGoals", [])),
            *section("Risks", risk_lines(draft)),
            *section("Questions for you, once this is approved", spec.get("openQuestions", [])),
            *section("Sprints", [sprint["title"] for sprint in draft["roadmap"]["sprints"]]),
        ]
    )


def plan_text(draft: Json, preview: Json, advice: Json) -> str:
    lines = [f"{draft['sprint']['title']}: {draft['sprint']['objective']}"]
    for task in preview["tasks"]:
        lines.append(f"  {task['id']} {task['title']} ({kind_and_risk(task['kind'], task['risk'], task['concerns'])})")
        lines += [f"    will run: {command}" for command in task["checks"]]
    lines += section("Decisions", [f"{adr['title']}: {adr['decision']}" for adr in advice["decisions"]])
    lines += section("Risks", [f"{risk['risk']} Response: {risk['response']}" for risk in advice.get("risks", [])])
    return "\n".join(lines + [f"warning: {warning}" for warning in preview["warnings"]])


def run_text(data: Json) -> str:
    passed = [f"{t['taskId']} {t['title']} ({t['grade']}) {t['commit'][:12]}" for t in data["passed"]]
    lines = section("Passed", passed)
    for task in data["blocked"]:
        where = [f"Its changes are on the branch {task['branch']}."] if task["branch"] else []
        lines += [f"{task['taskId']} is blocked: {task['reason']}", *(f"  {line}" for line in task["story"] + where)]
    lines += [f"Closed sprint {s['sprintN']} as {s['outcome']}: {s['narrative']}" for s in data["closed"]]
    lines += section("Unfinished work, which the next run takes up", data["unfinishedBranches"])
    lines += [f"Cost: {cost_line(data['cost'])}"] if data["cost"]["runs"] else []
    lines += [f"warning: {warning}" for warning in data["warnings"]]
    if data["stopped"] in (None, "done", "gate"):
        lines += [data["details"], f"{data['scope']}: {data['message']}.", data["remedy"] and f"Next: {data['remedy']}"]
    return "\n".join(filter(None, lines))
