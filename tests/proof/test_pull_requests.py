"""`verify --base` makes the experiment again, and trusts no stored grade."""

import json

import pytest

from tests.proof.shop import MEAN, RECORD, TEST_MEAN, apply, begin, stock

pytestmark = pytest.mark.slow

VERIFY = ("verify", "--base", "main")


@pytest.fixture
def branch(project):
    stock(project).git("switch", "-qc", "mean")
    begin(project)
    apply(project, [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)])
    assert project.ok(*RECORD)["grade"] == "proven"
    project.commit()
    return project


def problems(project):
    result = project.run(*VERIFY, "--json")
    assert result.code == 1, result.out
    return json.loads(result.out)["data"]["tasks"][0]["problems"]


def test_a_proven_task_is_proven_again_in_a_clone_also_when_its_test_has_moved(branch, tmp_path):
    branch.git("mv", "tests/test_mean.py", "tests/test_moved.py")
    branch.commit()
    branch.git("clone", "-q", ".", tmp_path / "clone")
    [task] = branch.ok("verify", "--base", "origin/main", cwd=tmp_path / "clone")["tasks"]
    assert (task["grade"], task["result"], task["warnings"]) == ("proven", "proven", [])


def test_a_recorded_test_that_is_gone_fails_until_a_later_task_gives_a_reason(branch):
    branch.ok("add-emergent", "--title", "Drop it", "--acceptance", "It is gone.", "--kind", "chore")
    apply(branch, [("tests/test_mean.py", None)])
    assert "no longer run and pass: tests/test_mean.py::test_mean" in problems(branch)[0]
    branch.ok("record-evidence", "E1", "--summary", "Dropped.", "--changed-tests", "It was slow.")
    assert "a later task gave a reason" in branch.ok(*VERIFY)["tasks"][0]["warnings"][0]


def test_a_recorded_test_that_passes_on_the_base_warns_and_under_the_policy_fails(branch):
    branch.write("tests/test_mean.py", "def test_mean():\n    assert sum([1]) == 1\n")
    [task] = branch.ok(*VERIFY)["tasks"]
    assert (task["grade"], task["warnings"]) == ("checked", ["tests/test_mean.py::test_mean passes on the base too"])
    branch.policy(maker_checker={"minimumGrade": "proven"})
    assert problems(branch) == task["warnings"]
