"""What Kyro skips for speed, tried where skipping could change an answer."""

import errno
import hashlib
import json
import mmap
import os
import tracemalloc
from contextlib import ExitStack

import psutil
import pytest

from kyro.store import jsonfile
from kyro.store.load import load_state
from kyro.store.stamps import read_cache, write_cache
from kyro.store.workspace import Workspace
from kyro.verbs import known_changes
from kyro.worktree import checkout, differences
from tests.support import Project, find, task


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


def test_an_edit_that_keeps_a_reviewed_files_size_and_date_is_the_next_tasks_work(project, monkeypatch):
    monkeypatch.setattr(known_changes, "SETTLED_AFTER_NS", 0)
    project.plan(task("T1"), task("T2"))
    file = project.write("price.txt", "10\n")
    project.finish("T1")
    assert "price.txt" in (project.home / ".cache" / known_changes.CACHE).read_text()
    before = file.stat()
    file.write_text("99\n")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert project.ok("record-evidence", "T2", "--summary", "Made.")["evidence"]["files_changed"] == ["price.txt"]


def test_a_write_that_leaves_no_sign_reaches_the_evidence_and_the_close(project, monkeypatch):
    monkeypatch.setattr(known_changes, "SETTLED_AFTER_NS", 0)
    project.plan(task("T1"), task("T2", files_to_touch=["mine.txt"]))
    with ExitStack() as stack:
        files = [stack.enter_context(project.write(name, "10").open("r+b")) for name in ("mine.txt", "other.txt")]
        views = [stack.enter_context(mmap.mmap(file.fileno(), 0)) for file in files]
        for view in views:
            view[:] = b"11"
        project.finish("T1")
        for view in views:
            view[:] = b"99"
    project.finish("T2", "--file", "mine.txt")
    assert project.task("T2")["evidence"]["fingerprint"] == {"mine.txt": hashlib.sha256(b"99").hexdigest()}
    assert project.ok("close-sprint", "--yes")["unreviewedFiles"] == ["other.txt"]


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


def test_a_file_too_new_to_trust_its_date_is_not_remembered(project, monkeypatch):
    monkeypatch.setattr(known_changes, "SETTLED_AFTER_NS", 3600 * 10**9)
    project.plan()
    project.write("price.txt", "10\n")
    project.finish("T1")
    assert not (project.home / ".cache" / known_changes.CACHE).exists()


def test_undo_works_where_the_file_system_has_no_hard_links(project, monkeypatch):
    def refuse(*paths):
        raise OSError(errno.EPERM, "no hard links")

    monkeypatch.setattr(os, "link", refuse)
    project.plan()
    planned = project.sprint_file().read_bytes()
    project.ok("debt", "add", "--title", "Mine")
    project.ok("undo", "--yes")
    assert project.sprint_file().read_bytes() == planned


def files_in_evidence(project, task_id):
    return project.ok("record-evidence", task_id, "--summary", "Made.")["evidence"]["files_changed"]


@pytest.fixture
def remembering(project, monkeypatch):
    """T1 has changed one file and added one, and both are committed and in the cache."""
    monkeypatch.setattr(known_changes, "SETTLED_AFTER_NS", 0)
    project.write("old.txt", "10\n")
    project.commit()
    project.plan(task("T1"), task("T2"), task("T3"))
    project.write("old.txt", "11\n")
    project.write("new.txt", "11\n")
    project.commit()
    project.finish("T1")
    assert files_in_evidence(project, "T2") == []
    return project


@pytest.mark.parametrize("name", ["old.txt", "new.txt"])
@pytest.mark.parametrize("then", [("status",), ("add", "."), ("commit", "-am", "More")])
@pytest.mark.parametrize("content", ["99\n", None])
def test_a_change_to_a_remembered_file_is_found_wherever_git_holds_it(remembering, name, then, content):
    remembering.write(name, content) if content else (remembering.root / name).unlink()
    remembering.git(*then)
    is_as_the_sprint_found_it = (name, content) == ("new.txt", None)
    assert files_in_evidence(remembering, "T3") == ([] if is_as_the_sprint_found_it else [name])


def test_an_edit_that_a_clean_filter_hides_from_git_is_found(project, monkeypatch):
    monkeypatch.setattr(known_changes, "SETTLED_AFTER_NS", 0)
    project.git("config", "filter.first.clean", "head -n 1")
    project.write(".gitattributes", "*.nb filter=first\n")
    project.commit()
    project.plan(task("T1"), task("T2"))
    project.write("a.nb", "code\noutput\n")
    project.commit()
    project.finish("T1")
    project.write("a.nb", "code\nother output\n")
    project.git("add", "a.nb")
    assert files_in_evidence(project, "T2") == ["a.nb"]


