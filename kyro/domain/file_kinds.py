"""Telling tests from other files, by the names that test runners look for."""

import re

TEST_FOLDERS = ("test", "tests", "__tests__", "e2e")
TEST_PATH = (
    rf"(^|/)({'|'.join(TEST_FOLDERS)})/"
    r"|(^|/)(test_[^/]*|tests?|[^/]*[._-](tests?|spec)|[^/]*[a-z\d](Tests?|Spec))\.\w+$"
    r"|Tests?\.(java|kt|cs|php|swift)$"
)
CODE = r"\.(py|[cm]?[jt]sx?|go|rb|java|kt|cs|php|swift|rs)$"
# RSpec's helpers, pytest's hooks, and Rust, whose tests sit in the file that they test.
BESIDE_TESTS = r"(^|/)(spec/|conftest\.py$)|\.rs$"


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path)) and not path.endswith((".md", ".rst", ".yml", ".yaml"))


def may_hold_test_code(path: str) -> bool:
    """Unlike `is_test_file`, this leaves out the tests' data."""
    return bool(re.search(CODE, path) and (is_test_file(path) or re.search(BESIDE_TESTS, path)))
