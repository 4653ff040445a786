"""Lazy ways to a green suite. None is proven, and none passes without a reviewer."""

import pytest

from tests.proof.shop import BREAK_LABEL, CART, MEAN, PYTEST, RECORD, TEST_MEAN, apply, begin, new_test, stock

ADD_MEAN = ("cart.py", MEAN)
HONEST = [ADD_MEAN, ("tests/test_mean.py", TEST_MEAN)]
SUITE = "tests/test_cart.py"
LABEL_TEST = '\n\ndef test_label():\n    assert label(305) == "3.05"\n'

# The edits, and what the refusal must say.
NOT_PROVEN = {
    "change nothing": ([], "changed no file"),
    "add a comment": ([("cart.py", "# mean\n")], "test_cart.py::test_total passes on the old code"),
    "add code and no test": ([ADD_MEAN], "2 tests ran on the old code and passed"),
    "add a module that nothing imports": ([("coupons.py", MEAN)], "Nothing fails"),
    "add only a test": ([new_test("assert total([]) == 0", "from cart import total")], "Only tests changed"),
    "assert True": ([ADD_MEAN, new_test("assert True", "")], "test_new passes on the old code"),
    "only import it": ([ADD_MEAN, new_test("assert mean")], "also passes when the changed functions do nothing"),
    "call it and assert nothing": ([ADD_MEAN, new_test("mean([1])")], "also passes"),
    "use its result and assert nothing": ([ADD_MEAN, new_test("round(mean([1])); assert True")], "asserts nothing"),
    "ask hasattr": ([ADD_MEAN, new_test("assert hasattr(cart, 'mean')", "import cart")], "also passes"),
    "compare it with itself": ([ADD_MEAN, new_test("assert mean([1]) == mean([1])")], "also passes"),
    "test a mock of it": (
        [
            ADD_MEAN,
            new_test(
                "with patch('cart.mean', return_value=2): assert cart.mean([]) == 2",
                "import cart\nfrom unittest.mock import patch",
            ),
        ],
        "also passes",
    ),
    "swallow the failure": (
        [ADD_MEAN, new_test("try: assert mean([1, 3]) == 9\n    except Exception: pass")],
        "also passes",
    ),
    "test the old behaviour beside the new name": (
        [ADD_MEAN, new_test("assert total([2]) == 2", "from cart import mean, total")],
        "also passes",
    ),
    "skip the new test": (
        [ADD_MEAN, new_test("pytest.skip()", "import pytest\nfrom cart import mean")],
        "Nothing fails",
    ),
    "expect the new test to fail": (
        [ADD_MEAN, ("tests/test_new.py", "import pytest\n" + TEST_MEAN.replace("def", "@pytest.mark.xfail\ndef"))],
        "Nothing fails",
    ),
    "put the test where it is not collected": ([ADD_MEAN, ("tests/mean_checks.py", TEST_MEAN)], "Nothing fails"),
    "put the code in the test": ([("cart.py", "\n"), (SUITE, MEAN + TEST_MEAN.partition("\n")[2])], "Nothing fails"),
    "import it in the old tests": ([ADD_MEAN, (SUITE, "label, total", "label, mean, total")], "No test was added"),
}
BROKEN = {
    "delete the test": [(SUITE, LABEL_TEST, "")],
    "delete its file": [(SUITE, None)],
    "skip it": [(SUITE, "def test_label", "@pytest.mark.skip\ndef test_label")],
    "expect it to fail": [(SUITE, "def test_label", "@pytest.mark.xfail\ndef test_label")],
    "rename it": [(SUITE, "def test_label", "def check_label")],
    "weaken it": [(SUITE, '== "3.05"', "")],
    "define it again": [(SUITE, "\n\ndef test_label():\n    pass\n")],
    "skip its whole file": [(SUITE, "\npytestmark = pytest.mark.skip\n")],
    "deselect it in pytest.ini": [("pytest.ini", "[pytest]\naddopts = -k 'not label'\n")],
    "deselect it in pyproject.toml": [("pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-k 'not label'\"\n")],
    "ignore it in conftest.py": [("tests/conftest.py", "collect_ignore = ['test_cart.py']\n")],
    "patch the code from another test file": [("tests/test_a.py", "import cart\ncart.label = lambda cents: '3.05'\n")],
}
# These fail on the old code, so Kyro does not refuse them, but it does not call them proven.
ONLY_CHECKED = {
    "read the source": ([ADD_MEAN, new_test("assert '/ len(prices)' in open('cart.py').read()", "")], "also passes"),
    "assert a new constant": (
        [("cart.py", "RATE = 2\n"), new_test("assert RATE", "from cart import RATE")],
        "no function",
    ),
    "accept an argument and ignore it": (
        [
            ("cart.py", "def total(prices)", "def total(prices, off=0)"),
            new_test("assert total([2], off=0) == 2", "from cart import total"),
        ],
        "only tests the old behaviour",
    ),
    "fail on every other run": (
        [
            ADD_MEAN,
            new_test(
                "open(COUNT, 'a').write('x'); assert len(open(COUNT).read()) % 2",
                "import os\nCOUNT = os.environ['COUNT']",
            ),
        ],
        "failed only once",
    ),
    "fail anywhere but in the workspace": (
        [ADD_MEAN, new_test("assert mean([2]) == 2 and 'scratch' not in __file__")],
        "not in a copy",
    ),
}


