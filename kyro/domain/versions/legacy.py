"""Read state that may come from an older version, another clone or a hand edit."""

from copy import deepcopy
from typing import Any, NamedTuple, cast

from kyro.domain.digests import digest
from kyro.domain.model import Evidence, Json, State, Task, Verdict
from kyro.domain.sprint.review import unanswered_criteria
from kyro.domain.sprint.tasks import active_sprint, all_tasks
from kyro.domain.sprint.verdicts import task_digest, void_broken_passes, void_verdict
from kyro.domain.text import listing

STATE: Json = {
    "status": "planning",
    "objective": "",
    "successCriteria": [],
    "spec": {},
    "clarifications": [],
    "conventions": [],
    "adrs": [],
    "ledger": [],
    "previousSprint": None,
    "activeSprint": None,
    "debt": [],
    "handoff": {},
}
SPEC: Json = {"requirements": [], "scenarios": [], "nonGoals": [], "openQuestions": []}
HANDOFF: Json = {"nextAction": "init", "nextTaskId": None, "blockers": [], "note": "", "lastUpdated": ""}
SPRINT: Json = {"title": "", "objective": "", "status": "planned", "emergentTasks": [], "definitionOfDone": []}
PHASE: Json = {"title": "", "objective": "", "status": "pending"}
TASK: Json = {
    "description": "",
    "files_to_touch": [],
    "context": "",
    "acceptance_criteria": [],
    "depends_on": [],
    "scenario_refs": [],
    "evidence": None,
    "verdict": None,
}
EVIDENCE: Json = {"validation": [], "files_changed": [], "by": "maker", "recordedAt": ""}
VERDICT: Json = {"checked_criteria": [], "findings": [], "by": "checker", "reviewedAt": ""}
NO_LONGER_PASSED = "an earlier pass does not count, because sprint.json no longer holds what was reviewed"


class Upgraded(NamedTuple):
    state: State
    warnings: list[str]


def upgrade(stored: Json) -> Upgraded:
    """Fill in missing fields, and void passes that are no longer valid. Only derived values are dropped."""
    _fill(stored, STATE)
    _fill(stored["spec"], SPEC)
    _fill(stored["handoff"], HANDOFF)
    state = cast(State, stored)
    handoff = state["handoff"]
    # 6.x stores its routing result among the blockers. Kyro derives that again.
    handoff["blockers"] = [b for b in handoff["blockers"] if isinstance(b, str) or b.get("code") != "no_ready_work"]
    if sprint := state["activeSprint"]:
        _fill(sprint, SPRINT)
        for phase in sprint["phases"]:
            _fill(phase, PHASE)
    judged = [task for task in all_tasks(state) if task.get("verdict")]
    for task in all_tasks(state):
        _upgrade_task(state, task)
    void_broken_passes(state)
    fallen = [task["id"] for task in judged if not task["verdict"]]
    return Upgraded(state, [f"{NO_LONGER_PASSED}: {listing(fallen)}"] if fallen else [])


def _fill(record: Any, defaults: Json) -> None:
    for key, default in defaults.items():
        if key not in record:
            record[key] = deepcopy(default)


def _upgrade_task(state: State, task: Task) -> None:
    _fill(task, TASK)
    as_stored = task.copy()
    if task["evidence"]:
        task["evidence"] = task["evidence"].copy()
        _fill(task["evidence"], EVIDENCE)
    verdict = task["verdict"]
    if verdict is None:
        return
    _fill(verdict, VERDICT)
    if verdict["result"] != "pass":
        return
    if task["evidence"] is None or task["status"] != "done" or unanswered_criteria(task, verdict):
        void_verdict(task)
    elif "seal" not in verdict and _pass_without_a_digest_stands(state, as_stored, task["evidence"], verdict):
        verdict["seal"] = task_digest(task)


def _pass_without_a_digest_stands(state: State, as_stored: Task, evidence: Evidence, verdict: Verdict) -> bool:
    if "reviewedMaterialDigest" in verdict:
        return verdict["reviewedMaterialDigest"] == _material_digest(state, as_stored)
    # 4.x keeps the old verdict when evidence is replaced; only the order of the two timestamps tells.
    return not verdict["reviewedAt"] or verdict["reviewedAt"][:19] >= evidence["recordedAt"][:19]


def _material_digest(state: State, task: Task) -> str:
    """Return the digest of a task that the TypeScript Kyro 6 stores in a verdict."""
    sprint = active_sprint(state)
    material = {
        "id": task["id"],
        "title": task["title"],
        "description": task["description"],
        "filesToTouch": task["files_to_touch"],
        "context": task["context"],
        "acceptanceCriteria": task["acceptance_criteria"],
        "dependsOn": task["depends_on"],
        "scenarioRefs": task["scenario_refs"],
        "status": task["status"],
        "evidence": task["evidence"],
        "disposition": task.get("disposition"),
    }
    where = {"n": sprint["n"], "slug": sprint["slug"]}
    return digest({"schemaVersion": 1, "scope": state["scope"], "sprint": where, "task": material})
