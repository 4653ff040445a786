"""What Kyro remembers of a suite's last run: that it passed on these files, and which tests are flaky."""

import pytest

from tests.proof.shop import MEAN, PYTEST, RECORD, TEST_MEAN, apply, begin, stock

pytestmark = pytest.mark.slow

ADD_MEAN = [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)]
MEAN_TEST = "tests/test_mean.py::test_mean"


def reused(project, *words):
    return [run.get("reused", False) for run in project.ok(*words)["runs"]]


def test_a_suite_that_passed_on_these_files_is_not_run_again_but_other_checks_are(project):
    begin(stock(project), checks=["test -f cart.py"])
    apply(project, ADD_MEAN)
    project.ok(*RECORD)
    project.commit()
    assert "not run again: python -m pytest" in project.run("qa").err
    assert reused(project, "qa", "--rerun") == reused(project, "verify") == [False, False]
    project.write("README.md", "Any file may matter to a test.\n")
    assert reused(project, "qa") == [False, False]
    assert reused(project, "close-sprint", "--yes") == [False, True]


def test_a_later_failure_on_the_same_files_is_not_forgotten(project, tmp_path):
    begin(stock(project, f"test ! -e {tmp_path}/down && {PYTEST}"))
    apply(project, ADD_MEAN)
    project.ok(*RECORD)
    (tmp_path / "down").touch()
    project.refused("CHECK_FAILED", "qa", "--rerun")
    project.refused("CHECK_FAILED", "close-sprint", "--yes")


def test_a_reused_run_still_gives_its_coverage_until_its_report_is_gone(project):
    stock(project, None, {".gitignore": "lcov\n", "given": "SF:cart.py\nDA:1,1\nend_of_record\n"})
    project.ok("check", "add", "--run", f"{PYTEST} && cp given lcov", "--report", "lcov")
    begin(project)
    apply(project, ADD_MEAN)
    project.ok(*RECORD)
    [run] = project.ok("qa")["runs"]
    assert (run["reused"], run["coverage"]["lines"]) == (True, 1)
    apply(project, [("lcov", None)])
    assert reused(project, "qa") == [False]


@pytest.mark.parametrize("turns", ["FPFFPF", "PFPFFPF"], ids=["in the workspace", "on the old code"])
def test_a_flaky_test_is_named_and_proves_nothing_until_it_is_edited(project, tmp_path, turns):
    (script := tmp_path / "turns").write_text(turns)
    test = f"""import pathlib
def test_mean():
    script = pathlib.Path({str(script)!r})
    turns = script.read_text()
    script.write_text(turns[1:])
    assert not turns.startswith("F")
"""
    begin(stock(project))
    apply(project, [("cart.py", MEAN), ("tests/test_mean.py", test)])
    project.run(*RECORD)
    script.write_text("PFFPF")
    data = project.ok(*RECORD)
    assert (data["grade"], data["evidence"]["flakyTests"]) == ("checked", [MEAN_TEST])
    assert "is flaky" in data["evidence"]["why"]
    assert f"on the same files: {MEAN_TEST}" in project.refused("CHECK_FAILED", *RECORD)["message"]
    project.write("tests/test_mean.py", TEST_MEAN)
    assert project.ok(*RECORD)["evidence"]["failedBefore"] == [MEAN_TEST]
