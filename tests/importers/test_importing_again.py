"""Importing a source that has changed: what is shown, what needs confirmation, and what is kept."""

import json

import pytest

from kyro import Kyro
from kyro.app.calling import call
from kyro.commands.importing import import_backlog
from kyro.domain.digests import digest
from tests.importers.sources import KIRO_REQUIREMENTS, KIRO_TASKS, SOURCES, imported, matrix, write

REQUIREMENTS, TASKS = ".kiro/specs/fees/requirements.md", ".kiro/specs/fees/tasks.md"


@pytest.fixture
def started(project):
    write(project, SOURCES["kiro"])
    project.ok("import", ".")
    for name in ("T2.1", "T3.1"):
        project.finish(name)
    return project


def edit(project, name, old, new):
    text = (project.root / name).read_text()
    assert old in text
    project.write(name, text.replace(old, new))


def changed(part):
    return [f"{change['target']} {change['field']}" for change in part["changes"]]


def test_open_work_follows_the_source_without_a_question_and_the_difference_is_shown(started):
    edit(started, TASKS, "Ask the designer", "Ask the owner\n\n- [ ] 4. Mail it _Requirements: 3.1_")
    edit(started, REQUIREMENTS, "a report of fees", "a list of fees")
    shown = started.text("import", ".")
    assert "task:T2 description\n  - - Ask the designer\n  + - Ask the owner" in shown
    assert "+ As an owner, I want a list of fees." in shown
    assert "confirmation" not in shown
    assert matrix(started)["R3"] == ("open", ["T4"])


def test_passed_work_is_reworded_and_reopened_only_on_confirmation_and_keeps_its_evidence(started):
    passed = started.task("T2.1", "fees")
    edit(started, TASKS, "Round to cents", "Round to euros")
    before = started.snapshot()
    assert "They reopen T2.1, T3.1" in started.text("import", ".")
    started.ok("import", ".", "--yes", "--dry-run")
    assert started.snapshot() == before
    answer, state, tasks = imported(started, ".", "--yes")
    assert (changed(answer), answer["unconfirmed"]["changes"]) == (["task:T2.1 description"], [])
    assert answer["reopenedTaskIds"] == state["specEvolution"][-1]["voided"] == ["T2.1", "T3.1"]
    task = tasks["T2.1"]
    assert (task["status"], task["evidence"], task["pastVerdicts"]) == (
        "pending",
        passed["evidence"],
        [passed["verdict"]],
    )
    assert started.ok("import", ".")["updated"] == []


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [(REQUIREMENTS, "above 50", "above 80"), (REQUIREMENTS, "order more", "return"), (TASKS, "9.9", "3.1")],
)
def test_a_pass_never_counts_for_wording_that_it_was_not_held_to(started, name, old, new):
    before = matrix(started), started.state("fees")["spec"]
    edit(started, name, old, new)
    assert started.ok("import", ".")["unconfirmed"]["reopenedTaskIds"] == ["T3.1"]
    assert (matrix(started), started.state("fees")["spec"]) == before
    Kyro(started.root).import_backlog(".", confirm=True)
    assert matrix(started)["R2"] == ("open", ["T3.1"])


def test_what_left_the_source_goes_on_confirmation_and_can_come_back(started):
    started.write(REQUIREMENTS, KIRO_REQUIREMENTS.partition("### Requirement 3")[0])
    edit(started, TASKS, KIRO_TASKS[KIRO_TASKS.index("  - [ ]* 2.2") : KIRO_TASKS.index("  - Ask")], "")
    waiting = changed(started.ok("import", ".")["unconfirmed"])
    assert waiting == ["requirement:R3 removed", "scenario:R3-S1 removed", "task:T2.2 cancelled"]
    assert "R3" in matrix(started)
    answer, _, tasks = imported(started, ".", "--yes")
    assert (changed(answer), answer["reopenedTaskIds"]) == (waiting, [])
    assert (tasks["T2.2"]["disposition"]["kind"], list(matrix(started))) == ("cancelled", ["R1", "R2"])
    write(started, SOURCES["kiro"])
    assert "disposition" not in imported(started)[2]["T2.2"]


def test_a_link_that_the_source_drops_goes_and_one_made_here_stays(started):
    started.ok("scenario", "link", "--task", "T2.2", "--scenario", "R3-S1")
    edit(started, TASKS, "Validates: Requirements 1.1", "Validates: Requirements 1.2")
    assert imported(started)[2]["T2.2"]["scenario_refs"] == ["R3-S1", "R1-S2"]


def test_a_changed_parent_reaches_its_open_children_and_reopens_none(started):
    started.amend(tasks=[{"id": "T2.2", "description": "Mine."}])
    edit(started, TASKS, "Ask the designer", "Ask the owner")
    answer, _, tasks = imported(started)
    assert answer["unconfirmed"]["changes"] == []
    assert ("Ask the owner" in tasks["T2.2"]["context"], tasks["T2.2"]["description"]) == (True, "Mine.")


@pytest.mark.parametrize(("reply", "status"), [("y", "pending"), ("n", "done")])
def test_a_person_at_a_terminal_sees_the_changes_and_is_asked(started, reply, status):
    edit(started, TASKS, "Round to cents", "Round to euros")
    asked = []
    [command] = import_backlog.declarations
    call(command, started.root, {"path": "."}, surface="cli", prompt=lambda text: asked.append(text) or reply)
    assert ["+ - Round to euros" in question for question in asked] == [True]
    assert started.task("T2.1", "fees")["status"] == status


def test_a_task_as_the_first_release_stored_it_keeps_an_edit_and_gains_its_origin(project):
    project.write("tasks.json", json.dumps({"tasks": [{"id": 1, "title": "One"}]}))
    project.ok("import", ".")
    row = {"title": "One", "description": "", "context": "", "acceptance_criteria": ["One"], "parallel": False}
    row |= {"files_to_touch": [], "depends_on": [], "scenario_refs": []}
    with project.editing("taskmaster") as state:
        source = {"id": "1", "status": "pending", "digest": digest(row)[:12]}
        state["activeSprint"]["phases"][0]["tasks"][0].update(context="Mine.", source=source)
    answer, _, tasks = imported(project)
    assert (answer["added"], tasks["T1"]["context"]) == ([], "Imported from tasks.json.\n\nMine.")


def test_a_file_that_was_imported_as_a_document_stays_one(project):
    project.write("docs/requirements.md", KIRO_REQUIREMENTS)
    first = project.ok("import", "docs")
    project.write("docs/tasks.md", KIRO_TASKS)
    again = project.ok("import", "docs")
    assert (again["scope"], again["added"]) == (first["scope"], [])
    assert "not read: tasks.md" in again["notes"]
    assert project.ok("import", "docs", "--scope", "fees")["source"]["format"] == "kiro"
