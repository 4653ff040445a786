"""A suite that was red before the work began, and `kyro check tolerate`."""

import pytest

from tests.proof.shop import BREAK_LABEL, MEAN, PYTEST, RECORD, TEST_MEAN, apply, begin, stock

pytestmark = pytest.mark.slow

OLD = "tests/test_a_old.py::test_rounding"
RED = {"tests/test_a_old.py": "import cart\n\n\ndef test_rounding():\n    assert cart.total([0.4]) == 0\n"}
ADD_MEAN = [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)]
TOLERATE = ("check", "tolerate", "tests")


def test_an_old_failure_is_named_then_tolerated_as_debt_and_any_other_still_refuses(project):
    begin(stock(project, f"{PYTEST} -x && test ! -e unfinished", RED))
    apply(project, ADD_MEAN)
    remedy = project.refused("CHECK_FAILED", *RECORD)["remedy"]
    assert "fail without this change too" in remedy and "`kyro check tolerate tests`" in remedy
    assert project.ok(*TOLERATE, "--reason", "Floats are next.")["tolerated"] == [OLD]
    assert project.state()["debt"][0]["note"] == f"Floats are next. Tests: {OLD}"
    assert "tolerates 1 test" in project.text("check", "list")

    project.write("unfinished", "")
    assert "exited with 1" in project.refused("CHECK_FAILED", *RECORD)["message"]
    apply(project, [("unfinished", None), BREAK_LABEL])
    error = project.refused("CHECK_FAILED", *RECORD)
    assert ("test_label" in error["message"], OLD in error["message"], "tolerate" in error["remedy"]) == (1, 0, 0)

    apply(project, [("cart.py", "% 100}", "% 100:02}")])
    data = project.ok(*RECORD)
    assert (data["grade"], data["verdict"]["automatic"]) == ("proven", True)
    assert data["evidence"]["runs"][0]["tests"] == {"run": 4, "failed": 1, "skipped": 0, "tolerated": 1}
    project.ok("verify")
    project.ok("close-sprint", "--yes")


def test_a_tolerated_test_that_passes_again_proves_the_fix_and_leaves_the_list(project):
    begin(stock(project, files=RED), "fix")
    project.ok(*TOLERATE)
    apply(project, [("cart.py", "sum(prices)", "round(sum(prices))")])
    data = project.ok(*RECORD)
    assert (data["evidence"]["failedBefore"], data["warnings"][0].endswith(OLD)) == ([OLD], True)
    assert "tolerated" not in project.ok("check", "list")["checks"][0]


def test_what_uncommitted_work_broke_is_not_tolerated(project):
    stock(project, files={**RED, "tests/test_gone.py": "import gone\n"})
    apply(project, [BREAK_LABEL])
    project.ok("check", "remove", "tests")
    project.ok("check", "add", "tests", "--run", f"{PYTEST} --continue-on-collection-errors")
    data = project.ok(*TOLERATE)
    assert (sorted(data["tolerated"]), data["debtId"]) == ([OLD, "tests/test_gone.py (did not load)"], None)
    assert "test_label" in data["warnings"][1]
    project.refused("CHECK_FAILED", *TOLERATE)


@pytest.mark.parametrize(("check", "code"), [("true", "INVALID_INPUT"), ("false", "CHECK_FAILED")])
def test_only_failed_tests_can_be_tolerated(project, check, code):
    stock(project, check).refused(code, *TOLERATE)


def test_the_policy_can_forbid_it(project):
    stock(project, files=RED).policy(operations={"change_checks": {"level": "blocked"}})
    project.refused("POLICY_BLOCKED", *TOLERATE)
