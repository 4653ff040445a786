"""From a requirements document to a planned sprint. A draft waits in a file until a person approves it."""

from collections.abc import Callable
from pathlib import Path

from kyro.app.brief import build_brief
from kyro.app.inputs import read_input
from kyro.app.planning import plan
from kyro.autopilot.approvals import require_approval
from kyro.autopilot.findings import save_finding
from kyro.autopilot.run import Run
from kyro.autopilot.task_trees import TaskTree
from kyro.autopilot.workers import Step, ask
from kyro.commands import adr as decisions
from kyro.commands import risks
from kyro.domain.digests import digest
from kyro.domain.errors import KyroError, refuse_problems
from kyro.domain.evidence.grades import KINDS
from kyro.domain.model import Json
from kyro.domain.plan.planning import SCOPE_KEYS, SPRINT_KEYS, next_sprint_number
from kyro.domain.records.risks import all_risks
from kyro.domain.text import listing
from kyro.importers.document import read_document
from kyro.importers.files import read_text
from kyro.scanning.texts import without_secrets
from kyro.store import jsonfile, schemas, state_backup
from kyro.store.writing import replace_whole
from kyro.views.brief import task_text
from kyro.views.findings import analysis_file
from kyro.views.run import analysis_text, plan_text

ANALYSE = (
    "Turn the document below into a scope. Put what only a person can settle in spec.openQuestions, since each "
    "question stops the work. Give the roadmap as few sprints as the work allows. In observations, say what the code "
    "has today that bears on the work, each fact with its path:line. Give each risk a response, and the "
    "requirements that it bears on; none is a valid answer."
)
OBSERVATIONS = {"observations": {"type": "array", "items": {"type": "string"}}}
PLAN = (
    "Plan the next sprint. Order the phases: setup, foundation, stories by priority, polish; leave out empty ones. "
    "Each task is one reviewable change that a fresh agent can make from its own text. Give it files_to_touch, and "
    "checks: shell commands, run from the project's root, that fail until it is done. Tests belong to the task that "
    "they test. Give every task a kind: feature or fix when behaviour changes, which needs a test that fails without "
    "the change; else refactor, tests, docs or chore. risk is low only when the checks say everything, since such a "
    "task gets no review. A high-risk task names its concerns: interface, security, money or data. Link tasks to "
    "requirements through scenarios, since a must requirement with no passed work keeps the scope open."
)
DECIDE = (
    "Give the decisions in this plan that are costly to undo, and one for each high-risk task. Give the plan's risks, "
    "each with a response that a task or a check can carry, unless the scope lists it already. None is a valid answer."
)


def analyse(run: Run, document: Path) -> None:
    """Start the scope, once its analysis is approved."""
    text = read_text(document)
    # A changed document gets a new draft, and the old one keeps any edits that a person made.
    file = _draft_file(run, f"analysis-{digest(text)[:8]}")
    if not file.exists():
        stated = "\n".join(f"{need.id} {need.statement}".strip() for need in read_document(document).needs)
        parts = {"Your step": ANALYSE, document.name: text, "Requirements that it states; keep their ids": stated}
        _save(run, file, _ask_for_plan(run, "analyst", parts, (*SCOPE_KEYS, "risks"), 1))
    draft = _load(run, file)
    given = {key: value for key, value in draft.items() if key not in OBSERVATIONS}
    plan(run.acting("plan")._replace(dry_run=True), given)
    require_approval(run, "analysis", "Approve this analysis?", analysis_text(given), _how_to_edit(run, file))
    save_finding(run, "01-analysis", analysis_file(draft, document.name))
    run.noted(plan(run.acting("plan", "analyst"), given))
    file.unlink()


def plan_sprint(run: Run) -> None:
    state = run.state()
    number = next_sprint_number(state)
    file, decisions_file = _draft_file(run, f"plan-{number}"), _draft_file(run, f"decisions-{number}")
    scope = {"The scope": task_text(build_brief(run.workspace, state))}
    if not file.exists():
        decisions_file.unlink(missing_ok=True)
        _save(run, file, _ask_for_plan(run, "product-manager", {"Your step": PLAN, **scope}, SPRINT_KEYS, number))
    given = _load(run, file)
    preview = plan(run.acting("plan")._replace(dry_run=True), given).data
    unknown_tasks = _unknown_tasks(preview["taskIds"])
    if not decisions_file.exists():
        parts = {"Your step": DECIDE, **scope, "The plan": jsonfile.encode(given).decode()}
        step = Step("architect", "worker-architect", parts, TaskTree.without_a_task(run), number, unknown_tasks)
        _save(run, decisions_file, ask(run, step))
    decided = _load(run, decisions_file)
    problems = schemas.problems("worker-architect", decided) or unknown_tasks(decided)
    refuse_problems(problems, f"{run.workspace.relative(decisions_file)} is malformed", "correct it, or delete it")
    details = plan_text(given, preview, decided)
    require_approval(run, "plan", "Approve this plan?", details, _how_to_edit(run, file))
    run.noted(plan(run.acting("plan", "product-manager"), given))
    record_decisions(run, number)


