"""Find what is wrong with a scope. CRITICAL and HIGH findings stop its sprint from closing."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from kyro.domain.errors import KyroError
from kyro.domain.evidence.checks import task_commands
from kyro.domain.evidence.grades import below_minimum
from kyro.domain.model import Project, State
from kyro.domain.plan.graph import cycles
from kyro.domain.plan.questions import markers
from kyro.domain.plan.requirements import wanted
from kyro.domain.records import debt
from kyro.domain.records.decision_log import logged_decisions
from kyro.domain.records.risks import all_risks
from kyro.domain.sprint.gating import FACTS, SEVERITIES, Context, Gate, Item, Result, evaluate
from kyro.domain.sprint.policy import Policy
from kyro.domain.sprint.review import is_self_review, proof_required
from kyro.domain.sprint.steps import ADD_A_CHECK, AMEND_COMMAND, task_command
from kyro.domain.sprint.tasks import all_tasks, awaits_review, has_passed, is_disposed, live_tasks, proof, sprint_number
from kyro.domain.text import listing, repeated, shorten

PRINCIPLE_SEVERITY = {"non-negotiable": "CRITICAL", "strong": "HIGH", "advisory": "MEDIUM"}
PRINCIPLE_HOLDS: dict[str, Callable[[State], bool]] = {
    "tasks-have-acceptance-criteria": lambda state: all(
        t["acceptance_criteria"] or is_disposed(t) for t in all_tasks(state)
    ),
    "no-clarification-markers": lambda state: not markers(state),
    "success-criteria-present": lambda state: bool(state["successCriteria"]),
}
REPAIR = "kyro repair --yes"


class Finding(NamedTuple):
    severity: str
    category: str
    detail: str
    remedy: str

    @property
    def blocks(self) -> bool:
        return self.severity in FACTS


def analyze(state: State, project: Project, policy: Policy, gates: Iterable[Result] = ()) -> list[Finding]:
    """Return the findings of the built-in rules and the faults of any other `gates`, most severe first."""
    context = Context("analyze", state, project, policy)
    findings = [
        Finding(item.severity, item.subject, item.fault, item.remedy)
        for rule in RULES
        for item in evaluate(rule, context, {}).faults
    ]
    said = {finding.detail for finding in findings}
    findings += [finding for result in gates for finding in _gate_findings(result) if finding.detail not in said]
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def _gate_findings(result: Result) -> Iterator[Finding]:
    for item in result.faults:
        severity = "HIGH" if result.blocks else "LOW" if item.severity == "LOW" else "MEDIUM"
        yield Finding(severity, result.gate, item.fault, item.remedy)


def _clarity(state: State) -> Iterator[Finding]:
    for question in markers(state):
        yield Finding("CRITICAL", "clarity", f"needs clarification: {shorten(question, 200)}", "kyro next")
    for question in state["spec"]["openQuestions"]:
        yield Finding("MEDIUM", "clarity", f"open question: {shorten(question, 200)}", "kyro next")
    if not state["successCriteria"]:
        yield Finding("MEDIUM", "spec", "the scope has no success criteria", AMEND_COMMAND)


def principle_findings(state: State, project: Project) -> Iterator[Finding]:
    for principle in project.get("principles", []):
        holds = PRINCIPLE_HOLDS.get(principle.get("check", ""))
        if holds and not holds(state):
            detail = f"principle {principle['id']} is broken: {principle['rule']}"
            yield Finding(PRINCIPLE_SEVERITY[principle["severity"]], "principle", detail, AMEND_COMMAND)


def require_principles(state: State, project: Project) -> None:
    for finding in principle_findings(state, project):
        if finding.severity == "CRITICAL":
            raise KyroError("CHECKER_FAILED", finding.detail, finding.remedy)


def structure_findings(state: State) -> Iterator[Finding]:
    """Find repeated ids, broken references and dependency cycles, which a merge or a hand edit can leave."""
    tasks, spec = all_tasks(state), state["spec"]
    collections = {
        "task": [task["id"] for task in tasks],
        "requirement": [requirement["id"] for requirement in spec["requirements"]],
        "scenario": [scenario["id"] for scenario in spec["scenarios"]],
        "debt": [item["id"] for item in state["debt"]],
        "risk": [risk["id"] for risk in all_risks(state)],
        "rule": [rule["id"] for rule in state["conventions"]],
        "decision": [decision["id"] for decision in (*state["adrs"], *logged_decisions(state))],
    }
    for kind, names in collections.items():
        for name in repeated(names):
            yield Finding("MEDIUM", "consistency", f"more than one {kind} has the id {name}", REPAIR)
    known = {kind: set(names) for kind, names in collections.items()}
    live = [task for task in tasks if not is_disposed(task)]
    for task in live:
        if missing := [name for name in task["depends_on"] if name not in known["task"]]:
            yield Finding("HIGH", "dependencies", f"{task['id']} depends on unknown {listing(missing)}", REPAIR)
        if missing := [name for name in task["scenario_refs"] if name not in known["scenario"]]:
            yield Finding("HIGH", "spec", f"{task['id']} refers to unknown scenario {listing(missing)}", REPAIR)
    for scenario in spec["scenarios"]:
        if scenario["requirement"] not in known["requirement"]:
            detail = f"scenario {scenario['id']} refers to unknown requirement {scenario['requirement']}"
            yield Finding("HIGH", "spec", detail, AMEND_COMMAND)
    for cycle in cycles({task["id"]: task["depends_on"] for task in live if not has_passed(task)}):
        yield Finding("HIGH", "dependencies", f"tasks wait for each other: {' > '.join(cycle)}", REPAIR)


def _reviews(state: State, policy: Policy) -> Iterator[Finding]:
    claimed = []
    for task in all_tasks(state):
        name, verdict = task["id"], task["verdict"]
        if awaits_review(task):
            lacks = "passing review" if task["evidence"] else "evidence"
            yield Finding("CRITICAL", "checker", f"{name} is marked done and has no {lacks}", task_command(task))
        if not verdict or not has_passed(task):
            continue
        if policy.separate_checker and is_self_review(task, verdict):
            remedy = f"kyro review {name} --verdict pass --by another-checker"
            yield Finding("CRITICAL", "checker", f"{name} was passed by its own maker, against the policy", remedy)
        if verdict.get("waived_criteria") and not verdict["checked_criteria"]:
            yield Finding("MEDIUM", "checker", f"{name} passed with every criterion waived", f"kyro next --task {name}")
        if proof(task) == "claimed" and policy.require_proof:
            refusal = proof_required(task)
            yield Finding("CRITICAL", "policy", refusal.message, refusal.remedy)
        elif too_low := below_minimum(task, policy):
            yield Finding("CRITICAL", "policy", too_low.message, too_low.remedy)
        elif proof(task) == "claimed":
            claimed.append(name)
    if claimed:
        detail = f"only claimed, since no check ran: {listing(claimed)}"
        yield Finding("MEDIUM", "checker", detail, ADD_A_CHECK)


def _coverage(state: State, project: Project) -> Iterator[Finding]:
    if state["activeSprint"] is None:
        return
    if not all_tasks(state):
        remedy = 'kyro add-emergent --title "the work" --acceptance "how to tell that it is done"'
        yield Finding("CRITICAL", "coverage", "the sprint has no tasks", remedy)
    tasks = live_tasks(state)
    for task in tasks:
        if not task["acceptance_criteria"]:
            yield Finding("CRITICAL", "coverage", f"{task['id']} has no acceptance criteria", AMEND_COMMAND)
    if unchecked := [task["id"] for task in tasks if task["status"] != "done" and not task_commands(task, project)]:
        detail = f"no check covers {listing(unchecked)}"
        yield Finding("MEDIUM", "coverage", detail, ADD_A_CHECK)
    illustrated = {scenario["requirement"] for scenario in state["spec"]["scenarios"]}
    if bare := [r["id"] for r in wanted(state) if r["id"] not in illustrated]:
        yield Finding("MEDIUM", "coverage", f"no scenario covers {listing(bare)}", "kyro scenario add --help")


def _debt(state: State) -> Iterator[Finding]:
    if state["activeSprint"] is None:
        return
    current, overdue = sprint_number(state), debt.overdue(state)
    for item in debt.due_by(state, current - 1):
        name = item["id"]
        remedy = f'kyro debt resolve {name}, or kyro debt defer {name} --target {current + 1} --note "why"'
        severity = "HIGH" if item in overdue else "MEDIUM"
        yield Finding(severity, "debt", f"{name} was due in sprint {item['targetSprint']}: {item['title']}", remedy)


def _rule(name: str, find: Callable[[Context], Iterable[Finding]]) -> Gate:
    def inspect(context: Context) -> Iterator[Item]:
        return (Item(found.category, found.detail, found.remedy, found.severity) for found in find(context))

    return Gate(name, ("analyze", "close"), "block", inspect)


# These gates keep the state itself sound, so they have no settings and no override.
RULES = (
    _rule("clarity", lambda context: _clarity(context.state)),
    _rule("principle", lambda context: principle_findings(context.state, context.project)),
    _rule("consistency", lambda context: structure_findings(context.state)),
    _rule("checker", lambda context: _reviews(context.state, context.policy)),
    _rule("completeness", lambda context: _coverage(context.state, context.project)),
    _rule("debt", lambda context: _debt(context.state)),
)
