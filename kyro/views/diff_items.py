"""The words for each item of a comparison, the same for a terminal and for a pull request comment."""

import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from kyro.domain.evidence.grades import NAMES_SHOWN, NO_CHECK
from kyro.domain.model import Json
from kyro.domain.sprint.owners import are_defaults, is_default, is_same
from kyro.domain.text import capped, counted, shorten
from kyro.views import markdown
from kyro.views.grades import failed_before, grounds

LONGEST_VALUE = 300
JOINERS = "\u200c\u200d"


class Pen(NamedTuple):
    """How users' words and commands are written. Nothing of theirs reaches a line any other way."""

    text: Callable[[Any], str]
    code: Callable[[Any], str]


def _one_line(value: Any) -> str:
    words = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return " ".join("".join(c if c.isprintable() or c in JOINERS else " " for c in words).split())


def _short(value: Any) -> str:
    return shorten(_one_line(value), LONGEST_VALUE)


PLAIN = Pen(_one_line, _one_line)
COMMENT = Pen(lambda value: markdown.comment_text(_short(value)), lambda value: markdown.code(_short(value) or " "))

# The first line is the item, and any others are its details.
Lines = Iterator[str]


def _where(row: Json, pen: Pen) -> str:
    place = pen.code(row["scope"]) if row["scope"] else "project"
    return f"{place} sprint {pen.text(row['sprint'])}" if row["sprint"] else place


def _task(row: Json, pen: Pen) -> str:
    return f"{_where(row, pen)}, {pen.text(row['id'])}: {pen.text(row['title'])}"


def _cautions(row: Json, pen: Pen) -> Lines:
    yield f"{_task(row, pen)} ({pen.text(row['standing'].replace('_', ' '))})"
    yield from map(pen.text, row["cautions"])


def _unproven(row: Json, pen: Pen) -> Lines:
    yield f"{_task(row, pen)} ({row['grade']}, {pen.text(row['standing'].replace('_', ' '))})"
    yield pen.text(row["why"] or (NO_CHECK if row["grade"] == "claimed" else "No test was seen to fail without it."))
    if row["reason"]:
        yield f"Its maker says: {pen.text(row['reason'])}"


def _waiver(row: Json, pen: Pen) -> Lines:
    yield _task(row, pen)
    yield f"waived: {pen.text(row['criterion'])}"
    yield f"by {_named(row['by'], pen)}: {pen.text(row['reason'])}"


def _override(row: Json, pen: Pen) -> Lines:
    subject = pen.text(row.get("taskId") or row.get("stage"))
    yield f"{_where(row, pen)}, {subject}: {pen.code(row.get('gate'))}"
    yield f"by {_named(str(row.get('by')), pen)}: {pen.text(row.get('reason'))}"
    yield from (f"found: {pen.text(fault)}" for fault in _items(row.get("faults")))


def _history(row: Json, pen: Pen) -> Lines:
    yield f"{_where(row, pen)}: {pen.text(row['detail'])}"


def _file(path: str, pen: Pen) -> Lines:
    yield pen.code(path)


def _voided(row: Json, pen: Pen) -> Lines:
    now = "has passed again" if row["standing"] == "passed" else f"now {pen.text(row['standing'].replace('_', ' '))}"
    yield f"{_task(row, pen)} ({now})"


def _change(row: Json, pen: Pen) -> Lines:
    field, before, after = row["field"], row["before"], row["after"]
    subject = f"{_where(row, pen)}, {pen.text(row['target'].replace(':', ' ', 1))}: {pen.text(field)}"
    show = pen.code if field in ("checks", "run", "paths", "files_to_touch") else pen.text
    if field in ("added", "removed") and isinstance(record := before or after, dict):
        yield subject
        for key in ("title", "statement", "rule", "then", "run", "on", "kind", "acceptance_criteria", "checks"):
            if value := record.get(key):
                show = pen.code if key in ("run", "checks") else pen.text
                yield from (f"{key}: {show(item)}" for item in _items(value))
    elif isinstance(before, list) and isinstance(after, list):
        removed, added = [item for item in before if item not in after], [item for item in after if item not in before]
        yield subject if removed or added else f"{subject} reordered"
        yield from (f"removed: {show(item)}" for item in removed)
        yield from (f"added: {show(item)}" for item in added)
    else:
        yield subject
        yield from (f"{when}: {'not set' if v is None else show(v)}" for when, v in (("was", before), ("now", after)))


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _amendment(row: Json, pen: Pen) -> Lines:
    yield f"{_where(row, pen)}, by {pen.text(row['by'] or 'someone')}: {pen.text(row['reason'] or 'no reason given')}"
    for check in _items(row["removedChecks"]):
        if isinstance(check, dict):
            yield f"check removed from {pen.text(check.get('taskId'))}: {pen.code(check.get('command'))}"
    yield from (f"changed: {pen.text(place)}" for place in _items(row["changed"]))


