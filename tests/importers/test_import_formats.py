"""What each importer reads."""

import json
import shutil

import pytest

from tests.importers.sources import SAMPLES, imported

COUNTS = {
    "speckit/worldtides": (31, 31),
    "speckit/commit-based-tasks": (47, 47),
    "openspec/change-stacking": (22, 0),
    "openspec/nextrush": (34, 34),
    "openspec/obsidian-context": (36, 28),
    "taskmaster/resourcer": (20, 8),
    "taskmaster/typosentinel": (34, 21),
    "taskmaster/skill-porter": (10, 10),
    "backlog/astromotion": (4, 3),
    "backlog/perceptron": (13, 7),
    "backlog/backlog-md-subset": (22, 20),
    "beads/translarr": (78, 36),
    "beads/light-session": (15, 12),
}
SPEC = """# Feature Specification: Search

### User Story 1 - Find a book (Priority: P2)

A reader finds a book by its title.

1. **Given** a book, **When** its title is typed, **Then** it is listed.

## Requirements

- **FR-001**: Search MUST ignore case.
- **SC-001**: Nine searches in ten succeed.
"""
TASKS = """## Phase 1: Setup

- [P] tasks can run together
- [X] T001 Create `src/index.py`
- [ ] T002 [P] [US1] Rank results (depends on T001)
  - Newest first
- [ ] All contracts have tests
"""
DOCUMENT = """# Library

A catalogue for a small library.

## Functional requirements

- FR-1: Members must be able to reserve a book.
  - Given a book on loan, when it is reserved, then the member is queued.
- Export loans (Priority: low)
- Print labels

## Non-functional requirements

| ID | Requirement | Priority |
|---|---|---|
| NFR-1 | A search answers in a second | High |

## Constraints

It shall run on the present server. The budget is small.

## Out of scope

- Payments
"""


@pytest.mark.parametrize("path", [".", "specs", "specs/001-search", "specs/001-search/tasks.md"])
def test_spec_kit(project, path):
    project.write("specs/001-search/spec.md", SPEC)
    project.write("specs/001-search/tasks.md", TASKS)
    answer, state, tasks = imported(project, path)
    assert answer["source"] == {"format": "speckit", "tasks": 2, "done": 1}
    assert answer["notes"] == [
        "the source links no task to FR-001. To see how to link one: kyro analyze --matrix",
        "not imported from tasks.md: lines 3, 7\n3: [P] tasks can run together\n7: [ ] All contracts have tests",
        "these headings were not kept, though text under them was imported: Requirements",
    ]
    assert [(r["id"], r["priority"]) for r in state["spec"]["requirements"]] == [("US1", "should"), ("FR-001", "must")]
    assert state["spec"]["scenarios"][0]["when"] == "its title is typed"
    assert state["successCriteria"] == ["SC-001: Nine searches in ten succeed."]
    assert tasks["T001"]["files_to_touch"] == ["src/index.py"]
    keys = ("depends_on", "parallel", "scenario_refs", "description")
    assert [tasks["T002"][key] for key in keys] == [["T001"], True, ["US1-S1"], "Newest first"]


def test_several_features_are_named_and_one_without_tasks_is_to_be_planned(project):
    project.write("specs/001-a/spec.md", SPEC)
    project.write("specs/002-b/spec.md", SPEC)
    assert "specs/001-a, specs/002-b" in project.refused("INVALID_INPUT", "import", ".")["message"]
    assert project.ok("import", "specs/002-b")["nextAction"] == "plan_sprint"


def test_openspec_keeps_progress_with_a_task_that_is_renumbered(project):
    change = "openspec/changes/add-search"
    delta = "## ADDED Requirements\n### Requirement: Find\nIt SHALL find.\n#### Scenario: Hit\n"
    project.write(f"{change}/specs/search/spec.md", delta + "- **WHEN** asked\n- **THEN** it lists\n- **AND** counts\n")
    project.write(f"{change}/tasks.md", "## 1. Core\n- [ ] 1.1 Index\n  - [~] 1.1.1 Stem\n")
    project.write("openspec/changes/archive/2025-01-01-old/tasks.md", "- [x] 1.1 Old\n")
    _, state, tasks = imported(project, ".")
    assert [state["spec"]["scenarios"][0][key] for key in ("given", "then")] == ["Hit", "it lists and counts"]
    assert list(tasks) == ["T1.1", "T1.1.1"]
    project.finish("T1.1")
    project.write(f"{change}/tasks.md", "## 1. Core\n- [ ] 1.1 Plan\n- [ ] 1.2 Index\n")
    *_, tasks = imported(project, change)
    assert {t["title"]: t["status"] for t in tasks.values()} == {"Index": "done", "Stem": "pending", "Plan": "pending"}


def test_task_master_tags_and_subtasks(project):
    subtasks = [{"id": 1, "title": "A"}, {"id": 2, "title": "B", "dependencies": [1]}]
    rows = [{"id": 1, "title": "One"}, {"id": "2", "title": "Two", "dependencies": ["1"], "subtasks": subtasks}]
    project.write("tasks/tasks.json", json.dumps({"master": {"tasks": rows[:1]}, "next": {"tasks": rows}}))
    assert "tasks/tasks.json#next" in project.refused("INVALID_INPUT", "import", ".")["message"]
    answer, _, tasks = imported(project, "tasks/tasks.json#next")
    assert (answer["scope"], answer["source"]["tasks"]) == ("next", 2)
    waits = {name: set(task["depends_on"]) for name, task in tasks.items()}
    assert waits == {"T1": set(), "T2.1": {"T1"}, "T2.2": {"T1", "T2.1"}, "T2": {"T1", "T2.1", "T2.2"}}


