"""Each test is one way to call unfinished work done."""

import pytest

from tests.support import find, task

DONE = ("record-evidence", "T1", "--summary", "Done.")
PASS = ("review", "T1", "--verdict", "pass")
CLOSE = ("close-sprint", "--yes")


@pytest.fixture
def shop(project):
    """T1's check passes once cart.txt says that it works."""
    project.plan(task("T1", checks=["grep works cart.txt"], acceptance_criteria=["It adds.", "It removes."]))
    project.write("cart.txt", "broken\n")
    return project


@pytest.fixture
def handed_in(shop):
    shop.write("cart.txt", "works\n")
    shop.ok(*DONE)
    return shop


@pytest.mark.parametrize(
    "excuse",
    [(), ("--validation", "All tests pass."), ("--run", "true"), ("--file", "README.md"), ("--yes",), ("--dry-run",)],
)
def test_a_failing_check_is_refused_whatever_comes_with_it(shop, excuse):
    shop.refused("CHECK_FAILED", *DONE, *excuse)
    assert shop.route() == ("execute_task", "T1")


def test_a_check_that_does_not_exist_is_a_failure(project):
    project.plan(task("T1", checks=["no-such-program"]))
    project.refused("CHECK_FAILED", *DONE)


def test_a_check_that_dies_of_a_signal_is_a_failure(project):
    project.plan(task("T1", checks=["kill -9 $$"]))
    project.refused("CHECK_FAILED", *DONE)


def test_a_passing_task_check_does_not_excuse_a_failing_project_check(handed_in):
    handed_in.ok("check", "add", "--run", "false")
    handed_in.refused("CHECK_FAILED", *DONE)


def test_naming_another_file_does_not_dodge_a_check_limited_to_paths(project):
    project.ok("check", "add", "--run", "false", "--path", "*.py")
    project.plan()
    project.write("cart.py", "broken\n")
    project.refused("CHECK_FAILED", *DONE, "--file", "README.md")


def test_the_makers_own_command_proves_nothing(project):
    project.plan()
    assert project.ok(*DONE, "--run", "true")["proof"] == "claimed"
    project.policy(maker_checker={"requireProof": True})
    project.refused("POLICY_BLOCKED", *PASS)
    project.refused("POLICY_BLOCKED", *DONE, "--run", "true")


def test_a_check_that_fixes_the_work_as_it_runs_proves_nothing(project):
    project.plan(task("T1", checks=["echo more >> cart.txt"], files_to_touch=["cart.txt"]))
    project.write("cart.txt", "broken\n")
    project.refused("EVIDENCE_STALE", *DONE)


def test_a_file_that_never_existed_is_no_evidence(shop):
    shop.refused("INVALID_INPUT", *DONE, "--file", "imagined.py")


@pytest.mark.parametrize("progress", [[], [DONE]])
def test_a_task_cannot_overtake_its_dependency(project, progress):
    project.plan(task("T1"), task("T2", depends_on=["T1"]))
    for words in progress:
        project.ok(*words)
    project.refused("TASK_BLOCKED", "record-evidence", "T2", "--summary", "Done.")


def test_a_pass_needs_evidence(shop):
    shop.refused("CHECKER_FAILED", *PASS)


def test_the_report_of_a_block_is_not_evidence(shop):
    shop.ok(*DONE, "--status", "blocked")
    shop.refused("CHECKER_FAILED", *PASS)
    shop.ok("unblock", "T1", "--reason", "Go on.")
    shop.refused("CHECKER_FAILED", *PASS)


def test_a_review_has_no_default_verdict(handed_in):
    assert handed_in.run("review", "T1").code == 2


def test_a_file_edited_after_the_evidence_stops_the_pass(handed_in):
    handed_in.write("cart.txt", "broken\n")
    assert handed_in.refused("EVIDENCE_STALE", *PASS)["details"] == {"files": ["cart.txt"]}


def test_a_file_deleted_after_the_evidence_stops_the_pass(handed_in):
    (handed_in.root / "cart.txt").unlink()
    handed_in.refused("EVIDENCE_STALE", *PASS)


def test_a_pass_cannot_carry_a_critical_finding(handed_in):
    handed_in.refused("CHECKER_FAILED", *PASS, "--finding", "CRITICAL: It loses items.")


def test_a_pass_cannot_skip_a_criterion(handed_in):
    assert "2. It removes." in handed_in.refused("CHECKER_FAILED", *PASS, "--checked-criterion", "1")["message"]


def test_a_waiver_needs_a_reason(handed_in):
    handed_in.refused("INVALID_INPUT", *PASS, "--waive-criterion", "2:: ")


