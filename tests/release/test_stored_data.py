"""What users stored with the release opens whole, and their work goes on from there."""

import json
import re

import pytest

from tests.release import workspaces
from tests.release.facts import SNAPSHOTS, released
from tests.release.inputs import WORKER


@pytest.fixture
def in_place(tmp_path, home):
    return workspaces.unpack(released("workspace_mid_sprint"), tmp_path / "shop")


@pytest.fixture(params=["in place", "in a clone"])
def shop(request, in_place, tmp_path):
    return in_place if request.param == "in place" else workspaces.clone(in_place, tmp_path / "clone")


@pytest.fixture
def killed(tmp_path, home):
    return workspaces.unpack(released("workspace_killed_run"), tmp_path / "killed")


def column(rows, key):
    return [row[key] for row in rows]


def standings(project):
    return {task["id"]: (task["standing"], task["proof"]) for task in project.ok("status", "full")["tasks"]}


def assert_healthy(project):
    assert "FAIL" not in column(project.ok("doctor", "--artifacts")["checks"], "status")


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    elif path[-1] not in ("lastUpdated", "schemaVersion"):
        yield path, value


def test_it_opens_with_its_tasks_and_its_history(shop):
    before = shop.snapshot()
    assert_healthy(shop)
    status = shop.ok("status", "full")
    assert standings(shop) == {"T1": ("passed", "proven"), "T2": ("in_review", "proven"), "T3": ("in_progress", None)}
    assert (status["activeSprint"]["slug"], status["nextAction"], status["warnings"]) == ("second", "review_task", [])
    assert [(entry["slug"], entry["outcome"]) for entry in status["ledger"]] == [("first", "shipped")]
    assert shop.snapshot() == before


def test_its_records_are_there(shop):
    assert column(shop.ok("rule", "list")["rules"], "rule") == ["Prices are whole cents."]
    assert column(shop.ok("adr", "list")["adrs"], "title") == ["Keep the stock in files"]
    assert column(shop.ok("decision", "list")["decisions"], "decision") == ["One currency"]
    assert column(shop.ok("check", "list")["checks"], "run") == ["test -f README.md"]
    assert "No index" in column(shop.ok("debt", "list")["debt"], "title")
    assert "Keep the stock in files" in column(shop.ok("recall", "stock")["hits"], "title")
    stored = [json.loads(line) for path in shop.home.glob("trace/*/*") for line in path.read_bytes().splitlines()]
    assert sorted(column(shop.ok("trace")["events"], "ts")) == sorted(column(stored, "ts")) != []


def test_personal_learnings_and_settings_are_there(in_place):
    learnings = in_place.ok("learn", "list", "--all")["learnings"]
    assert {row["text"]: (row["sightings"], row["paths"]) for row in learnings} == {
        "Round once, at the total.": (3, []),
        "Print the date.": (1, ["receipt.txt"]),
    }
    assert "Round once, at the total." in column(in_place.ok("next", "--task", "T3")["learnings"], "text")
    assert column(in_place.ok("config", "show", "run.jobs")["settings"], "value") == [3]


def test_undo_reverts_the_last_changes_that_the_release_made(in_place):
    assert column(in_place.ok("debt", "list")["debt"], "title") == ["No index", "No refunds"]
    assert in_place.ok("undo", "--yes")["undone"]["command"] == "debt add"
    assert column(in_place.ok("debt", "list")["debt"], "title") == ["No index"]
    assert in_place.ok("undo", "--yes")["undone"]["command"] == "learn add"
    assert column(in_place.ok("learn", "list", "--all")["learnings"], "id") == ["L1"]
    assert_healthy(in_place)


def test_a_new_write_can_be_undone(shop):
    before = shop.ok("debt", "list")["debt"]
    shop.ok("debt", "add", "--title", "New")
    shop.ok("undo", "--yes")
    assert shop.ok("debt", "list")["debt"] == before