def _scope(row: Json, pen: Pen) -> Lines:
    yield f"{_where(row, pen)} {row['change']}: {pen.text(row['title'])}"


def _sprint(row: Json, pen: Pen) -> Lines:
    outcome = f" as {pen.text(row['outcome'])}" if row["outcome"] else ""
    yield f"{_where(row, pen)} {row['change']}{outcome}: {pen.text(row['title'])} ({counted(row['taskCount'], 'task')})"


def _finished(row: Json, pen: Pen) -> Lines:
    yield f"{_task(row, pen)} ({row['grade']})"
    yield from grounds(row, pen.code, pen.text) if row["failedBefore"] else ()
    yield _who(row, pen)
    yield from (f"check: {run}" for run in _runs(row, pen))


COLUMNS = ("Task", "Grade", "Failed without the change", "Checks", "Who")


def finished_cells(row: Json, pen: Pen) -> list[str]:
    lists = failed_before(row, show=pen.code), capped(_runs(row, pen), NAMES_SHOWN)
    return [_task(row, pen), row["grade"], *(", ".join(names) or "none" for names in lists), _who(row, pen)]


def _runs(row: Json, pen: Pen) -> list[str]:
    def line(run: Json) -> str:
        failed = f" (exited with {pen.text(run['exitCode'])})" if run["exitCode"] else ""
        return pen.code(run["command"]) + (" (added by the maker)" if run.get("adHoc") else "") + failed

    return list(map(line, row["runs"]))


def _who(row: Json, pen: Pen) -> str:
    maker, reviewer = row["by"], row["reviewedBy"]
    if are_defaults(maker, reviewer):
        return "no names were given"
    if reviewer is None:
        return f"made by {_named(maker, pen)}, passed on its checks, with no reviewer"
    if is_same(maker, reviewer):
        return f"a self-review by {_named(maker, pen)}"
    return f"made by {_named(maker, pen)}, reviewed by {_named(reviewer, pen)}"


def _named(name: str, pen: Pen) -> str:
    return f"an unnamed {pen.text(name)}" if is_default(name) else pen.text(name)


def _moved(row: Json, pen: Pen) -> Lines:
    grade = f", {row['grade']}" if row["grade"] else ""
    yield f"{_task(row, pen)} ({pen.text(row['standing'].replace('_', ' '))}{grade})"
    yield from grounds(row, pen.code, pen.text)
    if disposition := row["disposition"]:
        yield f"by {pen.text(disposition.get('by', 'someone'))}: {pen.text(disposition.get('reason', ''))}"
        if target := disposition.get("target"):
            yield f"goes to {pen.text(target.get('kind'))} {pen.text(target.get('id'))}"


def _audit(row: Json, pen: Pen) -> Lines:
    void = " (no longer stands)" if row["void"] else ""
    yield f"{_where(row, pen)}: {pen.text(row['verdict'])}, by {_named(row['by'], pen)}{void}"
    yield from (f"found ({pen.text(one['severity'])}): {pen.text(one['detail'])}" for one in row["findings"])


def _record(row: Json, pen: Pen) -> Lines:
    status = "" if row["status"] in (row["change"], "active") else f" ({pen.text(row['status'])})"
    kind = "" if str(row["id"]).startswith(row["kind"]) else f"{row['kind']} "
    name = f"{kind}{pen.text(row['id'])} {pen.text(row['change'].replace('_', ' '))}"
    yield f"{_where(row, pen)}, {name}: {pen.text(row['title'])}{status}"


# What needs a person comes first. The topic `cautions` is for programs; the sections show all of its lines.
SECTIONS: dict[str, tuple[str, Callable[[Any, Pen], Lines]]] = {
    "unproven": ("Work that is not proven", _unproven),
    "changedTests": ("Tests changed or dropped", _cautions),
    "waivers": ("Criteria waived", _waiver),
    "overrides": ("Gates overridden", _override),
    "unreviewedFiles": ("Changed files that no review covers", _file),
    "history": ("Closed history edited or damaged", _history),
    "otherCautions": ("Other warnings", _cautions),
    "voided": ("Passes voided", _voided),
    "changes": ("Criteria, checks and policy changed", _change),
    "amendments": ("Amendments to the plan", _amendment),
    "finished": ("Tasks finished", _finished),
    "tasks": ("Tasks not finished", _moved),
    "qa": ("QA", _audit),
    "scopes": ("Scopes", _scope),
    "sprints": ("Sprints", _sprint),
    "records": ("Debt, risks, decisions and rules", _record),
}
