"""State as plain values, for testing the rules with no repository and no process."""

import pytest

from kyro.domain.errors import KyroError
from kyro.domain.model import Act
from kyro.domain.sprint.policy import read_policy
from kyro.domain.sprint.verdicts import sprint_digest, task_digest

TODAY = "2026-01-02"
ACT = Act("checker", f"{TODAY}T03:04:05Z")
RUN = {"command": "pytest", "exitCode": 0, "durationMs": 1}
GRADED = {
    "claimed": {},
    "checked": {"runs": [RUN], "grade": "checked", "why": "No test failed before."},
    "proven": {"runs": [RUN], "grade": "proven", "failedBefore": ["test_total"]},
}


def task(name="T1", **fields):
    return {
        "id": name,
        "title": f"Do {name}",
        "description": "",
        "context": "",
        "files_to_touch": [],
        "acceptance_criteria": ["It adds.", "It rounds."],
        "depends_on": [],
        "scenario_refs": [],
        "status": "pending",
        "evidence": None,
        "verdict": None,
        **fields,
    }


def evidence(grade="checked", **fields):
    account = {"summary": "Made.", "validation": [], "files_changed": [], "by": "maker", "recordedAt": ACT.at}
    return account | GRADED[grade] | fields


def verdict(result, **fields):
    return {"result": result, "checked_criteria": [], "findings": [], "by": ACT.by, "reviewedAt": ACT.at, **fields}


def done(name="T1", grade="checked", **fields):
    """It awaits its review."""
    return task(name, **{"status": "done", "evidence": evidence(grade), **fields})


def passed(name="T1", grade="checked", **fields):
    made = done(name, grade, **fields)
    return made | {"verdict": verdict("pass", checked_criteria=made["acceptance_criteria"], seal=task_digest(made))}


def disposed(name="T1", kind="cancelled", **fields):
    return task(name, disposition={"kind": kind, "reason": "No time.", "by": ACT.by, "recordedAt": ACT.at}, **fields)


def sprint(*tasks, **fields):
    return {
        "n": 1,
        "slug": "first",
        "title": "First",
        "objective": "Deliver it.",
        "status": "planned",
        "phases": [{"id": "P1", "title": "Work", "objective": "", "status": "pending", "tasks": list(tasks)}],
        "emergentTasks": [],
        "definitionOfDone": [],
        **fields,
    }


def audited(*tasks, **fields):
    """A sprint with a QA pass of these tasks."""
    made = sprint(*tasks)
    return made | {"qa": [{"verdict": "pass", "seal": sprint_digest(made), **fields}]}


def roadmap(*states):
    return {"sprints": [{"n": n, "slug": f"s{n}", "title": "", "state": state} for n, state in enumerate(states, 1)]}


def spec(*questions):
    return {"requirements": [], "scenarios": [], "nonGoals": [], "openQuestions": list(questions)}


def handoff(**fields):
    return {"nextAction": "init", "nextTaskId": None, "blockers": [], "note": None, "lastUpdated": "earlier", **fields}


def scope(*tasks, **fields):
    """Sprint 1 is active, with these tasks."""
    return {
        "scope": "shop",
        "status": "active",
        "successCriteria": ["It works."],
        "spec": spec(),
        "conventions": [],
        "adrs": [],
        "roadmap": roadmap("active"),
        "ledger": [],
        "activeSprint": sprint(*tasks),
        "debt": [],
        "handoff": handoff(),
        **fields,
    }


def closed(**fields):
    """Sprint 1 has closed, and none is active."""
    return scope(**{"activeSprint": None, "ledger": [{"n": 1}], "roadmap": roadmap("closed"), **fields})


def owed(name="debt-1", **fields):
    item = {"id": name, "title": "Slow", "origin": 1, "priority": "medium", "status": "open", "targetSprint": None}
    return item | {"note": "", **fields}


def policy(**fields):
    return read_policy({})._replace(**fields)


def refused(code, saying):
    """A context that must raise this refusal, with a message that matches."""
    return pytest.raises(KyroError, match=saying, check=lambda error: error.code == code)
