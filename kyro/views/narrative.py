"""Write the Markdown summary of a closed sprint, for a person who did not take part."""

from kyro.domain.evidence.grades import cautions
from kyro.domain.model import Json, State
from kyro.domain.records import debt, risks
from kyro.domain.sprint import tasks
from kyro.domain.sprint.closing import Retro
from kyro.domain.sprint.verdicts import has_current_qa
from kyro.domain.text import counted
from kyro.views.cost import cost_line
from kyro.views.gates import measured
from kyro.views.grades import grade_counts
from kyro.views.records import evolution_line
from kyro.views.templating import render


def narrative(state: State, retro: Retro, today: str, facts: Json, spent: Json) -> str:
    sprint = tasks.active_sprint(state)
    groups = [(f"{phase['id']}: {phase['title']}", phase["objective"], phase["tasks"]) for phase in sprint["phases"]]
    if sprint["emergentTasks"]:
        groups.append(("Found along the way", "", sprint["emergentTasks"]))
    everything = tasks.all_tasks(state)
    summary = tasks.task_summary(everything)
    last_close = state["ledger"][-1]["closedAt"] if state["ledger"] else ""
    return render(
        "narrative.md.j2",
        state=state,
        sprint=sprint,
        retro=retro,
        today=today,
        facts=facts,
        spent=spent,
        cost_line=cost_line,
        groups=groups,
        total=counted(len(everything), "task"),
        passed=summary["verified"],
        grades=grade_counts(summary["grades"]),
        cautions=[(task["id"], line) for task in everything for line in cautions(tasks.graded_evidence(task))],
        standing=tasks.standing,
        grade_and_grounds=tasks.grade_and_grounds,
        verdicts=tasks.verdicts,
        measured=measured,
        has_current_qa=has_current_qa,
        decisions=[adr for adr in state["adrs"] if adr["date"] >= last_close],
        risks=risks.of_sprint(state),
        rules=[rule for rule in state["conventions"] if rule.get("addedSprint") == sprint["n"]],
        answers=[answer for answer in state["clarifications"] if answer.get("sprint") == sprint["n"]],
        evolution=[evolution_line(entry) for entry in state.get("specEvolution", []) if entry["sprint"] == sprint["n"]],
        debt=[item for item in debt.all_debt(state) if item["status"] != "resolved" or item["origin"] == sprint["n"]],
    )
