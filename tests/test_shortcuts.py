"""What Kyro skips for speed, tried where skipping could change an answer."""

import errno
import json
import os
import tracemalloc

import pytest

from kyro.store import jsonfile
from kyro.store.load import load_state
from kyro.store.workspace import Workspace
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


def test_undo_is_not_spoilt_through_another_name_of_the_state_file(project, tmp_path):
    project.plan()
    (copy := tmp_path / "backup.json").hardlink_to(project.sprint_file())
    project.ok("debt", "add", "--title", "Mine")
    copy.write_text("{}")
    project.ok("undo", "--yes")
    assert project.state()["debt"] == []


def test_undo_works_where_the_file_system_has_no_hard_links(project, monkeypatch):
    def refuse(*paths):
        raise OSError(errno.EPERM, "no hard links")

    monkeypatch.setattr(os, "link", refuse)
    project.plan()
    planned = project.sprint_file().read_bytes()
    project.ok("debt", "add", "--title", "Mine")
    project.ok("undo", "--yes")
    assert project.sprint_file().read_bytes() == planned


@pytest.mark.parametrize("size", [0, 1, jsonfile.PIECE_BYTES - 1, jsonfile.PIECE_BYTES, 2 * jsonfile.PIECE_BYTES + 1])
def test_a_file_holds_only_its_own_bytes_whole(tmp_path, size):
    file, data = tmp_path / "file", b"a" * size
    assert not jsonfile.holds(file, data)
    file.write_bytes(data)
    others = {data[:-1], data + b"a", data[:-1] + b"b", b"b" + data[1:]} - {data}
    assert jsonfile.holds(file, data)
    assert not any(jsonfile.holds(file, other) for other in others)


def test_a_program_that_reads_again_and_again_is_left_holding_one_state(project):
    project.plan(*(task(f"T{n}") for n in range(1, 301)))
    workspace, held = Workspace(project.root), []
    tracemalloc.start()
    for _ in range(10):
        load_state(workspace, *workspace.scopes())
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] < 2 * held[0]