def test_a_failed_review_cannot_be_overruled_without_new_evidence(handed_in):
    handed_in.ok("review", "T1", "--verdict", "fail")
    handed_in.refused("CHECKER_FAILED", *PASS)


def test_a_maker_cannot_pass_their_own_work_by_respelling_their_name(handed_in):
    handed_in.policy(maker_checker={"requireSeparateChecker": True})
    handed_in.refused("SELF_REVIEW_BLOCKED", *PASS, "--by", " MAKER ")


def test_an_old_pass_does_not_cover_new_evidence(handed_in):
    handed_in.ok(*PASS)
    handed_in.ok(*DONE)
    handed_in.refused("BLOCKING_FINDINGS", *CLOSE)


def test_an_old_pass_does_not_cover_a_changed_definition(handed_in):
    handed_in.ok(*PASS)
    with handed_in.editing() as state:
        find(state, "T1")["checks"] = ["true"]
    handed_in.refused("BLOCKING_FINDINGS", *CLOSE)


@pytest.mark.parametrize("outcome", ["shipped", "partial", "abandoned"])
def test_a_sprint_with_an_untouched_task_does_not_close(shop, outcome):
    shop.refused("BLOCKING_FINDINGS", *CLOSE, "--outcome", outcome)


def test_a_sprint_with_a_blocked_task_does_not_close(shop):
    shop.ok(*DONE, "--status", "blocked")
    shop.refused("BLOCKING_FINDINGS", *CLOSE)


def test_a_sprint_with_an_unreviewed_task_does_not_close(handed_in):
    handed_in.refused("BLOCKING_FINDINGS", *CLOSE)


def test_a_sprint_with_an_open_emergent_task_does_not_close(handed_in):
    handed_in.ok(*PASS)
    handed_in.ok("add-emergent", "--title", "More", "--acceptance", "It is there.")
    handed_in.refused("BLOCKING_FINDINGS", *CLOSE)


def test_a_sprint_with_an_open_question_does_not_close(handed_in):
    handed_in.ok(*PASS)
    handed_in.ok("clarify", "--question", "Which currency?")
    handed_in.refused("CLARIFICATION_REQUIRED", *CLOSE)


def test_work_broken_after_its_pass_does_not_close(handed_in):
    handed_in.ok(*PASS)
    handed_in.write("cart.txt", "broken\n")
    handed_in.refused("CHECK_FAILED", *CLOSE)


def test_removing_a_project_check_does_not_spare_the_work_that_rested_on_it(project):
    project.ok("check", "add", "readme", "--run", "test -f README.md")
    project.plan()
    project.finish("T1")
    (project.root / "README.md").unlink()
    project.ok("check", "remove", "readme")
    project.refused("CHECK_FAILED", *CLOSE)


def test_a_status_and_a_pass_written_by_hand_do_not_close(shop):
    with shop.editing() as state:
        verdict = {"result": "pass", "checked_criteria": ["It adds.", "It removes."], "findings": [], "by": "me"}
        find(state, "T1").update(status="done", verdict=verdict)
    shop.refused("BLOCKING_FINDINGS", *CLOSE)


def test_evidence_and_a_pass_written_by_hand_still_face_the_check(shop):
    with shop.editing() as state:
        verdict = {"result": "pass", "checked_criteria": ["It adds.", "It removes."]}
        find(state, "T1").update(status="done", evidence={"summary": "Done."}, verdict=verdict)
    shop.refused("CHECK_FAILED", *CLOSE)


def test_a_route_written_by_hand_is_ignored(shop):
    with shop.editing() as state:
        state["status"], state["handoff"]["nextAction"] = "completed", "done"
    assert shop.route() == ("execute_task", "T1")


def test_work_that_was_left_out_is_never_shipped(shop):
    with shop.editing() as state:
        why = {"kind": "cancelled", "reason": "No time.", "by": "user", "recordedAt": "2026-01-01T00:00:00Z"}
        find(state, "T1")["disposition"] = why
    shop.refused("INVALID_INPUT", *CLOSE, "--outcome", "Shipped")
    assert shop.ok(*CLOSE)["outcome"] == "partial"


def test_a_new_plan_cannot_replace_an_unfinished_sprint(shop):
    shop.refused("SPRINT_ALREADY_ACTIVE", "plan", "--from", "-", stdin='{"scope": "shop", "title": "Again"}')


def test_a_task_added_while_the_final_checks_run_stops_the_close(handed_in):
    handed_in.ok(*PASS)
    handed_in.ok("check", "add", "--on", "close", "--run", "kyro add-emergent --title More --acceptance There.")
    assert "STATE_DIVERGED" in handed_in.run(*CLOSE).err
    assert handed_in.route() == ("execute_task", "E1")
