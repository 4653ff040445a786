"""test_integrity: whether a change made its tests easier to pass. It counts patterns, so it is a guess."""

import re
from collections import Counter
from collections.abc import Iterator

from kyro.domain.file_kinds import may_hold_test_code
from kyro.domain.gating import Changes, Context, Item
from kyro.domain.tasks import all_tasks
from kyro.domain.text import counted, unique

SIGNS = {
    "test": r"\b(def|func|function) [Tt]est|(?<![\w.])[xf]?(it|test)(\.\w+)*\s*[(\"']"
    r"|#\[(\w+::)?test\b|@Test\b|\[(Fact|Test)\]",
    "assertion": r"(?<!import )\b(assert\w*|Assert\.\w+|XCTAssert\w*)\b|(?<!\.)\bexpect\s*[({]"
    r"|\bpytest\.raises\b|\bt\.(Error|Fatal)f?\(|\brequire\.[A-Z]",
    "skip": r"\b(pytest|mark|unittest)\.(skip\w*|xfail|importorskip|expectedFailure)\b|@skip|\bskipTest\("
    r"|\b(it|test|describe)\.(skip|todo|only)\b|\bx(it|test|describe)\b\s*[(\"']|\bt\.Skip|#\[ignore|@(Disabled|Ignore)\b",
}
COMMENT = r"\s*(#(?!\[)|//)"
REMEDY = "restore them, or make sure that the task calls for it"


def inspect(context: Context) -> Iterator[Item]:
    changes = context.changes
    if changes is None:
        return
    paths = [path for path in changes.paths if may_hold_test_code(path)]
    committed = dict(_committed_by_other_tasks(context, changes))
    counts = {
        path: (_count(changes.earlier_text(path)) | _count(committed.get(path, "")), _count(changes.text(path)))
        for path in unique([*paths, *committed])
    }
    # What a new file gains may have moved there from a file that is gone.
    moved = sum((now for was, now in counts.values() if not was), Counter[str]())
    moved_skips = sum(was["skip"] for was, now in counts.values() if not now)
    for path, (was, now) in counts.items():
        if not was["test"] and not now["test"] and path.endswith(".rs"):
            continue
        lost = was - now
        if not now and lost <= moved:
            moved -= lost
            continue
        faults = [f"loses {counted(lost[kind], kind)}" for kind in ("test", "assertion") if lost[kind]]
        if (skips := now["skip"] - (was["skip"] if was else moved_skips)) > 0:
            faults.append(f"gains {counted(skips, 'skip')}")
        yield Item(path, f"{path} {', '.join(faults)}" if faults else "", REMEDY, "HIGH")


def _committed_by_other_tasks(context: Context, changes: Changes) -> Iterator[tuple[str, str]]:
    """Test files that this work changed again, with their committed text: the sprint's start knows nothing of it."""
    uncommitted, sprint = context.uncommitted, context.sprint_changes
    own_id = context.task and context.task["id"]
    evidence = [task["evidence"] for task in all_tasks(context.state) if task["evidence"] and task["id"] != own_id]
    theirs = {path for record in evidence for path in record.get("fingerprint", ())}
    if uncommitted is None or sprint is None or not any(map(may_hold_test_code, theirs)):
        return
    again = theirs.intersection(changes.paths)
    # A file that is back as the sprint found it is no longer among the sprint's changes.
    if tests := set(filter(may_hold_test_code, again | theirs.difference(sprint.paths))):
        for path in sorted(tests.intersection(uncommitted.paths)):
            if path in again or changes.text(path) == changes.earlier_text(path):
                yield path, uncommitted.earlier_text(path)


def _count(text: str) -> Counter[str]:
    code = "\n".join(line for line in text.splitlines() if not re.match(COMMENT, line))
    return +Counter({kind: len(re.findall(pattern, code)) for kind, pattern in SIGNS.items()})
