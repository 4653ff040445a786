"""States as the TypeScript Kyro 6 writes them, made by hand."""

import hashlib
import json

import pytest

from tests.following import follow_to_the_end
from tests.support import Project, find, task

AT = "2026-03-02T10:00:00.000Z"
READS = ["next", "status", "status full", "status debt", "scope list", "debt list", "rule list --all", "doctor"]
COMPLETION = {"completedAt": AT, "by": "maker", "policy": {"acceptOpenDebt": True, "reason": "Agreed."}}


def evidence(**fields):
    return {
        "summary": "Fait ✓",
        "validation": "Looked at it.",
        "files_changed": [],
        "by": "maker",
        "recordedAt": AT,
    } | fields


def old_task(task_id, **fields):
    return {
        "id": task_id,
        "title": f"Tâche {task_id} 日本語",
        "description": "Do it.",
        "files_to_touch": [],
        "context": "",
        "acceptance_criteria": ["It works."],
        "depends_on": [],
        "scenario_refs": [],
        "status": "pending",
        "evidence": None,
        "verdict": None,
    } | fields


def passed(task_id, **fields):
    verdict = {"result": "pass", "checked_criteria": ["It works."], "findings": [], "by": "checker", "reviewedAt": AT}
    return old_task(task_id, **{"status": "done", "evidence": evidence(), "verdict": verdict} | fields)


