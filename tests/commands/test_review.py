import pytest

from tests.support import task

DONE = ("record-evidence", "T1", "--summary", "Done.")
PASS = ("review", "T1", "--verdict", "pass")
FAIL = ("review", "T1", "--verdict", "fail", "--finding", "critical:It loses items.")


@pytest.fixture
def shop(project):
    project.plan(task("T1", acceptance_criteria=["It adds.", "It uses `std::io`."]))
    project.ok(*DONE)
    return project


def test_criteria_are_named_by_number_or_by_retyped_text(shop):
    verdict = shop.ok(*PASS, "--checked-criterion", "1", "--waive-criterion", "it uses std::io.::Not Rust.")["verdict"]
    assert verdict["checked_criteria"] == ["It adds."]
    assert verdict["waived_criteria"] == [{"criterion": "It uses `std::io`.", "reason": "Not Rust."}]


def test_a_pass_that_names_none_covers_all_that_are_not_waived(shop):
    assert shop.ok(*PASS, "--waive-criterion", "2::Not Rust.")["verdict"]["checked_criteria"] == ["It adds."]


@pytest.mark.parametrize(
    "more",
    [("--checked-criterion", "3"), ("--finding", "bad"), ("--checked-criterion", "1", "--waive-criterion", "1::no")],
)
def test_a_verdict_that_makes_no_sense_is_refused(shop, more):
    shop.refused("INVALID_INPUT", *PASS, *more)


def test_a_failure_sent_twice_counts_once(shop):
    shop.ok(*FAIL)
    assert shop.ok(*FAIL)["next"]["nextTaskReview"]["failedRounds"] == 1


def test_the_third_failure_blocks_until_a_person_unblocks(shop):
    for words in (FAIL, DONE, FAIL, DONE, FAIL):
        shop.ok(*words)
    assert shop.route() == ("resolve_blocker", None)
    for words in (DONE, ("start", "T1"), (*DONE, "--status", "blocked")):
        assert "kyro unblock T1" in shop.refused("TASK_BLOCKED", *words)["remedy"]
    brief = shop.text("unblock", "T1", "--reason", "Items may repeat.")
    assert "Items may repeat." in brief
    assert "It loses items." in brief
    shop.ok(*DONE)
    assert shop.ok(*FAIL)["status"] == "pending"


def test_a_makers_block_clears_with_new_evidence(shop):
    assert shop.ok(*DONE, "--status", "blocked")["nextAction"] == "resolve_blocker"
    assert shop.ok(*DONE)["nextAction"] == "review_task"
    shop.refused("INVALID_INPUT", "unblock", "T1", "--reason", "Why not.")


def test_a_digest_ties_the_verdict_to_what_the_preview_showed(shop):
    digest = shop.ok(*PASS, "--dry-run")["digest"]
    shop.ok(*DONE, "--notes", "Changed since.")
    shop.refused("REVIEW_REQUEST_DIVERGED", *PASS, "--digest", digest)


def test_the_policy_can_guard_or_block_a_review(shop):
    blocked = {"review_task": {"level": "blocked"}}
    shop.policy(operations=blocked)
    shop.refused("POLICY_BLOCKED", *PASS, "--yes")
    shop.policy(operations=blocked, allow=["review_task"])
    shop.refused("CONFIRMATION_REQUIRED", *PASS)
    assert shop.ok(*PASS, "--yes")["nextAction"] == "qa_or_close"


def test_the_policy_cannot_loosen_a_guard(shop):
    shop.ok(*PASS)
    shop.policy(operations={"close_sprint": {"level": "tool_owned"}})
    shop.refused("CONFIRMATION_REQUIRED", "close-sprint")
