"""Run the gates for a verb, turn their results into warnings or a refusal, and record overrides."""

from collections.abc import Sequence
from pathlib import Path

from kyro.app.change import Change
from kyro.app.session import Session, guard
from kyro.domain.errors import KyroError, invalid
from kyro.domain.model import Json, Run, State, Task
from kyro.domain.sprint.gating import FACTS, Context, Gate, Item, Result, evaluate
from kyro.domain.sprint.tasks import active_sprint, all_tasks
from kyro.domain.text import capped, listing, shorten, unique
from kyro.gates.registry import GATES, find_gate
from kyro.plugins import in_force
from kyro.proof.changes import SprintFiles, uncommitted
from kyro.store.load import load_policy, load_project
from kyro.store.workspace import Workspace

FAULTS_IN_A_WARNING = 3
FAULT_CHARACTERS = 200
FAULTS_KEPT = 20
TAKE_AN_OVERRIDE = ("plan", "review", "close-sprint")


def context_for(
    workspace: Workspace, stage: str, state: State, runs: Sequence[Run] | None = None, files: SprintFiles | None = None
) -> Context:
    """Build what gates read about the whole sprint. `runs` defaults to the latest recorded run of each check."""
    project, policy = load_project(workspace), load_policy(workspace)
    runs = _latest_runs(state) if runs is None else runs
    context = Context(stage, state, project, policy, None, runs=runs, root=str(workspace.root))
    if not state["activeSprint"]:
        return context
    files = files or SprintFiles(workspace, state)
    changes = files.texts(files.of_sprint)
    return context._replace(changes=changes, whole_sprint=changes, uncommitted=uncommitted(workspace))


def _latest_runs(state: State) -> list[Run]:
    evidence = [task["evidence"] for task in all_tasks(state) if task["evidence"] and task["status"] == "done"]
    evidence.sort(key=lambda record: record.get("recordedAt", ""))
    return list({run["command"]: run for record in evidence for run in record.get("runs", [])}.values())


def _gates_at(context: Context) -> list[Gate]:
    gates = in_force.gates(Workspace(Path(context.root)), context.project) if context.root else GATES
    return [gate for gate in gates.values() if context.stage in gate.stages]


def run_gate(gate: Gate, context: Context) -> Result:
    """Run one gate with the project's settings. Faults overridden earlier in the sprint do not block again."""
    result = evaluate(gate, context, _settings(gate, context))
    sprint = context.state["activeSprint"]
    overrides = sprint.get("overrides", []) if sprint else []
    excused = {fault for entry in overrides if entry["gate"] == gate.name for fault in entry.get("faults", [])}
    return result._replace(blocks=False) if excused.issuperset(_blocking_faults(result)) else result


def _settings(gate: Gate, context: Context) -> Json:
    return context.project.get("gates", {}).get(gate.name, {})


def _blocking_faults(result: Result) -> list[str]:
    return unique(item.fault for item in result.faults if item.weight or item.severity in FACTS)


def run_stage(context: Context) -> list[Result]:
    return [run_gate(gate, context) for gate in _gates_at(context)]


def run_review(workspace: Workspace, state: State, task: Task) -> list[Result]:
    """Run the review gates that can block. The evidence already holds the others' warnings.

    They see the task's files and any that no other task claims, so `--file` hides nothing from them.
    """
    evidence = task["evidence"]
    if evidence is None:
        return []

    files = SprintFiles(workspace, state)
    changes = files.texts(
        lambda: files.of_task(task).judged, evidence.get("untouched", []) if files.in_git else evidence["files_changed"]
    )
    context = context_for(workspace, "review", state, evidence.get("runs", []), files)._replace(
        changes=changes, task=task
    )
    strict = [gate for gate in _gates_at(context) if _settings(gate, context).get("mode", gate.mode) == "block"]
    return [run_gate(gate, context) for gate in strict]


def warnings(results: Sequence[Result], said: Sequence[str] = ()) -> list[str]:
    """Return a line for each gate that has faults, with a remedy. Faults in the `said` warnings are not repeated."""
    lines = []
    for result in results:
        earlier = "\n".join(line for line in said if line.startswith(result.gate))
        if fresh := [
            item for item in _worth_saying(result) if shorten(item.fault, FAULT_CHARACTERS).rstrip(".") not in earlier
        ]:
            lines.append(_faults_line(result, fresh) + (f". To mend it: {fresh[0].remedy}" if fresh[0].remedy else ""))
    return lines


def _worth_saying(result: Result) -> list[Item]:
    """Mere advice is left out while the gate passes."""
    return [item for item in result.faults if not (result.passes and item.severity == "LOW" and item.weight)]


def _faults_line(result: Result, items: list[Item]) -> str:
    faults = capped(unique(item.fault for item in items), FAULTS_IN_A_WARNING)
    return f"{_headline(result)}: {'; '.join(shorten(fault, FAULT_CHARACTERS) for fault in faults).rstrip('.')}"


def _headline(result: Result) -> str:
    is_short = result.total and result.met / result.total < result.threshold
    return f"{result.gate} ({result.met} of {result.total} {result.unit})" if is_short else result.gate


def read_overrides(session: Session, given: Sequence[str]) -> dict[str, str]:
    """Parse each `GATE::REASON` into a reason by gate. This may ask a person, so call it before taking the lock."""
    reasons = {}
    for text in given:
        name, _, reason = text.partition("::")
        gate = find_gate(name, in_force.gates(session.workspace))
        if not reason.strip():
            raise invalid(f"the override of {gate.name} gives no reason", f'write --override "{gate.name}::why"')
        reasons[gate.name] = reason.strip()
    if reasons:
        guard(session, "change_checks", f"override {listing(reasons)}")
    return reasons


def enforce(
    change: Change, stage: str, results: Sequence[Result], reasons: dict[str, str], task: Task | None = None
) -> None:
    """Refuse if a gate blocks and has no override. Otherwise record the overrides, and warn of the rest."""
    blocking = {result.gate: result for result in results if result.blocks}
    if stopped := [result for name, result in blocking.items() if name not in reasons]:
        raise gate_failed(stopped, can_override=change.session.command in TAKE_AN_OVERRIDE)
    for name, reason in reasons.items():
        if name in blocking:
            _record_override(change, stage, blocking[name], reason, task)
        else:
            change.warnings.append(f"{name} does not block here, so no override is recorded")
    evidence = [one["evidence"] for one in ([task] if task else all_tasks(change.state)) if one["evidence"]]
    said = [line for record in evidence for line in record.get("gateWarnings", [])]
    change.warnings += warnings([result for result in results if not result.blocks], said)


def gate_failed(results: Sequence[Result], *, can_override: bool = False) -> KyroError:
    remedy = str(results[0].remedy)
    if can_override:
        remedy += "; or, if the user agrees, add " + " ".join(f'--override "{result.gate}::why"' for result in results)
    details = {"gates": [result.as_json() for result in results]}
    lines = (_faults_line(result, _worth_saying(result)) for result in results)
    return KyroError("GATE_FAILED", "\n  ".join(lines), remedy, details)


def _record_override(change: Change, stage: str, result: Result, reason: str, task: Task | None) -> None:
    facts: Json = {"gate": result.gate, "stage": stage, **({"taskId": task["id"]} if task else {}), "reason": reason}
    entry = {**facts, **change.act._asdict(), "faults": _blocking_faults(result)[:FAULTS_KEPT]}
    active_sprint(change.state).setdefault("overrides", []).append(entry)
    change.trace("gate_overridden", **facts)
    change.warnings.append(f"{result.gate} is overridden, and that is on record")