def with_material_digest(task):
    material = {
        "id": task["id"],
        "title": task["title"],
        "description": task["description"],
        "filesToTouch": task["files_to_touch"],
        "context": task["context"],
        "acceptanceCriteria": task["acceptance_criteria"],
        "dependsOn": task["depends_on"],
        "scenarioRefs": task.get("scenario_refs", []),
        "status": task["status"],
        "evidence": task["evidence"],
        "disposition": None,
    }
    whole = {"schemaVersion": 1, "scope": "shop", "sprint": {"n": 2, "slug": "till"}, "task": material}
    text = json.dumps(whole, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    task["verdict"] |= {"requestDigest": "0" * 64, "reviewedMaterialDigest": hashlib.sha256(text.encode()).hexdigest()}
    return task


def disposed(task_id, kind, target=None, **fields):
    disposition = {"kind": kind, "reason": "Not now.", "by": "maker", "recordedAt": AT}
    return old_task(task_id, disposition=disposition | ({"target": target} if target else {}), **fields)


def old_state(*tasks, **fields):
    sprint = {
        "n": 2,
        "slug": "till",
        "title": "Till",
        "objective": "Take money.",
        "status": "executing",
        "phases": [{"id": "P0", "title": "All", "objective": "", "status": "active", "tasks": list(tasks), "x": 1}],
        "emergentTasks": [],
        "definitionOfDone": ["Paid."],
        "git": {"branch": None, "startCommit": "f" * 40},
        "x": [1.5, None],
    }
    roadmap = [(1, "shelf", "closed"), (2, "till", "active" if tasks else "cancelled"), (3, "bags", "cancelled")]
    retired = {"retired": True, "retiredReason": "replaced", "retiredAt": AT}
    return {
        "schemaVersion": 4,
        "scope": "shop",
        "title": "Shop",
        "status": "planning",
        "objective": "Sell crème fraîche.",
        "successCriteria": ["It sells."],
        "clarifications": [],
        "conventions": [
            {"id": "c-7", "rule": "Count twice.", "tags": ["testing"], "addedSprint": 1},
            {"id": "c-6", "rule": "Count once.", "tags": ["testing"], "addedSprint": 1, **retired},
        ],
        "roadmap": {
            "plannedSprintCount": 3,
            "sizingRationale": "",
            "sprints": [{"n": n, "slug": slug, "title": slug, "state": state} for n, slug, state in roadmap],
        },
        "ledger": [
            {"n": 1, "slug": "shelf", "outcome": "completed", "closedAt": "2026-03-01", "git": {"startCommit": None}}
        ],
        "previousSprint": {"n": 1, "slug": "shelf", "outcome": "completed", "summary": "Shelves."},
        "activeSprint": sprint if tasks else None,
        "debt": [
            {"id": "debt-1", "title": "Far", "origin": 1, "priority": "low", "status": "deferred", "targetSprint": 9},
            {"id": "D2", "origin": "sprint 1", "detail": "Old", "severity": "high", "addedSprint": 1, "source": "qa"},
            {"id": "D3", "detail": "Gone", "resolution": "Fixed.", "disposition": "fixed", "resolvedSprint": 1},
        ],
        "handoff": {
            "nextAction": "execute_task",
            "nextTaskId": None,
            "blockers": [
                "Ask legal.",
                {"code": "x", "object": "T2.1", "reason": "Why", "remedyCommand": "kyro status"},
            ],
            "note": "é" * 30_000,
            "lastUpdated": AT,
        },
        "remediations": [{"id": "R-001", "path": "archive/remediations/remediation-001.json", "commitment": "a"}],
        "certifications": [{"id": "C-001", "path": "archive/certifications/c.json", "commitment": "b"}],
        "x": {"kept": True},
    } | fields


def mid_sprint():
    return old_state(
        with_material_digest(passed("T2.1", files_to_touch=["../lib/a.ts", "src/"], x="kept")),
        passed("T1.1", evidence=evidence(validation=["npm test", "By eye."], files_changed=["../a", "docs/"], x=1)),
        disposed("T3", "deferred", {"kind": "debt", "id": "debt-1"}, evidence=evidence()),
        disposed("T4", "deferred", {"kind": "sprint", "id": "9"}),
        disposed("T5", "superseded", {"kind": "task", "id": "T8"}),
        disposed("T6", "cancelled"),
        disposed("T7", "blocked", status="blocked", evidence=evidence()),
        old_task("T8", depends_on=["T2.1"], files_to_touch=["../lib/a.ts", "src/"]),
    )


def workspace(root, state, settings="project.json", **fields):
    project = Project(root)
    project.write(f".agents/kyro/{settings}", json.dumps({"schemaVersion": 4, **fields}))
    project.write(".agents/kyro/scopes/shop/sprint.json", json.dumps(state))
    return project


def lost(old, new, place=""):
    """The places where `new` lacks or changes something in `old`."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [gone for key in old for gone in lost(old[key], new.get(key, ...), f"{place}.{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(new) >= len(old):
        return [gone for index, item in enumerate(old) for gone in lost(item, new[index], f"{place}[{index}]")]
    return [] if old == new else [place]


def read_everything(project):
    for read in READS:
        assert project.text(*read.split())
        project.ok(*read.split())


def test_a_sprint_in_progress_opens_with_its_status_derived(tmp_path):
    project = workspace(tmp_path, mid_sprint())
    read_everything(project)
    for number in ("T2.1", "T1.1", "T3", "T4", "T5", "T6", "T7", "T8"):
        assert number in project.text("next", "--task", number)
    brief = project.ok("next")
    assert (brief["status"], brief["nextTaskId"], brief["openDebtCount"]) == ("blocked", "T8", 1)
    assert [rule["id"] for rule in brief["conventions"]] == ["c-7"]


def test_a_write_changes_only_derived_values_and_keeps_foreign_files(tmp_path):
    project = workspace(tmp_path, mid_sprint(), team={"minPackageVersion": "6.0.0"})
    project.write(".agents/kyro/local.json", '{"schemaVersion": 4, "git": {"commitOnSprintClose": true}}')
    foreign = ["scopes/shop/qa/report.md", "work/w/work.json", "validation.json", "scopes/shop/archive/remediations/r"]
    paths = [project.write(f".agents/kyro/{name}", "theirs") for name in foreign]
    project.ok("rule", "add", "--rule", "Smile.", "--global")
    project.ok("scope", "set-active", "shop", "--yes")
    derived = {".status", ".activeSprint.phases[0].status", ".handoff.nextTaskId", ".handoff.lastUpdated"}
    assert set(lost(mid_sprint(), project.state())) == derived
    assert [key for key in project.state() if key in mid_sprint()] == list(mid_sprint())
    assert json.loads((project.home / "project.json").read_bytes())["team"] == {"minPackageVersion": "6.0.0"}
    assert json.loads((project.home / "local.json").read_bytes())["git"] == {"commitOnSprintClose": True}
    follow_to_the_end(project)
    assert {path.read_text() for path in paths} == {"theirs"}


def test_a_sprint_with_dispositions_closes_as_partial_and_is_archived_whole(tmp_path):
    project = workspace(tmp_path, mid_sprint())
    follow_to_the_end(project)
    project.ok("doctor", "--artifacts")
    state = project.state()
    assert [(entry["n"], entry["outcome"]) for entry in state["ledger"]] == [(1, "completed"), (2, "partial")]
    assert state["x"] == {"kept": True}
    archived = json.loads((project.sprint_file().parent / state["ledger"][1]["snapshot"]).read_bytes())
    assert lost(mid_sprint()["activeSprint"]["phases"][0]["tasks"][:6], archived["phases"][0]["tasks"]) == []


@pytest.mark.parametrize("change", [{"description": "More."}, {"title": "Other"}, {"evidence": evidence(summary="2")}])
def test_a_pass_whose_material_changed_needs_another_review(tmp_path, change):
    project = workspace(tmp_path, old_state(with_material_digest(passed("T1")) | change))
    assert project.route() == ("review_task", "T1")
    project.ok("review", "T1", "--verdict", "pass")
    assert "reviewedMaterialDigest" in project.task("T1")["pastVerdicts"][0]


def test_a_pass_over_evidence_with_fields_left_out_stands(tmp_path):
    task = passed("T1", evidence={"summary": "Done.", "validation": "By eye.", "by": "maker", "recordedAt": AT})
    del task["scenario_refs"]
    project = workspace(tmp_path, old_state(with_material_digest(task)))
    assert project.route() == ("qa_or_close", None)


def test_a_pass_older_than_its_evidence_needs_another_review(tmp_path):
    project = workspace(tmp_path, old_state(passed("T1", evidence=evidence(recordedAt="2026-03-02T11:00:00.000Z"))))
    assert project.route() == ("review_task", "T1")


def test_an_old_pass_is_sealed_by_the_first_write_and_falls_with_a_later_edit(tmp_path):
    project = workspace(tmp_path, old_state(passed("T1")))
    project.ok("debt", "add", "--title", "More")
    assert project.route() == ("qa_or_close", None)
    with project.editing() as state:
        find(state, "T1")["description"] = "Something else."
    assert project.route() == ("review_task", "T1")


@pytest.mark.parametrize("dependency", [disposed("T1", "cancelled"), old_task("T0"), old_task("T1", depends_on=["T2"])])
def test_a_task_that_waits_in_vain_is_led_on(tmp_path, dependency):
    project = workspace(tmp_path, old_state(dependency, old_task("T2", depends_on=["T1"])))
    assert "resolve_blocker" in follow_to_the_end(project)


@pytest.mark.parametrize("slug", ["Till and bags", "till/bags", "../../../../../till"])
def test_a_sprint_whose_slug_is_no_file_name_closes_into_its_own_archive(tmp_path, slug):
    state = old_state(passed("T1"))
    state["activeSprint"]["slug"] = slug
    project = workspace(tmp_path, state)
    project.ok("close-sprint", "--yes")
    assert len(list(project.sprint_file().parent.glob("archive/sprint-002-*.*"))) == 3
    project.ok("doctor", "--artifacts")


def test_a_completed_scope_is_done_despite_its_debt(tmp_path):
    project = workspace(tmp_path, old_state(completion=COMPLETION))
    read_everything(project)
    assert (project.ok("status")["status"], project.route()) == ("completed", ("done", None))


def test_a_reopened_scope_plans_a_sprint_past_the_cancelled_ones(tmp_path):
    state = old_state(completionHistory=[{"reopenedAt": AT, "by": "maker", "reason": "More", "completion": COMPLETION}])
    state["handoff"]["nextAction"] = "plan_sprint"
    project = workspace(tmp_path, state)
    assert follow_to_the_end(project).count("plan_sprint") == 1
    assert [entry["n"] for entry in project.state()["ledger"]] == [1, 4]


@pytest.mark.parametrize("status", [{"status": "retired"}, {}])
def test_a_retired_scope_is_read_and_never_written(tmp_path, status):
    retirement = {**status, "reason": "Replaced.", "retiredAt": AT, "supersededBy": "mall", "planDigest": "c"}
    project = workspace(tmp_path, old_state(retirement=retirement))
    read_everything(project)
    assert project.ok("status")["status"] == "retired"
    project.refused("SCOPE_RETIRED", "debt", "add", "--title", "More")


def test_a_single_settings_file_is_read_and_split_when_written(tmp_path):
    principle = {"id": "P1", "rule": "Be kind.", "severity": "non-negotiable"}
    settings = {"activeScope": "shop", "principles": [principle], "execution": {"delegationEnabled": True}}
    project = workspace(tmp_path, mid_sprint(), "kyro.json", **settings)
    project.write(".agents/kyro/scopes/mall/sprint.json", json.dumps(mid_sprint() | {"scope": "mall"}))
    before = project.ok("next")
    assert (before["scope"], before["principles"], before["delegationEnabled"]) == ("shop", [principle], True)
    project.ok("check", "add", "--run", "exit 0")
    project.ok("scope", "set-active", "mall", "--yes")
    after = project.ok("next")
    assert (after["scope"], after["principles"], after["delegationEnabled"]) == ("mall", [principle], True)
    assert not {"activeScope", "execution"} & json.loads((project.home / "project.json").read_bytes()).keys()


@pytest.mark.parametrize("words", ["status", "next", "scope inspect", "doctor", "debt add --title Later"])
def test_a_pass_that_falls_to_an_edit_of_the_file_is_named_with_its_cause(project, words):
    project.plan(task("T1"), task("T2"))
    project.finish("T1")
    project.finish("T2")
    assert "what was reviewed" not in project.text(*words.split())
    with project.editing() as state:
        evidence = find(state, "T2")["evidence"]
        evidence["recordedAt"] = evidence["recordedAt"].replace("Z", "+00:00")
    assert "no longer holds what was reviewed: T2\n" in project.text(*words.split())
