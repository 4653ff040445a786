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
    if context.uncommitted is None or context.whole_sprint is None:
        return
    shared = _shared_tests(context, changes, context.whole_sprint)
    for path in sorted(shared.intersection(context.uncommitted.paths)) if shared else ():
        if path in changes.paths or changes.text(path) == changes.earlier_text(path):
            yield path, context.uncommitted.earlier_text(path)


def _shared_tests(context: Context, changes: Changes, whole_sprint: Changes) -> set[str]:
    """Other tasks' test files that this work may have changed. There are seldom any, and then git is not asked."""
    own_id = context.task and context.task["id"]
    evidence = [task["evidence"] for task in all_tasks(context.state) if task["evidence"] and task["id"] != own_id]
    theirs = Counter([path for record in evidence for path in record.get("fingerprint", ())])
    if not any(map(may_hold_test_code, theirs)):
        return set()
    # A file that was put back is not among `changes`: the sprint no longer changes it, or an earlier task claims it.
    put_back = (theirs.keys() - whole_sprint.paths).union(path for path, holders in theirs.items() if holders > 1)
    return set(filter(may_hold_test_code, put_back | (theirs.keys() & changes.paths)))


def _count(text: str) -> Counter[str]:
    code = "\n".join(line for line in text.splitlines() if not re.match(COMMENT, line))
    return +Counter({kind: len(re.findall(pattern, code)) for kind, pattern in SIGNS.items()})
