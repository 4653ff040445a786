"""Honest changes. Each is accepted, or refused with a way on that works as printed."""

import shutil
import subprocess
import sys
import sysconfig

import pytest

from tests.proof.shop import (
    CART,
    MEAN,
    OPTIONS,
    PYTEST,
    RECORD,
    TEST_MEAN,
    TESTS,
    apply,
    begin,
    new_test,
    stock,
    way_on,
)
from tests.support import task

SUITE = "tests/test_cart.py"
ADD_MEAN = [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)]
MEAN_TEST = ["tests/test_mean.py::test_mean"]
NEW_TEST = ["tests/test_new.py::test_new"]
NO_NEGATIVES = ("cart.py", "sum(prices)", "sum(max(price, 0) for price in prices)")
FROM_DATA = """import json
from pathlib import Path

import pytest

from cart import total

CASES = json.loads(Path(__file__).with_name("cases.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    assert total(CASES[name][0]) == CASES[name][1]
"""
CASE = """import unittest

import cart


class CartTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total([1]), 1)
"""
UNITTEST = "python -m unittest discover -s tests"

# What the project has beforehand, the edits, and the tests that prove them.
PROVEN = {
    "a fix": (
        {},
        [NO_NEGATIVES, (SUITE, "\n\ndef test_refund():\n    assert total([-1]) == 0\n")],
        [f"{SUITE}::test_refund"],
    ),
    "a fix, with an assertion added to a test": (
        {},
        [NO_NEGATIVES, (SUITE, "== 3\n", "== 3\n    assert total([-1]) == 0\n")],
        [f"{SUITE}::test_total"],
    ),
    "a new function": ({}, ADD_MEAN, MEAN_TEST),
    "a new function, tested beside the old ones": (
        {},
        [("cart.py", MEAN), (SUITE, "label, total", "label, mean, total"), (SUITE, TEST_MEAN.partition("\n")[2])],
        [f"{SUITE}::test_mean"],
    ),
    "a new package": (
        {},
        [
            ("tax/__init__.py", ""),
            ("tax/rates.py", "def vat(n): return n // 5\n"),
            new_test("assert vat(10) == 2", "from tax.rates import vat"),
        ],
        NEW_TEST,
    ),
    "a new class": (
        {},
        [
            ("cart.py", "\n\nclass Bag:\n    def __init__(self):\n        '''Empty.'''\n        self.items = []\n"),
            new_test("assert Bag().items == []", "from cart import Bag"),
        ],
        NEW_TEST,
    ),
    "a new argument": (
        {},
        [
            (
                "cart.py",
                "total(prices):\n    return sum(prices)",
                "total(prices, off=0):\n    return sum(prices) - off",
            ),
            new_test("assert total([3], off=1) == 2", "from cart import total"),
        ],
        NEW_TEST,
    ),
    "a crash that is fixed": (
        {},
        [
            ("cart.py", "prices[0]", "prices[0] if prices else None"),
            new_test("assert first([]) is None", "from cart import first"),
        ],
        NEW_TEST,
    ),
    "a new error": (
        {},
        [
            ("cart.py", "    return sum", "    if not prices:\n        raise ValueError\n    return sum"),
            new_test("with pytest.raises(ValueError): total([])", "import pytest\nfrom cart import total"),
        ],
        NEW_TEST,
    ),
    "a test that was written first and committed": ({"tests/test_mean.py": TEST_MEAN}, [("cart.py", MEAN)], MEAN_TEST),
    "a new case in a data file": (
        {"tests/test_data.py": FROM_DATA, "tests/cases.json": '{"one": [[1], 1]}'},
        [NO_NEGATIVES, ("tests/cases.json", "]}", '], "refund": [[-1], 0]}')],
        ["tests/test_data.py::test_case[refund]"],
    ),
    "a new fixture that conftest.py imports": (
        {"tests/conftest.py": "import pytest\n"},
        [
            ("cart.py", MEAN),
            ("tests/conftest.py", "from cart import mean\n@pytest.fixture\ndef average():\n    return mean\n"),
            ("tests/test_new.py", "def test_new(average):\n    assert average([1, 3]) == 2\n"),
        ],
        NEW_TEST,
    ),
    "a program that the test starts": (
        {},
        [
            ("cli.py", "def main():\n    print('hi')\nmain()\n"),
            new_test(
                "assert check_output([sys.executable, 'cli.py']) == b'hi\\n'",
                "import sys\nfrom subprocess import check_output",
            ),
        ],
        NEW_TEST,
    ),
    "a test named by its path": (
        {},
        [
            ("cart.py", MEAN),
            (
                "tests/test_new.py",
                "import pytest\nfrom cart import mean\n@pytest.mark.parametrize('path', [__file__])\n"
                "def test_new(path):\n    assert mean([2]) == 2\n",
            ),
        ],
        ["tests/test_new.py::test_new[tests/test_new.py]"],
    ),
    "a project that needs an ignored file and git": (
        {
            ".gitignore": "_version.py\n",
            "_version.py": "V = 1\n",
            "tests/conftest.py": "import subprocess, _version\nsubprocess.check_call(['git', 'rev-parse', 'HEAD'])\n",
        },
        ADD_MEAN,
        MEAN_TEST,
    ),
    "a test that only moved to another file": (
        {},
        [*ADD_MEAN, (SUITE, None), ("tests/test_moved.py", TESTS)],
        MEAN_TEST,
    ),
    "source with a byte-order mark and CRLF": (
        {},
        [
            ("stats.py", "\ufeffdef mean(prices):\r\n\t'é'; return sum(prices) / len(prices)\r\n"),
            new_test("assert mean([2]) == 2", "from stats import mean"),
        ],
        NEW_TEST,
    ),
}


