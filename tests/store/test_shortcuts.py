"""Stamped bytes are not validated again. That must never change an answer."""

import json

import pytest

from tests.support import find, task


def routes(project):
    """The second read is of stamped bytes, if the first could stamp them."""
    return {project.route() for _ in range(2)} | {tuple(map(project.ok("status").get, ("nextAction", "nextTaskId")))}


def test_a_route_stored_by_hand_is_never_believed(project):
    project.plan(task("T1"), task("T2"))
    with project.editing() as state:
        state["handoff"] |= {"nextAction": "review_task", "nextTaskId": "T2"}
    assert routes(project) == {("execute_task", "T1")}


def test_a_marker_written_by_hand_stops_the_work(project):
    project.plan()
    with project.editing() as state:
        find(state, "T1")["context"] = "[NEEDS CLARIFICATION: Tax?]"
    assert routes(project) == {("clarify", None)}
    project.refused("CLARIFICATION_REQUIRED", "start", "T1")


def test_a_marker_that_a_verb_adds_stops_the_work_and_one_in_evidence_does_not(project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Removed [NEEDS CLARIFICATION: Tax?]")
    assert routes(project) == {("review_task", "T1")}
    assert project.ok("debt", "add", "--title", "Add [NEEDS CLARIFICATION: Tax?]")["nextAction"] == "clarify"
    project.refused("CLARIFICATION_REQUIRED", "review", "T1", "--verdict", "pass")


def test_of_two_tasks_with_one_id_the_brief_shows_the_one_that_is_ready(project):
    project.plan(task("T1"), task("T2"))
    project.finish("T1")
    with project.editing() as state:
        find(state, "T2")["id"] = "T1"
    project.ok("debt", "add", "--title", "Stores the route")
    assert project.ok("next")["taskTitle"] == "Do T2"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_in_another_encoding_are_read_every_time(project, encoding):
    project.plan()
    for file in (project.sprint_file(), project.home / "project.json"):
        file.write_text(json.dumps(json.loads(file.read_bytes())), encoding=encoding)
    assert routes(project) == {("execute_task", "T1")}


def test_half_a_character_in_one_scope_stops_no_read_and_a_write_shows_where_it_is(project):
    project.plan()
    project.plan(scope="blog")
    with project.editing() as state:
        state["title"] = "Cut \ud83d"
    assert len(project.ok("status")["scopes"]) == 2
    assert "Cut \\ud83d" in project.refused("INVALID_INPUT", "start", "T1", "--scope", "shop")["message"]


@pytest.mark.parametrize("number", [10**30 + 1, 2**100, -(2**63) - 1, 2**64 - 1, 1e-7, 0.00005, 1e16])
def test_a_number_that_kyro_does_not_know_keeps_its_value_and_spelling(project, number):
    project.plan()
    with project.editing() as state:
        state["theirs"] = number
    lines = set()
    for title in ("Read as a person wrote it", "Read as Kyro wrote it"):
        project.ok("status")
        project.ok("debt", "add", "--title", title)
        assert repr(project.state()["theirs"]) == repr(number)
        lines |= {line for line in project.sprint_file().read_text().splitlines() if "theirs" in line}
    assert len(lines) == 1
