"""A sprint that changes the product cannot close until the changelog has a new entry."""

import re
from collections.abc import Iterator

from kyro.plugins.api import Context, Gate, Item

CHANGELOG = r"(?i)(^|/)(changelog|changes|history|news)(\.(md|rst|txt))?$"
NOT_THE_PRODUCT = r"(?i)(^|/)(tests?/|docs?/|test_|\.)|[._](test|spec)\.|\.(md|rst|lock)$"


def kyro_gates() -> list[Gate]:
    return [Gate("changelog", stages=("close",), mode="block", inspect=inspect, unit="changelogs")]


def inspect(context: Context) -> Iterator[Item]:
    changes = context.changes
    if changes is None:
        return
    logs = [path for path in changes.paths if re.search(CHANGELOG, path)]
    product = [path for path in changes.paths if path not in logs and not re.search(NOT_THE_PRODUCT, path)]
    if any(entries(changes.text(log)) - entries(changes.earlier_text(log)) for log in logs):
        yield Item("changelog")
    elif product:
        fault = f"{product[0]} changed, and the changelog has no new entry"
        yield Item("changelog", fault, "add a list item to CHANGELOG.md that says what users will notice", "HIGH")


def entries(text: str) -> set[str]:
    return {entry.strip() for entry in re.findall(r"(?m)^[ \t]*[-*+] +(\S.*)", text)}
