import pytest

from tests.support import task

pytestmark = pytest.mark.slow

RECORD = ("record-evidence", "T1", "--summary", "Made.")
PYTEST = "python -m pytest -q -p no:cacheprovider --junitxml=build/junit.xml --cov=shop --cov-report="
OLD = "def one():\n    return 1\n"
NEW = "\n\ndef sign(n):\n    if n < 0:\n        n = -n\n        return -1\n    return 1\n"
TESTS = (
    "import pytest\nfrom shop.cart import sign\ndef test_a():\n    assert sign(1)\ndef test_b():\n    pytest.skip()\n"
)


@pytest.mark.parametrize("report", ["xml:build/coverage.xml", "lcov:build/lcov.info"])
def test_real_reports_give_tests_and_the_coverage_of_changed_lines(project, report):
    project.write(".gitignore", "build\n.coverage\n")
    project.write("shop/cart.py", OLD)
    project.ok("check", "add", "--run", PYTEST + report, "--report", "build/*")
    project.ok("gate", "coverage", "--mode", "block")
    project.commit()
    project.plan(task("T1", risk="low"))
    project.write("shop/cart.py", OLD + NEW)
    project.write("tests/test_cart.py", TESTS)
    [run] = project.ok(*RECORD, cwd=project.root / "shop")["evidence"]["runs"]
    assert run["tests"] == {"run": 1, "failed": 0, "skipped": 1}
    assert run["coverage"]["modules"] == {"shop/cart.py": {"covered": 4, "lines": 7}}
    assert run["coverage"]["changed"] == {"covered": 3, "lines": 5, "missed": {"shop/cart.py": "7-8"}}
    assert "shop/cart.py:7-8" in project.refused("GATE_FAILED", "review", "T1", "--verdict", "pass")["message"]
    assert "4 of 7 lines covered; 3 of 5 changed" in project.run("gate", "coverage").out


@pytest.mark.parametrize(
    ("content", "failure"),
    [
        ("<testsuite tests='3'/>", "ran no test"),
        ("<testsuite><testcase><skipped/></testcase></testsuite>", "ran no test"),
        ("<testsuites><testcase/><testcase><error/></testcase></testsuites>", "1 failed test"),
        ("<coverage/>", "measured no line"),
        ("<html/>", "cannot be read"),
        ("", "cannot be read"),
        ("<!DOCTYPE a [<!ENTITY b 'c'>]><testsuite><testcase name='&b;'/></testsuite>", "cannot be read"),
    ],
)
def test_a_report_that_proves_nothing_fails_its_check(project, content, failure):
    project.write("given", content)
    project.ok("check", "add", "--run", "cp given report", "--report", "report")
    project.plan()
    assert failure in project.refused("CHECK_FAILED", *RECORD)["message"]


def test_an_old_report_does_not_count(project):
    project.write("junit.xml", "<testsuite><testcase/></testsuite>")
    project.ok("check", "add", "--run", "true", "--report", "junit.xml")
    project.plan()
    assert "did not write its report junit.xml" in project.refused("CHECK_FAILED", *RECORD)["message"]


def test_lcov_records_of_one_file_add_up_whatever_their_line_endings(project):
    record = "TN:t\r\nSF:{}\r\nDA:1,{}\r\nDA:2,{}\r\nend_of_record\r\n"
    project.write("given", "\ufeff" + record.format("a.js", 1, 0) + record.format(project.root / "a.js", 0, 1))
    project.ok("check", "add", "--run", "cp given report", "--report", "report")
    project.plan()
    project.write("a.js", "a\nb\n")
    assert project.ok(*RECORD)["evidence"]["runs"][0]["coverage"]["changed"] == {"covered": 2, "lines": 2, "missed": {}}


def test_a_coverage_gate_with_no_report_to_read_does_not_pass(project):
    project.ok("gate", "coverage", "--mode", "block")
    project.plan()
    project.refused("GATE_FAILED", "gate", "coverage")


@pytest.mark.parametrize("place", ["../junit.xml", "/junit.xml", ".", "a**/b"])
def test_a_report_lies_inside_the_workspace(project, place):
    project.refused("INVALID_INPUT", "check", "add", "--run", "true", "--report", place)
