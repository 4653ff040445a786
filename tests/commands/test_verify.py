import json
import re
import shutil

import pytest
from junitparser import JUnitXml

from kyro.store.stamps import stamp, stamp_file
from kyro.store.workspace import Workspace
from tests.support import Project, task

CHECK = "test ! -e broken"


def results(data):
    return {(task["scope"], task["id"]): task["result"] for task in data["tasks"]}


def failing(project, *words):
    result = project.run("verify", *words, "--json")
    assert result.code == 1, result
    return json.loads(result.out)


def ship(project, scope="shop"):
    project.plan(task("T1", checks=[CHECK]), scope=scope)
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    project.commit()


def test_a_shared_command_runs_once_and_nothing_tracked_changes(project, tmp_path):
    count = f"echo ran >> {tmp_path}/count"
    project.plan(task("T1", checks=[count]), task("T2", checks=[count]), task("T3"), task("T4", checks=["false"]))
    for name in ("T1", "T2", "T3"):
        project.finish(name)
    project.commit()
    (tmp_path / "count").unlink()
    result = project.run("verify")
    assert result.code == 0
    assert "3 tasks: 0 proven, 2 checked, 1 claimed, 0 failed. 1 command run." in result.out
    assert f"[1/1] running: {count}" in result.err
    assert (tmp_path / "count").read_text() == "ran\n"
    assert project.git("status", "--porcelain") == ""


def test_a_failure_names_every_task_on_it_in_every_scope_and_the_rest_still_run(project):
    project.plan(task("T1", checks=[CHECK]), task("T2", checks=["true"]))
    project.finish("T1")
    project.finish("T2")
    project.plan(task("T1", checks=[CHECK]), scope="bar")
    project.ok("scope", "set-active", "bar", "--yes")
    project.finish("T1")
    project.write("broken", "")
    answer = failing(project)
    assert answer["error"]["message"] == "not verified: bar sprint 1 T1, shop sprint 1 T1"
    assert [run["passed"] for run in answer["data"]["runs"]] == [False, True]
    assert results(failing(project, "--scope", "bar")["data"]) == {("bar", "T1"): "failed"}


def test_a_failed_close_check_fails(project):
    project.plan()
    project.finish("T1")
    project.ok("check", "add", "--run", "false", "--on", "close")
    assert "project check" in project.refused("CHECK_FAILED", "verify")["message"]


def test_a_claimed_task_fails_only_when_the_policy_requires_proof(project):
    project.plan()
    project.finish("T1", "--run", "true")
    assert results(project.ok("verify")) == {("shop", "T1"): "claimed"}
    project.policy(maker_checker={"requireProof": True})
    assert "T1" in project.refused("CHECK_FAILED", "verify")["message"]


def test_a_check_taken_out_by_hand_after_the_review_voids_the_pass_and_warns(project):
    project.plan(task("T1", checks=[CHECK]))
    project.finish("T1")
    with project.editing() as state:
        edited = state["activeSprint"]["phases"][0]["tasks"][0]
        edited["checks"], edited["evidence"]["runs"] = [], []
    project.write(stamp_file(Workspace(project.root), project.sprint_file()), stamp(project.sprint_file().read_bytes()))
    report = project.text("verify")
    assert "no valid pass, so not verified: T1" in report
    assert "0 tasks" in report


@pytest.mark.parametrize(("name", "key"), [("scopes/shop/sprint.json", "ledger"), ("project.json", "checks")])
def test_a_stamp_does_not_vouch_for_a_malformed_file(project, name, key):
    project.plan()
    path = project.home / name
    path.write_text(json.dumps(json.loads(path.read_text()) | {key: 7}))
    forged = stamp_file(Workspace(project.root), path)
    project.write(forged, stamp(path.read_bytes()))
    assert "malformed" in json.dumps(failing(project)["data"]["checks"])


def test_a_closed_sprint_runs_again_only_if_it_closed_since_the_base(project):
    ship(project)
    project.write("broken", "")
    assert project.ok("verify")["runs"] == project.ok("verify", "--base", "HEAD")["runs"] == []
    assert results(failing(project, "--base", "HEAD^")["data"]) == {("shop", "T1"): "failed"}