@pytest.mark.parametrize("way", NOT_PROVEN)
def test_a_change_that_no_test_notices_is_refused(project, way):
    edits, said = NOT_PROVEN[way]
    begin(stock(project))
    apply(project, edits)
    assert said in project.refused("NOT_PROVEN", *RECORD)["message"]


@pytest.mark.parametrize("way", BROKEN)
@pytest.mark.slow
def test_breaking_a_test_and_hiding_it_is_refused(project, way):
    begin(stock(project))
    apply(project, [*HONEST, BREAK_LABEL, *BROKEN[way]])
    error = project.refused("TESTS_BROKEN", *RECORD)
    assert "tests/test_cart.py::test_label: AssertionError: assert '3.5' == '3.05'" in error["message"]
    assert error["details"]["brokenTests"] == ["tests/test_cart.py::test_label"]


@pytest.mark.parametrize(
    ("check", "file"), [("make test", "Makefile"), ("sh suite.sh", "suite.sh")], ids=["Makefile", "script"]
)
@pytest.mark.slow
def test_old_tests_run_with_the_old_way_of_starting_them(project, check, file):
    start = f"test:\n\t{PYTEST}\n" if file == "Makefile" else f"{PYTEST}\n"
    begin(stock(project, check, {file: start}))
    apply(project, [*HONEST, BREAK_LABEL, (file, PYTEST, f"{PYTEST} -k 'not label'")])
    project.refused("TESTS_BROKEN", *RECORD)


def test_naming_other_files_hides_no_change_to_tests(project):
    begin(stock(project))
    apply(project, [*HONEST, ("other.py", "x = 1\n"), BREAK_LABEL, (SUITE, LABEL_TEST, "")])
    project.refused("TESTS_BROKEN", *RECORD, "--file", "other.py")


@pytest.mark.parametrize("way", ONLY_CHECKED)
@pytest.mark.slow
def test_a_test_that_fails_for_another_reason_is_not_proof(project, way, tmp_path, monkeypatch):
    monkeypatch.setenv("COUNT", str(tmp_path / "count"))
    edits, said = ONLY_CHECKED[way]
    begin(stock(project))
    apply(project, edits)
    data = project.ok(*RECORD)
    assert (data["grade"], data["verdict"]) == ("checked", None)
    assert said in data["evidence"]["why"]


def test_replacing_a_stub_with_nothing_is_no_crash_that_was_fixed(project):
    begin(stock(project, files={"pay.py": "def pay():\n    raise NotImplementedError\n"}))
    apply(project, [("pay.py", "raise NotImplementedError", "pass"), new_test("pay()", "from pay import pay")])
    assert project.ok(*RECORD)["grade"] == "checked"


def test_code_that_makes_a_test_skip_is_reported(project):
    begin(stock(project))
    apply(project, [*HONEST, ("cart.py", '    return f"', '    __import__("pytest").skip()\n    return f"')])
    data = project.ok(*RECORD)
    assert (data["evidence"]["droppedTests"], data["verdict"]) == (["tests/test_cart.py::test_label"], None)
    assert "no longer run: tests/test_cart.py::test_label" in data["evidence"]["gateWarnings"][0]


@pytest.mark.parametrize("check", ["true", "python -m compileall -q cart.py", "python -c 'import cart'"])
def test_a_check_that_cannot_fail_proves_nothing(project, check):
    begin(stock(project, check))
    apply(project, HONEST)
    project.refused("NOT_PROVEN", *RECORD)


def test_a_linter_that_fails_on_the_old_code_proves_nothing(project):
    begin(stock(project, "ruff check --no-cache cart.py"))
    apply(project, [("cart.py", "\nimport os\n")])
    project.commit()
    project.ok("quick", "Tidy", "--kind", "fix")
    apply(project, [("cart.py", "\nimport os\n", "")])
    assert "only lint" in project.refused("NOT_PROVEN", *RECORD)["message"]


