"""Criteria, the links to them, and the text around them."""

import pytest

from kyro.importers.steps import UNSTATED, criterion
from tests.importers.sources import BACKLOG_TASK, KIRO_REQUIREMENTS, SOURCES, imported, write

REQUIREMENTS, TASKS = ".kiro/specs/fees/requirements.md", ".kiro/specs/fees/tasks.md"


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
@pytest.mark.parametrize(
    ("text", "when", "then"),
    [
        (
            "WHEN the cart is full, THE Shop SHALL add and then pay",
            "the cart is full",
            "THE Shop SHALL add and then pay",
        ),
        ("IF I open the cart THE owner of the shop SHALL know", "I open the cart", "THE owner of the shop SHALL know"),
        ("WHEN a, the b THEN it is free", "a, the b", "it is free"),
    ],
)
def test_letter_case_does_not_change_how_a_criterion_is_split(case, text, when, then):
    assert criterion(case(text)) == (UNSTATED, case(when), case(then))


def test_kiro_has_other_requirements_links_to_all_and_comments(project):
    project.write(REQUIREMENTS, f"{KIRO_REQUIREMENTS}\n## Non-Functional Requirements\n\n- It must take 10 ms\n")
    comment = "  <!-- - [ ] 1.1 old _Requirements: 1.1_ -->"
    project.write(
        TASKS, f"- [ ] 1. A\n{comment}\n- [ ] 2. B\n  - _Requirements: All_\n- [ ] 3. C\n  - _Requirements: most_\n"
    )
    answer, state, tasks = imported(project)
    assert state["spec"]["requirements"][-1]["category"] == "non-functional"
    assert (tasks["T1"]["description"], tasks["T1"]["scenario_refs"]) == ("", [])
    assert tasks["T2"]["scenario_refs"] == ["R1-S1", "R1-S2", "R2-S1", "R2-S2", "R3-S1", "NFR-1-S1"]
    assert [note for note in answer["notes"] if " cites " in note] == ['task 3 cites "most"; no link was made of that']


def test_a_criterion_keeps_its_written_number_and_is_named_if_no_task_delivers_it(project):
    project.write(REQUIREMENTS, "### Requirement 1\n\n1. It SHALL add\n4. It SHALL log\n")
    project.write(TASKS, "- [ ] 1. Add _Requirements: 1.1_\n")
    assert "no task delivers these scenarios: R1-S4." in project.text("import", ".")


def test_renumbering_reopens_nothing_and_a_later_rewording_finds_its_scenario(project):
    write(project, SOURCES["kiro"])
    project.write(TASKS, "- [ ] 1. Waive _Requirements: 2.1, 2.2, 9.9_\n- [ ] 2. Log\n  - Depends on task 1\n")
    project.ok("import", ".")
    project.finish("T1")
    project.finish("T2")
    inserted = KIRO_REQUIREMENTS.replace("1. THE Shop", "1. It SHALL greet\n2. THE Shop").replace("2. IF", "3. IF")
    project.write(REQUIREMENTS, inserted)
    project.write(TASKS, "- [ ] 2. Waive _Requirements: 2.2, 2.3_\n- [ ] 3. Log\n  - Depends on task 2\n")
    answer, _, tasks = imported(project, ".", "--yes")
    assert (answer["reopenedTaskIds"], tasks["T1"]["scenario_refs"]) == ([], ["R2-S1", "R2-S2"])
    assert "R2-S1 is R2-S1-2, R2-S2 is R2-S1, R2-S3 is R2-S2" in answer["notes"][0]
    project.write(REQUIREMENTS, inserted.replace("above 50", "above 80"))
    answer = project.ok("import", ".", "--yes")
    assert (answer["added"], answer["updated"], answer["reopenedTaskIds"]) == ([], ["R2-S1"], ["T1", "T2"])


def test_a_passed_task_that_left_the_source_is_named(project):
    write(project, SOURCES["kiro"])
    project.write(TASKS, "- [ ] 1. Report _Requirements: 3_\n- [ ] 2. Show\n")
    project.ok("import", ".")
    project.finish("T1")
    project.write(REQUIREMENTS, KIRO_REQUIREMENTS.partition("### Requirement 3")[0])
    project.write(TASKS, "- [ ] 2. Show\n")
    shown = project.text("import", ".")
    assert "kept on record: T1 (passed)" in shown
    assert "task:T1 scenario_refs\n  - R3-S1" in shown


def test_a_translated_marker_is_asked_and_its_answer_stands(project):
    needs = "- **FR-001**: Filtra [ACLARAR: ¿qué campos?]\n- **FR-002**: Ver [FAQ: ¿cómo?](faq.md) [nota: x]\n"
    write(project, {"specs/1/spec.md": needs, "specs/1/tasks.md": "- [ ] T001 Uno FR-001\n"})
    assert project.ok("import", ".")["nextAction"] == "clarify"
    assert project.ok("clarify", "--question", "¿qué campos?", "--answer", "precio")["openQuestions"] == []
    assert imported(project)[1]["spec"]["requirements"][0]["statement"] == "Filtra precio"


def test_backlog_md_keeps_text_among_the_criteria_and_calls_nothing_lost_that_it_kept(project):
    description = (
        "## Description\n<!-- SECTION:DESCRIPTION:BEGIN -->\n## Why\nAsked.\n<!-- SECTION:DESCRIPTION:END -->\n"
    )
    criteria = "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Shown\n\n## Findings\nSlow.\n<!-- AC:END -->\n"
    project.write("backlog/tasks/task-1 - Fee.md", BACKLOG_TASK.partition("## ")[0] + description + criteria)
    answer, _, tasks = imported(project)
    assert tasks["task-1"]["context"].endswith(".md.\n\n## Findings\nSlow.")
    assert [note for note in answer["notes"] if note.startswith("not imported")] == []
