"""A plugin's test runner, on suites that print TAP, which Kyro itself does not read."""

import json
import shutil

import pytest

from tests.support import ROOT, task

pytestmark = pytest.mark.slow

RECORD = ("record-evidence", "T1", "--summary", "Made.")
CHECK = "python tests/cart_cases.py"
OLD = "def total(prices):\n    return sum(prices[1:])\n"
NEW = "def total(prices):\n    return sum(prices)\n"
EMPTY, SUMS = "def empty():\n    assert cart.total([]) == 0\n", "def sums():\n    assert cart.total([1, 2]) == 3\n"
TAP = """import sys

def run(*tests):
    print(f"1..{len(tests)}")
    failed = False
    for number, test in enumerate(tests, 1):
        try:
            test()
            print(f"ok {number} - {test.__name__}")
        except Exception as error:
            print(f"not ok {number} - {test.__name__}\\n# {error!r}")
            failed = True
    sys.exit(failed)
"""
# The example's runner, which goes wrong as FAULT says from its call number FROM on.
FAULTY = f"""
import os, runpy
read_tap = runpy.run_path({str(ROOT / "examples/kyro-changelog/kyro_changelog.py")!r})["read_tap"]
calls = []

def read(command, output):
    calls.append(command)
    return eval(os.environ["FAULT"]) if len(calls) >= int(os.environ.get("FROM", 99)) else read_tap(command, output)

def kyro_test_runners():
    return [TestRunner("tap", read)]
"""


def write_tests(project, *tests, head="import cart"):
    names = ", ".join(test[4:].partition("(")[0] for test in tests)
    lines = ["import sys", "sys.path.insert(0, '.')", "import tap", head, *tests, f"tap.run({names})\n"]
    project.write("tests/cart_cases.py", "\n".join(lines))


def begin(project, check=CHECK):
    project.write(".gitignore", "__pycache__\n")
    project.write("tests/tap.py", TAP)
    project.write("cart.py", OLD)
    write_tests(project, EMPTY)
    project.commit()
    project.plan(task("T1", kind="fix", checks=[check]))
    project.commit()
    project.write("cart.py", NEW)
    write_tests(project, EMPTY, SUMS)


def spawned(project, *words, **variables):
    result = project.spawn(*words, "--json", env=variables)
    assert result.code == 0, result.out + result.err
    return json.loads(result.out)["data"]


@pytest.fixture
def tap(project, example):
    project.ok("plugin", "enable", "changelog")


def test_a_fix_is_proven_by_a_named_test(project, tap):
    begin(project)
    proof = spawned(project, "prove", "--check", CHECK, "--require")
    assert (proof["failedBefore"], proof["runs"][0]["tests"]["run"]) == (["sums"], 2)
    spawned(project, *RECORD, "--proves", "1=sums")
    evidence = project.task("T1")["evidence"]
    assert (evidence["grade"], evidence["failedBefore"]) == ("proven", ["sums"])
    project.ok("plugin", "disable", "changelog")
    assert "sums" not in project.ok("prove", "--check", CHECK).get("failedBefore", [])


def test_tests_that_notice_nothing_fail_or_were_broken_are_refused_by_name(project, tap):
    begin(project)
    write_tests(project, EMPTY, "def zero():\n    assert cart.total([0]) == 0\n")
    assert "zero passes on the old code" in project.refused("NOT_PROVEN", *RECORD)["message"]
    project.write("cart.py", NEW.replace("sum(prices)", "sum(prices) or None"))
    write_tests(project, EMPTY, SUMS)
    assert "1 test failed:\n  empty" in project.refused("CHECK_FAILED", *RECORD)["message"]
    write_tests(project, SUMS)
    assert project.refused("TESTS_BROKEN", *RECORD)["details"]["brokenTests"] == ["empty"]


@pytest.mark.skipif(not shutil.which("prove"), reason="it needs Perl's prove")
def test_a_new_function_is_proven_under_perls_prove_and_a_hollow_test_is_not(project, tap):
    begin(project, "prove -v --merge --exec python tests/cart_cases.py")
    project.write("cart.py", f"{OLD}\ndef count(prices):\n    return len(prices)\n")
    head = "import cart\nfrom cart import count"
    write_tests(project, EMPTY, "def counts():\n    assert count\n", head=head)
    project.refused("NOT_PROVEN", *RECORD)
    write_tests(project, EMPTY, "def counts():\n    assert count([5]) == 1\n", head=head)
    spawned(project, *RECORD)
    evidence = project.task("T1")["evidence"]
    assert (evidence["failedBefore"], evidence["runs"][0]["tests"]["run"]) == (["tests/cart_cases.py::counts"], 2)


@pytest.mark.parametrize(
    ("fault", "start"),
    [
        *(("1 / 0", call) for call in range(1, 7)),
        ("sys.exit(0)", 2),
        ("[TestResult('sums', 'red')]", 1),
        ("[]", 2),
        ("[TestResult('empty', 'passed'), TestResult('sums', 'passed')]", 2),
        ("[TestResult('sums', 'failed')]", 2),
    ],
)
def test_a_runner_that_goes_wrong_in_any_run_neither_proves_nor_refuses(project, enable, fault, start):
    enable(FAULTY)
    begin(project)
    spawned(project, *RECORD, FAULT=fault, FROM=str(start))
    evidence = project.task("T1")["evidence"]
    assert evidence["grade"] == "checked" and evidence["why"].startswith("Kyro cannot tell")
    assert fault != "1 / 0" or "the plugin probe failed in the test runner tap" in evidence["why"]


@pytest.mark.parametrize("fate", ["missing", "suspended", "without it"])
def test_a_check_proves_nothing_where_the_runner_is_out_of_service(project, enable, install, fate):
    site = enable(FAULTY)
    begin(project)
    prove = ("prove", "--check", CHECK)
    assert spawned(project, *prove)["grade"] == "proven"
    if fate == "missing":
        shutil.rmtree(site)
    elif fate == "without it":
        install("def kyro_gates(): return []")
        assert "its test runners are not those in project.json" in project.spawn("doctor").out
    for _ in range(3 if fate == "suspended" else 0):
        spawned(project, *prove, FAULT="1 / 0", FROM="1")
    proof = spawned(project, *prove)
    assert proof["grade"] == "checked" and "the plugin probe" in proof["why"]
    assert project.spawn(*prove, "--require").code == 1


def test_a_runner_cannot_pass_a_failed_check_or_speak_for_one_that_kyro_reads(project, enable):
    enable("def kyro_test_runners(): return [TestRunner('kind', lambda *_: [TestResult('all', 'passed')])]")
    begin(project, "python -c 'raise SystemExit(1)'")
    project.refused("CHECK_FAILED", *RECORD)
    project.write("test_cart.py", "import cart\n\ndef test_sums():\n    assert cart.total([1]) == 1\n")
    assert project.ok("prove", "--check", "python -m pytest -q")["failedBefore"] == ["test_cart.py::test_sums"]