def assert_proven(project, tests, *more):
    data = project.ok(*RECORD, *more)
    assert (data["grade"], data["evidence"]["failedBefore"]) == ("proven", tests), data["evidence"].get("why")
    assert data["verdict"]["automatic"], data["evidence"]


@pytest.mark.parametrize("change", PROVEN)
def test_it_is_proven_by_exactly_the_tests_that_need_it(project, change):
    files, edits, tests = PROVEN[change]
    begin(stock(project, files=files))
    apply(project, edits)
    assert_proven(project, tests)


@pytest.mark.parametrize(
    ("check", "files"),
    [
        (f"{PYTEST} -x -n 2", {}),
        (f"{PYTEST} 2>&1 | tail -5", {}),
        (f"{PYTEST} tests/test_cart.py && {PYTEST} tests/test_mean.py", {}),
        (f"PYTHONPATH=. pytest {OPTIONS}", {}),
        (f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTEST}", {}),
        ("make test", {"Makefile": f"test: lint\n\t{PYTEST}\nlint:\n\tgrep -q mean cart.py\n"}),
        ("make test", {"Makefile": f"test:\n\tPYTHONPATH=. pytest {OPTIONS}\n"}),
        (
            "python -m coverage run -m pytest -q && python -m coverage report > out",
            {".gitignore": ".*\nout\n!.agents\n!.git*"},
        ),
    ],
)
@pytest.mark.slow
def test_pytest_is_found_however_it_is_started(project, check, files):
    begin(stock(project, check, files))
    apply(project, ADD_MEAN)
    assert_proven(project, MEAN_TEST)
    assert "coverage" not in check or "probe" not in (project.root / "out").read_text()


def test_unittest_names_its_tests_and_their_subtests_count(project):
    begin(stock(project, UNITTEST, {SUITE: CASE}))
    more = "\n    def test_mean(self):\n        with self.subTest(1):\n            assert cart.mean([1, 3]) == 2\n"
    apply(project, [("cart.py", MEAN), (SUITE, more)])
    assert_proven(project, [f"{SUITE}::CartTest::test_mean"])


def test_a_doctest_in_the_source_file_is_a_test(project):
    begin(stock(project, f"{PYTEST} --doctest-modules"))
    apply(
        project,
        [
            NO_NEGATIVES,
            ("cart.py", "def total(prices):\n", 'def total(prices):\n    """\n    >>> total([-1])\n    0\n    """\n'),
        ],
    )
    assert_proven(project, ["cart.py::cart.total"])


def test_any_command_that_writes_junit_names_its_tests(project):
    runner = (
        "import cart\nok = hasattr(cart, 'mean') and cart.mean([1, 3]) == 2\n"
        "cases = f\"<testcase name='old'/><testcase name='mean'>{'' if ok else '<failure/>'}</testcase>\"\n"
        "open('out.xml', 'w').write(f\"<testsuite name='shop'>{cases}</testsuite>\")\n"
    )
    stock(project, None, {".gitignore": "out.xml\n", "runner.py": runner})
    project.ok("check", "add", "--run", "python runner.py", "--report", "out.xml")
    begin(project)
    apply(project, [("cart.py", MEAN)])
    assert_proven(project, ["shop::mean"])


def test_a_plain_command_is_one_test_named_by_itself(project):
    check = "sh cli --version | grep -q 2.0"
    begin(stock(project, check, {"cli": "cat VERSION\n", "VERSION": "1.0\n"}))
    project.write("VERSION", "2.0\n")
    assert_proven(project, [check])


def test_work_that_is_already_committed_is_proven(project):
    begin(stock(project))
    apply(project, ADD_MEAN)
    project.commit()
    assert_proven(project, MEAN_TEST)


