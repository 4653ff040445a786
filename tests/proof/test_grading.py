"""What evidence holds besides its grade, and what the policy makes of the grade."""

import pytest

from tests.proof.shop import BREAK_LABEL, MEAN, PYTEST, RECORD, TEST_MEAN, apply, begin, stock
from tests.support import task

PASS = ("review", "T1", "--verdict", "pass")


def test_a_criterion_is_tied_to_a_test_that_ran_and_passed(project):
    stock(project).plan(task("T1", kind="feature", acceptance_criteria=["A mean.", "A total.", "Speed."]))
    skipped = "\n\ndef test_speed():\n    __import__('pytest').skip()\n"
    apply(project, [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN + skipped)])
    for tie, fault in {"4=test_mean": "no criterion", "1=test_maen": "no test named", "3=test_speed": "skip"}.items():
        assert fault in project.refused("INVALID_INPUT", *RECORD, "--proves", tie)["message"]
    evidence = project.ok(*RECORD, "--proves", "1=test_mean", "--proves", "2=tests/test_cart.py::test_total")[
        "evidence"
    ]
    assert evidence["proves"] == [
        {"criterion": 1, "test": "tests/test_mean.py::test_mean", "failedBefore": True},
        {"criterion": 2, "test": "tests/test_cart.py::test_total", "failedBefore": False},
    ]


def test_a_task_with_no_kind_is_warned_and_only_the_policy_stops_it(project):
    project.plan(task("T1", checks=["test -f README.md"]))
    project.write("notes.txt", "More.\n")
    assert "checked, not proven" in project.ok(*RECORD)["warnings"][0]
    project.policy(maker_checker={"minimumGrade": "proven"})
    assert "--unproven" in project.refused("POLICY_BLOCKED", *PASS)["remedy"]
    project.ok(*RECORD, "--unproven", "It is only a note.")
    project.ok(*PASS)


def test_a_minimum_of_checked_refuses_a_task_with_no_check(project):
    project.policy(maker_checker={"minimumGrade": "checked"})
    project.plan()
    assert "kyro check add" in project.refused("POLICY_BLOCKED", *RECORD)["remedy"]


def test_work_that_comes_back_unchanged_after_a_critical_finding_says_so(project):
    project.plan()
    project.write("a.txt", "One.\n")
    project.ok(*RECORD)
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:It is wrong.")
    assert "No file has changed since a review" in project.ok(*RECORD)["warnings"][0]
    assert "No file has changed since a review" in project.text("next")
    project.write("a.txt", "Two.\n")
    assert "unchangedSinceReview" not in project.ok(*RECORD)["evidence"]


@pytest.mark.parametrize("check", [f"{PYTEST} | tail -3", f"{PYTEST} || true", "sh -c 'exit 1' | tee log | head -1"])
def test_a_pipe_or_an_or_does_not_hide_a_failure(project, check):
    begin(stock(project, check))
    apply(project, [BREAK_LABEL])
    project.refused("CHECK_FAILED", *RECORD)


@pytest.mark.parametrize("check", ["yes | grep -q y", "yes | head -1", "sh -c 'echo usage; exit 2' | grep -q usage"])
def test_an_honest_pipe_passes(project, check):
    project.plan(task("T1", checks=[check]))
    assert project.ok(*RECORD)["grade"] == "checked"


def test_a_failure_names_its_tests_however_much_is_printed_after_them(project):
    begin(stock(project, f"{PYTEST} || (seq 5000; exit 1)"))
    apply(project, [BREAK_LABEL, ("cart.py", "sum(prices)", "0")])
    message = project.refused("CHECK_FAILED", *RECORD)["message"]
    assert "2 tests failed:\n  tests/test_cart.py::test_total" in message
    assert "assert 0 == 3" in message
    assert "  tests/test_cart.py::test_label" in message
