"""definition_of_done: every task is reviewed, and what the sprint wrote scans clean."""

from collections.abc import Iterator

from kyro.domain.sprint.gating import Changes, Context, Item
from kyro.domain.sprint.steps import ADD_A_CHECK
from kyro.domain.sprint.tasks import grade, has_passed
from kyro.domain.text import listing
from kyro.scanning.scan import scan


def inspect(context: Context) -> Iterator[Item]:
    unpassed = f"not passed: {listing(task['id'] for task in context.tasks if not has_passed(task))}"
    for task in context.tasks:
        yield Item(task["id"], "" if has_passed(task) else unpassed, "kyro next", "CRITICAL")
    if claimed := [task["id"] for task in context.tasks if has_passed(task) and grade(task) == "claimed"]:
        remedy = ADD_A_CHECK
        yield Item("evidence", f"only claimed, since no check ran: {listing(claimed)}", remedy, weight=0)
    if context.changes:
        if unreviewed := context.changes.unreviewed:
            fault = f"changed, and covered by no review: {listing(unreviewed)}"
            yield Item("files", fault, "record them in a task's evidence", weight=0)
        yield from _scan(context.changes)


def _scan(changes: Changes) -> Iterator[Item]:
    for path in changes.paths:
        lines = changes.text(path).splitlines()
        hits = scan(path, list(enumerate(lines, 1)))
        old = set(changes.earlier_text(path).splitlines()) if hits else set()
        for hit in (hit for hit in hits if lines[hit.line - 1] not in old):
            remedy = "remove it, or add the comment `kyro: allow` to its line"
            yield Item(path, str(hit), remedy, "HIGH" if hit.is_secret else "MEDIUM", weight=0)