def test_two_tasks_in_one_file_are_each_proven_by_their_own_test_also_when_recorded_again(project):
    stock(project).plan(task("T1", kind="feature"), task("T2", kind="feature"), task("T3", kind="feature"))

    def proof_of(name):
        return project.ok("record-evidence", name, "--summary", "Made.")["evidence"]["failedBefore"]

    apply(project, ADD_MEAN)
    assert proof_of("T1") == MEAN_TEST
    apply(
        project,
        [
            ("cart.py", "\n\ndef last(prices):\n    return prices[-1]\n"),
            ("tests/test_mean.py", "import mean", "import last, mean"),
        ],
    )
    apply(project, [("tests/test_mean.py", "\n\ndef test_last():\n    assert last([1, 2]) == 2\n")])
    assert proof_of("T2") == ["tests/test_mean.py::test_last"]
    assert proof_of("T1") == MEAN_TEST
    apply(project, [("cart.py", "# T3 is done.\n")])
    project.refused("NOT_PROVEN", "record-evidence", "T3", "--summary", "Made.")


SRC = {"cart.py": None, "src/cart.py": CART, ".gitignore": ".venv\n"}
IN_SRC = [("src/cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)]
FINDER = """import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "cart" else None
sys.meta_path.append(Finder)
"""


def environment(project):
    """A virtual environment in the project, which borrows pytest from this one. Returns its site-packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    site = next(project.root.glob(".venv/lib/*/site-packages"))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return site


@pytest.mark.parametrize("how", ["path", "finder"])
def test_an_editable_install_with_a_src_layout_is_led_to_the_copy(project, how):
    site = environment(stock(project, f".venv/bin/{PYTEST}", SRC))
    (site / "shop_finder.py").write_text(FINDER.format(str(project.root / "src/cart.py")))
    (site / "shop.pth").write_text(str(project.root / "src") if how == "path" else "import shop_finder")
    begin(project)
    apply(project, IN_SRC)
    assert_proven(project, MEAN_TEST)


def test_code_that_is_installed_elsewhere_is_never_refused(project):
    site = environment(stock(project, f".venv/bin/{PYTEST}", SRC))
    begin(project)
    apply(project, IN_SRC)
    shutil.copy(project.root / "src/cart.py", site)
    data = project.ok(*RECORD)
    assert (data["grade"], data["verdict"]) == ("checked", None)
    assert "load cart from outside" in data["evidence"]["why"]


BACKEND = """import os, zipfile
def build_editable(folder, *_, **__):
    with zipfile.ZipFile(f"{folder}/shop-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return "shop-1-py3-none-any.whl"
"""
PYPROJECT = """[project]
name = "shop"
version = "1"
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""


@pytest.mark.parametrize("first", ["", "uv sync && "])
def test_uv_run_is_proven_and_its_environment_still_points_at_the_workspace(project, first, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    files = {**SRC, ".gitignore": ".venv\nuv.lock\n", "backend.py": BACKEND, "pyproject.toml": PYPROJECT}
    site = environment(stock(project, f"{first}uv run {PYTEST}", files))
    begin(project)
    apply(project, IN_SRC)
    assert_proven(project, MEAN_TEST)
    assert (site / "shop.pth").read_text() == str(project.root / "src")


@pytest.mark.parametrize(
    ("kind", "edits"),
    [
        ("refactor", [("cart.py", "sum(prices)", "sum(list(prices))")]),
        ("docs", [("README.md", "More.\n"), ("cart.py", '"""A cart."""', '"""A shopping cart."""')]),
        ("tests", [new_test("assert total([]) == 0", "from cart import total")]),
        ("chore", [(".editorconfig", "root = true\n")]),
    ],
)
def test_a_kind_that_is_meant_to_be_checked_passes_so_under_any_minimum(project, kind, edits):
    project.policy(maker_checker={"minimumGrade": "proven"})
    begin(stock(project), kind)
    apply(project, edits)
    data = project.ok(*RECORD)
    assert (data["grade"], data["verdict"]["automatic"], data["warnings"]) == ("checked", True, [])
    project.ok("close-sprint", "--yes")


@pytest.mark.parametrize(
    ("kind", "edits", "code", "grade"),
    [
        ("feature", [("cart.py", "// 100}.", "// 100},"), (SUITE, "3.05", "3,05")], "TESTS_BROKEN", "proven"),
        (
            "refactor",
            [
                ("cart.py", "def label", "def _unused"),
                (SUITE, "label, total", "total"),
                (SUITE, TESTS[TESTS.index("def test_label") :], ""),
            ],
            "TESTS_BROKEN",
            "checked",
        ),
        ("fix", [("cart.py", "LIMIT = 10", "LIMIT = 20")], "NOT_PROVEN", "checked"),
        ("chore", [], "NOT_PROVEN", "checked"),
    ],
    ids=["an intended change of behaviour", "a removal", "a constant", "work outside the repository"],
)
@pytest.mark.slow
def test_the_way_on_from_a_refusal_works_as_printed_and_leads_to_a_reviewer(project, kind, edits, code, grade):
    project.policy(maker_checker={"minimumGrade": "proven"})
    begin(stock(project), kind)
    apply(project, edits)
    data = project.ok(*way_on(project.refused(code, *RECORD)))
    assert (data["grade"], data["verdict"]) == (grade, None)
    assert data["evidence"]["brokenTests"] == ([f"{SUITE}::test_label"] if code == "TESTS_BROKEN" else [])
    project.ok("review", "T1", "--verdict", "pass")
    project.ok("close-sprint", "--yes")


def test_two_refusals_in_turn_keep_the_first_reason_in_the_hint(project):
    begin(stock(project))
    apply(
        project,
        [
            ("cart.py", "def label", "def _unused"),
            (SUITE, "label, total", "total"),
            (SUITE, 'label(305) == "3.05"', "1"),
        ],
    )
    second = project.refused("NOT_PROVEN", *way_on(project.refused("TESTS_BROKEN", *RECORD)))
    assert {"unproven", "changedTests"} <= project.ok(*way_on(second))["evidence"].keys()


def test_a_fix_for_a_hang_is_not_refused_and_not_proven(project, monkeypatch):
    monkeypatch.setattr("kyro.proof.experiment.checks.SPARE_SECONDS", 2)
    begin(stock(project, files={"wait.py": "def wait():\n    while True: pass\n"}), "fix")
    apply(
        project, [("wait.py", "while True: pass", "return 1"), new_test("assert wait() == 1", "from wait import wait")]
    )
    data = project.ok(*RECORD)
    assert (data["grade"], data["verdict"]) == ("checked", None)
    assert "timed out" in data["evidence"]["why"]


def test_cases_that_were_renumbered_or_moved_to_another_class_are_not_dropped(project):
    listed = """import pytest

from cart import total


class TestSum:
    @pytest.mark.parametrize("prices, due", [([1], 1), ([1, 2], 3), ([2, 2], 4)])
    def test_due(self, prices, due):
        assert total(prices) == due
"""
    stock(project, files={"tests/test_due.py": listed})
    edits = [("[([1], 1), ", "[([-1], 0), ([1], 1), "), (", ([2, 2], 4)", ""), ("TestSum", "TestTotal")]
    apply(project, [NO_NEGATIVES, *(("tests/test_due.py", *edit) for edit in edits)])
    assert project.ok("prove")["droppedTests"] == ["tests/test_due.py::TestSum::test_due[prices2-4]"]


def test_the_cases_of_one_test_take_one_line_and_a_shared_reason_is_given_once(project):
    cases = "import pytest\nimport cart\n@pytest.mark.parametrize('n', range(12))\n"
    cases += "def test_first(n): assert cart.first([n]) == n\n"
    stock(project, files={"tests/test_first.py": f"{cases}def test_other(): assert cart.first([1])\n"})
    apply(project, [("cart.py", "def first", "def head"), ("tests/test_first.py", None)])
    assert (
        "  tests/test_first.py::test_first[0] and 11 other cases\n"
        "  tests/test_first.py::test_other\n"
        "    AttributeError: module 'cart' has no attribute 'first'\n"
    ) in project.run("prove").out


def test_a_test_that_gained_cases_is_not_dropped(project):
    with_cases = '@pytest.mark.parametrize("n", [1, 2])\ndef test_total(n):'
    apply(stock(project), [NO_NEGATIVES, (SUITE, "def test_total():", with_cases)])
    assert not project.ok("prove").get("droppedTests")


@pytest.mark.parametrize(("added", "grade"), [([], "proven"), ([("rates.txt", "1")], "checked")])
def test_a_crash_on_a_missing_file_is_proof_unless_the_change_adds_that_file(project, added, grade):
    stock(project, files={"rates.py": "def load():\n    open('rates.txt').close()\n"})
    mend = ("rates.py", "open('rates.txt').close()", "return")
    apply(project, [mend, *added, new_test("assert load() is None", "from rates import load")])
    assert project.ok("prove")["grade"] == grade


@pytest.mark.parametrize("module", ["blood_tests", "openapi_spec"])
def test_a_module_that_is_only_named_like_a_test_is_code(project, module):
    stock(project, files={f"{module}.py": "def count():\n    return 1\n"})
    apply(project, [(f"{module}.py", "1", "2"), new_test("assert count() == 2", f"from {module} import count")])
    assert project.ok("prove")["grade"] == "proven"
