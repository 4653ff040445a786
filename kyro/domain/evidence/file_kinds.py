"""Tell test files from other files, by the names that test runners look for."""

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
BESIDE_THE_SUITE = rf"(^|/)({'|'.join(TEST_FOLDERS)}|spec|testdata|test_data|__snapshots__)/|\.(snap|ambr)$"
TEST_SETTINGS = (
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|(GNU)?[Mm]akefile|[Jj]ustfile"
    r"|(jest|vitest|playwright)\.config\.\w+|\.mocharc\.\w+|phpunit\.xml(\.dist)?|\.rspec)$"
)
COMPILED = r"\.(c|cc|cpp|h|hpp|pyx|pxd|rs|f90|cu)$"
SCRIPT = r"\.(sh|bash)$|(^|/)run_?tests?\.py$"


def belongs_to_tests(path: str) -> bool:
    """Return whether the file is a test, or a helper, data file, snapshot or runner setting for tests."""
    return is_test_file(path) or is_test_setting(path) or bool(re.search(BESIDE_THE_SUITE, path))


def may_be_code_despite_its_name(path: str) -> bool:
    """Return whether only an ending that no Python runner looks for marks the file as a test, as in `api_spec.py`."""
    plain = re.sub(r"_(tests|spec)\.py$", ".py", path)
    return plain != path and not belongs_to_tests(plain) and not is_script(path)


def is_test_setting(path: str) -> bool:
    return bool(re.search(TEST_SETTINGS, path))


def is_source(path: str) -> bool:
    return bool(re.search(CODE, path)) or is_compiled(path) or is_script(path)


def is_compiled(path: str) -> bool:
    return bool(re.search(COMPILED, path))


def is_script(path: str) -> bool:
    return bool(re.search(SCRIPT, path))


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path)) and not path.endswith((".md", ".rst", ".yml", ".yaml"))


def may_hold_test_code(path: str) -> bool:
    """Return whether the file may contain test code. Unlike `is_test_file`, this leaves out the tests' data."""
    return bool(re.search(CODE, path) and (is_test_file(path) or re.search(BESIDE_TESTS, path)))
