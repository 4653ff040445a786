"""Telling tests from other files, by the names that test runners look for."""

import re

TEST_FOLDERS = ("test", "tests", "__tests__", "e2e")
TEST_PATH = (
    rf"(^|/)({'|'.join(TEST_FOLDERS)})/"
    r"|(^|/)(test_[^/]*|tests?|[^/]*[._-](tests?|spec)|[^/]*[a-z\d](Tests?|Spec))\.\w+$"
)


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path)) and not path.endswith((".md", ".rst", ".yml", ".yaml"))
