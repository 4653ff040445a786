"""Telling tests from other files, by the names that test runners look for."""

import re

TEST_PATH = (
    r"(^|/)(tests?|__tests__|e2e)/"
    r"|(^|/)(test_[^/]*|tests?|[^/]*[._-](tests?|spec)|[^/]*[a-z\d](Tests?|Spec))\.\w+$"
)


def is_test_file(path: str) -> bool:
    return bool(re.search(TEST_PATH, path)) and not path.endswith((".md", ".rst", ".yml", ".yaml"))
