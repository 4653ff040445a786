"""A sprint that changes the product cannot close until the changelog has a new entry.

To show a test runner too, it also reads TAP, as `prove -v` and many small test libraries print it.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from kyro.plugins.api import Context, Gate, Item, Setting, TestResult, TestRunner, log, setting

CHANGELOG = r"(?i)(^|/)(changelog|changes|history|news)(\.(md|rst|txt))?$"
NOT_THE_PRODUCT = r"(?i)(^|/)(tests?/|docs?/|test_|\.)|[._](test|spec)\.|\.(md|rst|lock)$"

TAP_PLAN = r"(?m)^(1\.\.\d+|No subtests run)"
# `prove` prints this before each file's tests, and a bare `ok`, which is no test, after them.
TAP_FILE = r"(?m)^(\S+) \.{2,} *$"
TAP_TEST = r"(?m)^(not )?ok (\d+)[ -]*([^#\n]*)(.*)((?:\n[# ].*)*)"


def kyro_settings() -> list[Setting]:
    patterns = {"type": "array", "items": {"type": "string", "minLength": 1}, "default": []}
    return [Setting("exempt", patterns | {"description": "files that need no entry, such as scripts/*"})]


def kyro_gates() -> list[Gate]:
    return [Gate("changelog", stages=("close",), mode="block", inspect=inspect, unit="changelogs")]


def kyro_test_runners() -> list[TestRunner]:
    return [TestRunner("tap", read_tap)]


def inspect(context: Context) -> Iterator[Item]:
    changes = context.changes
    if changes is None:
        return
    logs = [path for path in changes.paths if re.search(CHANGELOG, path)]
    product = [path for path in changes.paths if path not in logs and needs_an_entry(path)]
    log(f"files that need an entry: {', '.join(product) or 'none'}")
    if any(entries(changes.text(path)) - entries(changes.earlier_text(path)) for path in logs):
        yield Item("changelog")
    elif product:
        fault = f"{product[0]} changed, and the changelog has no new entry"
        yield Item("changelog", fault, "add a list item to CHANGELOG.md that says what users will notice", "HIGH")


def needs_an_entry(path: str) -> bool:
    return not re.search(NOT_THE_PRODUCT, path) and not any(fnmatchcase(path, one) for one in setting("exempt"))


def entries(text: str) -> set[str]:
    return {entry.strip() for entry in re.findall(r"(?m)^[ \t]*[-*+] +(\S.*)", text)}


def read_tap(command: str, output: str) -> Iterator[TestResult]:
    if not re.search(TAP_PLAN, output):
        return
    parts = ["", *re.split(TAP_FILE, output)]
    for file, text in zip(parts[::2], parts[1::2], strict=True):
        for failed, number, name, directive, comments in re.findall(TAP_TEST, text):
            is_skipped = re.match(r"(?i)# *(skip|todo)", directive)
            outcome = "skipped" if is_skipped else "failed" if failed else "passed"
            message = re.sub(r"(?m)^[# ]+", "", comments).strip()
            yield TestResult(name.strip() or f"test {number}", outcome, file, message)
        if "No subtests run" in text:
            yield TestResult("", "failed", file, text)
