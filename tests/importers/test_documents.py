"""What a plain document's statements become: their subjects, labels, objective and questions."""

import json

import pytest

from kyro.domain.digests import digest
from tests.importers.sources import imported


def read(project, text):
    project.write("prd.md", f"# Shop\n\n{text}")
    return imported(project, "prd.md")[1]


def statements(state):
    return [need["statement"] for need in state["spec"]["requirements"]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("- Login\n  - must lock\n  - may offer SSO", ["Login must lock", "Login may offer SSO"]),
        ("- Account\n  - Login:\n    - Users must sign in", ["Account: Login: Users must sign in"]),
        ("- Login\n  - must lock\n  - by email", ["Login\n- by email", "Login must lock"]),
        (
            "- It must export.\n  - must zip\n  - Rows must sort",
            ["It must export.", "It must export: must zip", "Rows must sort"],
        ),
        ("- Story 2 (Priority: low): As an admin I want reports.", ["As an admin I want reports."]),
        ("- Story pages must load", ["Story pages must load"]),
    ],
)
def test_a_statement_has_its_subject_and_no_label(project, text, expected):
    assert statements(read(project, f"## Requirements\n\n{text}\n")) == expected


@pytest.mark.parametrize(
    ("text", "objective"),
    [
        ("## Background\n\nBuyers phone us.", "Deliver Shop."),
        ("Today, buyers phone us.", "Deliver Shop."),
        ("## The problem\n\nBuyers phone us.\n\n## Purpose\n\nSell online.", "Sell online."),
    ],
)
def test_a_present_problem_is_no_objective(project, text, objective):
    assert read(project, f"{text}\n\n## Requirements\n\n- It must sell.\n")["objective"] == objective


def test_the_question_about_priorities_says_how_to_set_them(project):
    question = read(project, "## Requirements\n\n- Reports\n")["spec"]["openQuestions"][0]
    assert 'R1 "Reports"' in question
    assert "kyro clarify --from" in question
    ranked = [{"id": "R1", "statement": "Reports", "priority": "must"}]
    project.write(
        "a.json", json.dumps({"resolutions": [{"target": {"text": "1"}, "answer": "Must.", "requirements": ranked}]})
    )
    project.ok("clarify", "--from", "a.json")
    assert imported(project, "prd.md")[1]["spec"]["requirements"][0]["priority"] == "must"


def test_what_the_first_release_stored_is_neither_added_nor_asked_again(project):
    state = read(
        project, "## Requirements\n\n- Story 1: Reports\n  - daily\n- Login\n  - must lock\n\n## Goals\n\n- Sales\n"
    )
    old = [{"statement": "Story 1: Reports\n- daily"}, {"statement": "must lock", "priority": "must"}]
    asked = ['Is each of these a must, a should or a could: "Story 1: Reports"?']
    with project.editing(state["scope"]) as stored:
        stored["spec"]["openQuestions"] = asked
        for need, row in zip(stored["spec"]["requirements"], old, strict=True):
            need.update(row, priority="could", source={"id": "", "digest": digest(row)[:12]})
    answer, state, _ = imported(project, "prd.md")
    assert (answer["added"], state["spec"]["openQuestions"]) == ([], asked)
    assert statements(state) == ["Reports\n- daily", "Login must lock"]
    assert [need["priority"] for need in state["spec"]["requirements"]] == ["could", "could"]