def record_decisions(run: Run, sprint: int) -> None:
    """They link to tasks, so they follow the plan. A run that was killed in between finds them here."""
    file = _draft_file(run, f"decisions-{sprint}")
    if not file.exists():
        return
    state = run.state()
    known = {adr["title"] for adr in state["adrs"]}
    is_that_plan = state["activeSprint"] and state["activeSprint"]["slug"] == _planned_slug(run, sprint)
    # The plan is recorded by now, so a secret that a person put in the draft must not stop the rest.
    advice = without_secrets(_load(run, file)) if is_that_plan else {"decisions": []}
    feared = {(risk["title"], risk["sprint"]) for risk in all_risks(state)}
    for risk in advice.get("risks", []):
        if (risk["risk"], sprint) not in feared:
            risks.add(run.acting("risk add", "architect"), risk["risk"], risk["response"], tasks=risk.get("tasks", []))
    for adr in advice["decisions"]:
        if adr["title"] not in known:
            fields = (adr[key] for key in ("title", "context", "decision", "consequences", "alternatives"))
            decisions.add(run.acting("adr add", "architect"), *fields, tasks=adr.get("tasks", []))
    file.unlink()
    _draft_file(run, f"plan-{sprint}").unlink(missing_ok=True)


def _planned_slug(run: Run, sprint: int) -> str | None:
    file = _draft_file(run, f"plan-{sprint}")
    return _load(run, file).get("sprint", {}).get("slug") if file.exists() else None


def _ask_for_plan(run: Run, role: str, parts: dict[str, str], keys: tuple[str, ...], sprint: int) -> Json:
    """An answer that `kyro plan` would refuse, by its rules or by a gate, is malformed."""

    def own_part(answer: Json) -> Json:
        return {key: answer[key] for key in keys if key in answer}

    def problems(answer: Json) -> list[str]:
        said = answer.get("observations", [])
        if not (isinstance(said, list) and all(isinstance(fact, str) for fact in said)):
            return ["observations must be a list of texts"]
        try:
            plan(run.acting("plan")._replace(dry_run=True), own_part(answer))
        except KyroError as error:
            return [error.message]
        return []

    example, more_keys = own_part(schemas.schema("plan")["examples"][0]), OBSERVATIONS if role == "analyst" else {}
    example |= {key: ["src/cart.py:12 keeps prices as floats."] for key in more_keys}
    step = Step(role, "plan", parts, TaskTree.without_a_task(run), sprint, problems, example, more_keys=more_keys)
    answer = ask(run, step._replace(omissions=lambda answer: _omissions(own_part(answer))))
    return own_part(answer) | {key: answer[key] for key in more_keys if key in answer}


def _omissions(draft: Json) -> list[str]:
    tasks = [task for phase in draft.get("phases", []) for task in phase["tasks"]]
    wanted = {
        "kind": f"kind, which is one of {listing(KINDS)}",
        "checks": "check, a command that fails until it is done",
    }
    lacking = {what: [task["title"] for task in tasks if not task.get(key)] for key, what in wanted.items()}
    return [f"these tasks have no {what}: {listing(titles)}" for what, titles in lacking.items() if titles]


def _unknown_tasks(task_ids: list[str]) -> Callable[[Json], list[str]]:
    def problems(answer: Json) -> list[str]:
        named = (name for item in [*answer["decisions"], *answer.get("risks", [])] for name in item.get("tasks", []))
        return [f"the plan has no task {name}" for name in named if name not in task_ids]

    return problems


def _draft_file(run: Run, name: str) -> Path:
    file = state_backup.run_folder(run.workspace) / "drafts" / run.scope / f"{name}.json"
    # A worker may have put a link in the way, and drafts are deleted as well as written.
    run.workspace.destination(file)
    return file


def _save(run: Run, file: Path, draft: Json) -> None:
    replace_whole(run.workspace.prepare(file), jsonfile.encode(draft))


def _load(run: Run, file: Path) -> Json:
    return read_input(run.session._replace(cwd=run.root), run.workspace.relative(file), "kyro plan --example")


def _how_to_edit(run: Run, file: Path) -> str:
    return f"; first edit {run.workspace.relative(file)} if you like, or delete it for a new draft"
