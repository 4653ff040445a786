"""A small library with a pytest suite, and the edits that the experiment's tests make to it."""

import shlex

from tests.support import task

# Without the plugins of Kyro's own environment, which would be most of each run's time.
OPTIONS = "-q -p no:cacheprovider -p no:hypothesispytest -p no:anyio -p no:pytest_cov"
PYTEST = f"python -m pytest {OPTIONS}"
RECORD = ("record-evidence", "T1", "--summary", "Made.")
CART = '''"""A cart."""

LIMIT = 10


def total(prices):
    return sum(prices)


def label(cents):
    return f"{cents // 100}.{cents % 100:02}"


def first(prices):
    return prices[0]
'''
TESTS = """import pytest

from cart import label, total


def test_total():
    assert total([1, 2]) == 3


def test_label():
    assert label(305) == "3.05"
"""
MEAN = "\n\ndef mean(prices):\n    return total(prices) / len(prices)\n"
TEST_MEAN = "from cart import mean\n\n\ndef test_mean():\n    assert mean([1, 3]) == 2\n"
BREAK_LABEL = ("cart.py", ":02}", "}")


def stock(project, check=PYTEST, files=None):
    for name, content in {"cart.py": CART, "tests/test_cart.py": TESTS, **(files or {})}.items():
        if content is not None:
            project.write(name, content)
    if check:
        project.ok("check", "add", "tests", "--run", check)
    project.commit()
    return project


def begin(project, kind="feature", **fields):
    project.plan(task("T1", risk="low", **({"kind": kind} if kind else {}), **fields))


def apply(project, edits):
    """An edit is (file, None) to delete, (file, text) to add text at its end, or (file, old, new) to replace."""
    for name, *texts in edits:
        file = project.root / name
        present = file.read_text() if file.exists() else ""
        if texts == [None]:
            file.unlink()
        elif len(texts) == 1:
            project.write(name, present + texts[0])
        else:
            assert texts[0] in present
            project.write(name, present.replace(*texts))


def new_test(body, imports="from cart import mean"):
    return ("tests/test_new.py", f"{imports}\n\n\ndef test_new():\n    {body}\n")


def way_on(error):
    """The words of the last command in a refusal's hint, as a shell would read them."""
    return shlex.split(error["remedy"].rpartition("kyro ")[2])
