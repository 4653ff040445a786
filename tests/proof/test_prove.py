"""`kyro prove`, in a repository that Kyro has never been set up in."""

import json

import pytest

from kyro import Kyro
from tests.proof.shop import BREAK_LABEL, CART, MEAN, PYTEST, TEST_MEAN, TESTS, apply, new_test
from tests.support import Project

PROVE = ("prove", "--check", PYTEST)
ADD_MEAN = [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)]


@pytest.fixture
def plain(tmp_path):
    project = Project(tmp_path / "plain")
    project.git("init", "-q", "-b", "main")
    apply(project, [("cart.py", CART), ("tests/test_cart.py", TESTS), (".gitignore", "__pycache__\n.pytest_cache\n")])
    project.commit()
    return project


def test_it_finds_the_test_command_names_the_tests_and_leaves_nothing_behind(plain):
    apply(plain, ADD_MEAN)
    before = plain.git("status", "--porcelain")
    result = plain.run("prove", cwd=plain.root / "tests")
    assert result.out.startswith("proven: 1 test fails without this change\n  tests/test_mean.py::test_mean\n")
    assert "running: python3 -m pytest -q" in result.err
    assert "trying 1 test on the old code" in result.err
    assert plain.git("status", "--porcelain") == before
    assert not plain.home.parent.exists()


def test_with_nothing_uncommitted_the_base_is_where_the_branch_left_the_default_one(plain):
    fork = plain.git("rev-parse", "HEAD")
    plain.git("switch", "-qc", "mean")
    apply(plain, ADD_MEAN)
    plain.commit()
    plain.git("switch", "-q", "main")
    plain.write("later.py", "")
    plain.commit()
    plain.git("switch", "-q", "mean")
    data = plain.ok(*PROVE, "--require")
    assert (data["base"], data["files"]) == (fork, ["cart.py", "tests/test_mean.py"])
    assert (data["grade"], data["why"], data["brokenTests"]) == ("proven", None, [])


def test_an_unproven_change_says_what_was_tried_and_fails_only_when_required(plain):
    apply(plain, [("cart.py", MEAN), new_test("assert mean")])
    assert "test_new also passes when the changed functions do nothing" in plain.text(*PROVE)
    result = plain.run(*PROVE, "--require", "--json")
    assert (result.code, json.loads(result.out)["error"]["code"]) == (1, "NOT_PROVEN")


def test_an_old_test_that_had_to_change_is_shown_with_its_message(plain):
    apply(plain, [BREAK_LABEL, ("tests/test_cart.py", "3.05", "3.5")])
    assert "tests/test_cart.py::test_label\n    AssertionError: assert '3.5' == '3.05'" in plain.text(*PROVE)


def test_a_failing_check_is_refused_with_its_test(plain):
    apply(plain, [BREAK_LABEL])
    assert "1 test failed:\n  tests/test_cart.py::test_label" in plain.refused("CHECK_FAILED", *PROVE)["message"]


def test_thorough_lists_the_functions_that_no_test_notices(plain):
    apply(plain, [*ADD_MEAN, ("cart.py", "\n\ndef last(prices):\n    return prices[-1]\n")])
    text = plain.text(*PROVE, "--thorough")
    assert "unnoticed: 1 of 2 changed functions can be emptied and no test fails\n  cart.py::last\n" in text


def test_the_sdk_gives_the_same_answer(plain):
    apply(plain, ADD_MEAN)
    assert Kyro(plain.root).prove(checks=[PYTEST])["failedBefore"] == ["tests/test_mean.py::test_mean"]


def test_each_reason_why_there_is_nothing_to_try_names_the_next_step(plain, tmp_path):
    assert "--base HEAD^" in plain.refused("INVALID_INPUT", *PROVE)["remedy"]
    assert "nowhere" in plain.refused("INVALID_INPUT", *PROVE, "--base", "nowhere")["message"]
    assert "not a git repository" in Project(tmp_path / "loose").refused("INVALID_INPUT", *PROVE)["message"]
    apply(plain, [("tests/test_cart.py", None)])
    assert "--check" in plain.refused("INVALID_INPUT", "prove")["remedy"]