@pytest.mark.parametrize("others", [1, differences.MOST_PATHS_NAMED])
def test_a_binary_file_that_was_only_touched_is_no_change(project, others):
    touched = [project.root / f"{n}.png" for n in range(others)] + [project.write("deps.lock", "10\n")]
    project.write(".gitattributes", "*.lock -diff\n")
    for file in (*touched[:-1], edited := project.root / "z.png"):
        file.write_bytes(b"\0old")
    project.commit()
    project.plan()
    for file in touched:
        os.utime(file, (1, 1))
    edited.write_bytes(b"\0new")
    assert files_in_evidence(project, "T1") == checkout.uncommitted(project.root) == ["z.png"]


def test_a_scope_is_measured_from_its_own_start_whichever_was_recorded_last(remembering):
    remembering.plan(scope="blog")
    remembering.write("post.txt", "Hello\n")
    for _ in range(2):
        for scope, task_id in (("blog", "T1"), ("shop", "T3")):
            answer = remembering.ok("record-evidence", task_id, "--summary", "Made.", "--scope", scope)
            assert answer["evidence"]["files_changed"] == ["post.txt"]


def test_a_refusal_leaves_no_git_running(remembering):
    before = psutil.Process().children()
    remembering.refused("TASK_NOT_FOUND", "record-evidence", "T9", "--summary", "Made.")
    assert set(psutil.Process().children()) <= set(before)


def test_git_reads_no_file_that_is_remembered(remembering):
    assert "--numstat" not in remembering.run("record-evidence", "T3", "--summary", "Made.", "-v").err


def misremember(workspace, digest):
    cache = read_cache(workspace, known_changes.CACHE)
    assert cache["files"].keys() == {"old.txt", "new.txt"}
    files = {path: [row, version, digest] for path, (row, version, _) in cache["files"].items()}
    write_cache(workspace, known_changes.CACHE, cache | {"files": files})


def test_a_cache_that_someone_committed_hides_nothing(remembering, tmp_path):
    workspace, honest = Workspace(remembering.root), remembering.task("T1")["evidence"]["fingerprint"]["new.txt"]
    remembering.write("new.txt", "99\n")
    remembering.commit()
    remembering.ok("checkpoint", "task-complete", "T3")
    misremember(workspace, honest)
    remembering.git("add", "--force", str(workspace.cache))
    remembering.commit()
    remembering.git("clone", "-q", ".", str(tmp_path / "clone"))
    assert files_in_evidence(Project(tmp_path / "clone"), "T3") == ["new.txt"]


def test_a_digest_that_is_remembered_wrongly_gives_no_task_the_file_of_another(remembering):
    misremember(Workspace(remembering.root), "0" * 64)
    assert files_in_evidence(remembering, "T3") == []


@pytest.mark.parametrize("others", [1, differences.MOST_PATHS_NAMED])
def test_only_line_endings_are_no_change_among_few_files_or_many(project, others):
    same, edited = [f"same-{n}.txt" for n in range(others)], ["!x.txt", "[a].txt"]
    for name in (*same, *edited):
        project.write(name, "10\n")
    project.commit()
    project.plan()
    for name in (*same, *edited):
        (project.root / name).write_bytes(b"99\n" if name in edited else b"10\r\n")
    assert files_in_evidence(project, "T1") == edited


def test_other_tasks_uncommitted_tests_cost_no_calls_to_git(project):
    def calls_to_git(tests):
        for n in range(tests):
            project.write(f"tests/test_{n}.py", "def test_a():\n    assert 1\n")
        project.finish("T1")
        return project.run("record-evidence", "T2", "--summary", "Made.", "-v").err.count(" git args=")

    project.plan(task("T1"), task("T2"))
    assert 0 < calls_to_git(1) == calls_to_git(20)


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


@pytest.mark.skipif(os.name != "posix", reason="needs a file without the right to run")
def test_a_block_starts_no_git(remembering, tmp_path, monkeypatch):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "git").touch()
    monkeypatch.setenv("PATH", str(tmp_path / "broken"))
    assert remembering.ok("record-evidence", "T3", "--summary", "No key.", "--status", "blocked")["status"] == "blocked"