def test_writes_lose_nothing_that_was_stored(shop):
    before = shop.snapshot() | {path: path.read_bytes() for path in shop.home.glob(".local/learnings.json")}
    shop.ok("debt", "add", "--title", "New")
    shop.ok("rule", "add", "--rule", "New", "--global")
    shop.ok("learn", "add", "New.")
    shop.ok("config", "set", "run.maxSteps", "9")
    for path, content in before.items():
        if "archive" in path.parts:
            assert path.read_bytes() == content, path
        elif path.suffix == ".json":
            assert set(leaves(json.loads(content))) <= set(leaves(json.loads(path.read_bytes()))), path
        else:
            assert set(content.splitlines()) <= set(path.read_bytes().splitlines()), path
    assert_healthy(shop)


def test_the_started_task_gets_exactly_its_own_files(shop):
    if not (shop.root / "receipt.txt").exists():
        workspaces.start_the_receipt(shop)
    evidence = shop.ok("record-evidence", "T3", "--summary", "Made the receipt.")["evidence"]
    assert sorted(evidence["files_changed"]) == sorted(evidence["fingerprint"]) == ["README.md", "receipt.txt"]


def test_the_sprint_goes_on_to_a_close_and_verifies(shop):
    first = shop.git("rev-list", "--max-parents=0", "HEAD")
    shop.ok("review", "T2", "--verdict", "pass")
    workspaces.start_the_receipt(shop)
    shop.ok("record-evidence", "T3", "--summary", "Made the receipt.")
    assert shop.ok("review", "T3", "--verdict", "pass")["nextAction"] == "qa_or_close"
    shop.ok("close-sprint", "--summary", "It sells.", "--yes")
    assert column(shop.ok("status", "full")["ledger"], "outcome") == ["shipped", "shipped"]
    verified = {(task["sprintN"], task["id"]): task["result"] for task in shop.ok("verify", "--base", first)["tasks"]}
    assert verified == dict.fromkeys([(1, "T1"), (2, "T1"), (2, "T2"), (2, "T3")], "proven")
    assert_healthy(shop)


def test_evidence_from_the_release_still_notices_a_changed_file(shop):
    shop.write("till.txt", "Changed since.\n")
    shop.refused("EVIDENCE_STALE", "review", "T2", "--verdict", "pass")


def test_the_merge_driver_that_the_release_registered_still_merges(in_place):
    in_place.commit()
    for branch in ("ours", "theirs"):
        in_place.git("checkout", "-q", "-b", branch, "main")
        in_place.ok("debt", "add", "--title", branch)
        in_place.commit()
    in_place.git("merge", "-q", "--no-edit", "ours")
    assert set(column(in_place.ok("debt", "list")["debt"], "title")) == {"No index", "No refunds", "ours", "theirs"}


def assert_a_run_finishes(project):
    committed = project.git("rev-parse", "HEAD")
    assert project.ok("run", "--command", WORKER, "--approve", "close")["stopped"] == "done"
    log = project.git("log", "--reverse", "--format=%(trailers:key=Kyro-Task,valueonly)")
    assert re.findall(r"T\d", log) == ["T1", "T2", "T3"]
    assert project.git("merge-base", committed, "HEAD") == committed
    assert project.git("status", "--porcelain", "--", ".", ":!.agents") == ""
    assert column(project.ok("verify", "--base", f"{committed}~1")["tasks"], "result") == ["proven"] * 3
    assert_healthy(project)


def test_a_killed_run_resumes_with_its_unfinished_work(killed):
    assert_healthy(killed)
    assert standings(killed)["T1"] == ("passed", "proven")
    assert_a_run_finishes(killed)
    assert killed.git("show", "HEAD:draft.txt") == "half"


def test_a_clone_finishes_what_a_killed_run_committed(killed, tmp_path):
    assert_a_run_finishes(workspaces.clone(killed, tmp_path / "clone"))


def test_no_snapshot_names_a_folder_of_a_machine():
    texts = {path.name: path.read_text() for path in SNAPSHOTS.iterdir()}
    assert [name for name, text in texts.items() if re.search(r"/(tmp|home|root|Users|var)/", text)] == []