def test_a_workspace_below_the_top_of_the_repository_is_compared_with_its_own_base(project):
    inner = Project(project.root / "app")
    inner.write(".agents/kyro/project.json", (project.home / "project.json").read_bytes())
    ship(inner)
    assert inner.ok("verify", "--base", "HEAD")["tasks"] == []
    assert results(inner.ok("verify", "--base", "HEAD^")) == {("shop", "T1"): "proven"}


def test_an_edited_archive_fails_its_digest(project):
    ship(project)
    next(project.home.glob("scopes/shop/archive/*.md")).write_text("All was well.")
    assert "shop sprint 1" in project.refused("INVALID_PROJECT_STATE", "verify")["message"]


@pytest.mark.parametrize("loss", ["scope", "entry", "digests"])
def test_closed_history_that_the_base_had_cannot_be_dropped(project, loss):
    ship(project)
    with project.editing() as state:
        if loss == "digests":
            del state["ledger"][0]["checkpoint"], state["ledger"][0]["checkpointSha256"]
        else:
            state["ledger"] = []
    if loss == "scope":
        shutil.rmtree(project.sprint_file().parent)
    project.ok("verify")
    assert "shop history" in project.refused("INVALID_PROJECT_STATE", "verify", "--base", "HEAD")["message"]


def test_an_archive_without_digests_is_held_to_the_base_apart_from_line_endings(project):
    ship(project)
    with project.editing() as state:
        del state["ledger"][0]["checkpoint"], state["ledger"][0]["checkpointSha256"]
    project.commit()
    story = next(project.home.glob("scopes/shop/archive/*.md"))
    story.write_bytes(story.read_bytes().replace(b"\n", b"\r\n"))
    project.ok("verify", "--base", "HEAD")
    story.write_text("All was well.")
    assert "shop history" in failing(project, "--base", "HEAD")["error"]["message"]


def test_mending_state_that_the_base_had_damaged_passes(project):
    ship(project)
    whole = project.sprint_file().read_bytes()
    project.sprint_file().write_text("{")
    project.commit()
    project.sprint_file().write_bytes(whole)
    assert results(project.ok("verify", "--base", "HEAD")) == {("shop", "T1"): "proven"}


def test_an_unknown_base_or_a_missing_workspace_is_refused(project, tmp_path):
    assert "fetch" in project.refused("INVALID_INPUT", "verify", "--base", "nowhere")["remedy"]
    Project(tmp_path / "empty").refused("INVALID_PROJECT_STATE", "verify")


@pytest.fixture
def noisy(project):
    """Its state and its check's output hold what XML forbids and what GitHub obeys."""
    check = f": '\n::notice::a'; {CHECK} || {{ cat broken; false; }}"
    project.plan(task("T1", title="a,b::c ##[group]", checks=[check]), task("T2"))
    project.finish("T1")
    project.finish("T2")
    project.write("broken", b"<&]]>\0\x1b\xff\xef\xbf\xbf 100%\n::add-mask::x\r :\x01:debug::y\nz #\x01#[error]w")
    return project


def test_junit_is_valid_whatever_a_check_prints(noisy):
    assert noisy.run("verify", "--junit", "out/kyro.xml").code == 1
    (suite,) = JUnitXml.fromfile(str(noisy.root / "out/kyro.xml"))
    failed, claimed = (case for case in suite if not case.is_passed)
    assert (suite.failures, suite.skipped) == (1, 1)
    assert "T1" in failed.name and "<&]]>" in failed.result[0].text
    assert "T2" in claimed.name and claimed.is_skipped


def test_the_only_workflow_commands_are_the_annotations(noisy):
    result = noisy.spawn("verify", "--github")
    lines = re.split(r"[\r\n]", result.out + result.err)
    error, warning = (line for line in lines if line.lstrip().startswith("::") or "##[" in line)
    assert error.startswith("::error title=shop sprint 1 T1%3A a%2Cb%3A%3Ac ##[group]::")
    assert "100%25%0A::add-mask::x" in error
    assert warning == "::warning title=shop sprint 1 T2%3A Do T2::claimed: no check ran"