def test_backlog_md(project):
    project.write("backlog/config.yml", "project_name: Shop\nstatuses: [Idea, Building, Shipped]\n")
    project.write("backlog/completed/back-4.1 - A.md", "---\nid: BACK-4.1\ntitle: A\nstatus: Shipped\n---\n")
    front = (
        "---\nid: BACK-4.10\ntitle: >-\n  Long\n  title\nstatus: Building\nassignee: @me\ndependencies: [task-4.1]\n"
    )
    body = "---\n## Description\n\nWhy.\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 Works\n<!-- AC:END -->\n"
    project.write("backlog/tasks/back-4.10 - B.md", front + body)
    project.write("backlog/drafts/draft-1 - C.md", "---\nid: draft-1\n---\n")
    answer, _, tasks = imported(project, "backlog")
    assert answer["source"] == {"format": "backlog", "tasks": 2, "done": 1}
    assert answer["notes"][0] == "drafts/ is not live work; skipped 1 file"
    keys = ("title", "status", "description", "acceptance_criteria", "depends_on")
    assert [tasks["BACK-4.10"][key] for key in keys] == ["Long title", "in_progress", "Why.", ["Works"], ["BACK-4.1"]]


def test_beads(project):
    def issue(name, kind="related", other="b-1", **fields):
        return {"id": name, "title": name, "dependencies": [{"type": kind, "depends_on_id": other}], **fields}

    lines = [
        issue("b-1", "blocks", "b-5", issue_type="epic"),
        issue("b-2", "parent-child", priority=3),
        issue("b-3", status="tombstone"),
        issue("b-4", status="closed", close_reason="Won't fix"),
        issue("b-5", priority=0),
        {"_type": "memory", "value": "Not work."},
    ]
    project.write(".beads/issues.jsonl", "\n".join(map(json.dumps, lines)))
    answer, state, tasks = imported(project, ".beads")
    assert answer["source"] == {"format": "beads", "tasks": 4, "done": 1}
    phases = {phase["title"]: [task["id"] for task in phase["tasks"]] for phase in state["activeSprint"]["phases"]}
    assert phases == {"Tasks": ["b-5", "b-4"], "b-1": ["b-2"]}
    assert (tasks["b-2"]["depends_on"], tasks["b-4"]["disposition"]["kind"]) == (["b-5"], "cancelled")
    for fact in ("b-3 was deleted", "taken as cancelled", "line 6 is a memory", "related b-1", "close_reason"):
        assert fact in " ".join(answer["notes"])


def test_a_document_gives_what_it_states_and_asks_the_rest(project):
    project.write("needs.md", DOCUMENT)
    answer, state, _ = imported(project, "needs.md")
    spec = state["spec"]
    assert [(r["id"], r["statement"], r["category"], r.get("priority")) for r in spec["requirements"]] == [
        ("FR-1", "Members must be able to reserve a book.", "functional", "must"),
        ("R1", "Export loans", "functional", "could"),
        ("R2", "Print labels", "functional", None),
        ("NFR-1", "A search answers in a second", "non-functional", "must"),
        ("R3", "It shall run on the present server.", "constraint", "must"),
    ]
    assert (spec["scenarios"][0]["requirement"], spec["nonGoals"]) == ("FR-1", ["Payments"])
    assert answer["nextAction"] == "clarify"
    assert "Print labels" in spec["openQuestions"][1]
    for _ in spec["openQuestions"]:
        project.ok("clarify", "--question", "1", "--answer", "No.")
    project.write(
        "needs.md", DOCUMENT.replace("- Export", "- It must lend.\n- Export").replace("\n\n## Con", "\n## Con")
    )
    answer = project.ok("import", "needs.md")
    assert (answer["added"], answer["updated"], answer["nextAction"]) == (["R4"], [], "plan_sprint")


def test_a_folder_leads_to_its_requirements_and_no_break_spaces_are_spaces(project):
    project.write("Requirements.md", DOCUMENT.replace(" ", "\u00a0"))
    _, state, _ = imported(project, ".")
    assert (len(state["spec"]["requirements"]), state["spec"]["nonGoals"]) == (5, ["Payments"])


def test_plain_text(project):
    project.write("needs.txt", "CONSTRAINTS:\nIt must be free\nIt should be small\n\nFeatures\n\u2022 Search\n")
    _, state, _ = imported(project, "needs.txt")
    found = [(r["statement"], r.get("category")) for r in state["spec"]["requirements"]]
    assert found == [("It must be free", "constraint"), ("It should be small", "constraint"), ("Search", None)]


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the samples are not part of the repository")
@pytest.mark.parametrize("sample", COUNTS)
@pytest.mark.slow
def test_a_real_sample_reads_the_same_from_windows_and_reaches_a_close(project, sample):
    source = shutil.copytree(SAMPLES / sample, project.root / "source", copy_function=shutil.copyfile)
    answer, state, _ = imported(project, "source")
    assert answer["source"] == dict(
        zip(("format", "tasks", "done"), (sample.split("/")[0], *COUNTS[sample]), strict=True)
    )
    for file in filter(lambda path: path.is_file(), source.rglob("*")):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    again, state_again, _ = imported(project, "source")
    assert (again["source"], state_again) == (answer["source"], state)
    project.commit()
    while answer["nextAction"] == "execute_task":
        answer = project.finish(answer["nextTaskId"])
    project.ok("close-sprint", "--yes")
    project.ok("doctor")
