"""test_integrity: whether a change made its tests easier to pass.

The experiment knows which tests no longer run, where it has results by name.
For all else this counts patterns, which is a guess.
"""

import re
from collections import Counter
from collections.abc import Iterator

from kyro.domain.evidence.file_kinds import may_hold_test_code
from kyro.domain.evidence.grades import test_names
from kyro.domain.sprint.gating import Context, Item
from kyro.domain.text import counted
from kyro.proof.languages.registry import language_of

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
    evidence = context.task["evidence"] if context.task else None
    if evidence and evidence.get("droppedTests"):
        yield Item("tests", f"no longer run: {test_names(evidence, 'droppedTests')}", REMEDY, "HIGH")
    by_name = bool(evidence and "grade" in evidence) and any(
        "tests" in run and not run.get("adHoc") for run in context.runs
    )
    counts = {}
    for path in paths:
        kinds = ["assertion"] if by_name and language_of(path) else list(SIGNS)
        counts[path] = _count(changes.earlier_text(path), kinds), _count(changes.text(path), kinds)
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


def _count(text: str, kinds: list[str]) -> Counter[str]:
    code = "\n".join(line for line in text.splitlines() if not re.match(COMMENT, line))
    return +Counter({kind: len(re.findall(SIGNS[kind], code)) for kind in kinds})