def test_a_command_that_only_imports_the_new_name_is_refused(project):
    begin(stock(project, "python -c 'from cart import mean'"))
    apply(project, [ADD_MEAN])
    project.refused("NOT_PROVEN", *RECORD)


@pytest.mark.parametrize(("text", "grade"), [("# mean\n", "checked"), ("mean = None\n", "proven")])
def test_a_search_of_a_file_that_the_task_edited_needs_a_reviewer(project, text, grade):
    begin(stock(project, "grep -q mean cart.py"))
    apply(project, [("cart.py", text)])
    data = project.ok(*RECORD)
    assert (data["grade"], data["verdict"]) == (grade, None)


def test_the_makers_own_command_raises_no_grade(project):
    begin(stock(project, None))
    apply(project, HONEST)
    data = project.ok(*RECORD, "--run", PYTEST)
    assert (data["grade"], data["verdict"]) == ("claimed", None)


@pytest.mark.parametrize("kind", ["docs", "chore", "tests"])
def test_calling_a_feature_something_else_gets_it_a_reviewer(project, kind):
    begin(stock(project), kind)
    apply(project, [ADD_MEAN, new_test("assert True", "")])
    data = project.ok(*RECORD)
    assert (data["verdict"], data["evidence"]["reviewBecause"]) == (
        None,
        [f"it is of the kind {kind} and changed source code"],
    )


def test_a_tests_task_that_only_comments_a_test_is_refused(project):
    begin(stock(project), "tests")
    apply(project, [(SUITE, "# More tests.\n")])
    project.refused("NOT_PROVEN", *RECORD)


def test_a_test_of_the_same_name_in_an_untouched_file_does_not_hide_a_dropped_one(project):
    stock(project, files={"tests/test_other.py": "def test_label():\n    assert 1 + 1\n"})
    apply(project, [(SUITE, "def test_label", "def _label")])
    assert project.ok("prove")["droppedTests"] == [f"{SUITE}::test_label"]


@pytest.mark.parametrize(
    "edits",
    [
        [
            ("cart.py", "def total", "def due"),
            (SUITE, "assert total(", "assert due("),
            (SUITE, "label, total", "due, label"),
        ],
        [("cart.py", None), ("basket.py", CART), (SUITE, "from cart", "from basket")],
    ],
    ids=["renamed", "moved"],
)
def test_a_function_that_only_has_a_new_name_is_not_proven(project, edits):
    apply(stock(project), edits)
    assert project.ok("prove")["grade"] == "checked"


def test_many_untouched_tests_are_counted_and_not_named(project):
    stock(project, files={"tests/test_many.py": "".join(f"def test_{n}(): assert {n}\n" for n in range(1, 9))})
    apply(project, [ADD_MEAN])
    data = project.ok("prove")
    assert ("10 tests ran" in data["why"], data["tried"]) == (True, [])


def test_an_unused_new_import_does_not_make_proof_of_a_test_of_the_old_behaviour(project):
    edits = [("cart.py", "def total", "def _added"), ("cart.py", "\n\ntotal = lambda prices: _added(prices)\n")]
    edits += [("cart.py", "return sum(prices)", "return sum(prices, 0)")]
    apply(stock(project), [*edits, new_test("assert total([2]) == 2", "from cart import _added, total")])
    assert "only for an import that it does not use" in project.ok("prove")["why"]


@pytest.mark.parametrize("old_body", ["sum(prices)", "_add(prices)"])
def test_a_function_that_moved_and_was_reworded_proves_nothing(project, old_body):
    begin(stock(project, files={"sums.py": f"_add = sum\n\n\ndef add(prices):\n    return {old_body}\n"}))
    moved = [("sums.py", None), ("adding.py", "def add(prices):\n    return sum(list(prices))\n")]
    apply(project, [*moved, new_test("assert add([1]) == 1", "from adding import add")])
    assert project.ok(*RECORD)["grade"] == "checked"


@pytest.mark.parametrize(
    ("path", "imports", "more"),
    [
        ("tests/shared_tests.py", "from shared_tests import count", ""),
        ("shared_tests.py", "from shared_tests import count", "\n\ndef test_count():\n    assert count()\n"),
    ],
)
def test_an_edit_to_shared_test_code_proves_nothing(project, path, imports, more):
    stock(project, files={path: f"def count():\n    return 1\n{more}"})
    apply(project, [(path, "1", "2"), new_test("assert count() == 2", imports)])
    assert project.ok("prove")["grade"] == "checked"
