"""The test and coverage reports that a check wrote, reduced to the few counts that evidence keeps."""

import codecs
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

from kyro.domain.model import Json, Run
from kyro.domain.text import counted, shorten
from kyro.gates import coverage_formats
from kyro.gates.coverage_formats import Hit
from kyro.gates.coverage_paths import Sources
from kyro.proof import reports
from kyro.proof.runners import junit
from kyro.proof.runners.runner import Report

Lines = dict[str, set[int]]
ChangedLines = Callable[[Lines], Lines]

FORMATS = "JUnit XML, Cobertura, LCOV, Clover, JaCoCo XML or a Go cover profile"
MODULES_KEPT = 10
PLACES_KEPT = 5


def read_into(
    run: Run, root: Path, patterns: Sequence[str], earlier: dict[Path, str], changed: ChangedLines | None
) -> str | None:
    """Read a check's reports, and add their counts to `run`. Return why they fail the check, or None."""
    fresh = [path for path, now in reports.versions(root, patterns).items() if earlier.get(path) != now]
    for pattern in patterns:
        if set(fresh).isdisjoint(reports.matching(root, pattern)):
            return f"did not write its report {pattern}"
    tests: list[Report] = []
    hits: list[Hit] = []
    sources = Sources(root)
    for path in fresh:
        try:
            content = reports.content(path).removeprefix(codecs.BOM_UTF8).lstrip()
            if content.startswith((b"TN:", b"SF:")):
                hits += coverage_formats.lcov(content.decode(), sources, path)
            elif content.startswith(b"mode:"):
                hits += coverage_formats.go_profile(content.decode(), sources, path)
            elif (document := reports.parse_xml(content)).tag in junit.ROOTS:
                tests.append(junit.parse(document, root))
            else:
                hits += coverage_formats.xml(document, sources, path)
        except (ValueError, SyntaxError, LookupError, OSError) as error:
            return _unreadable(path.relative_to(root).as_posix(), error)
    if hits:
        run["coverage"] = _summary(hits, changed)
    if not tests:
        return None if hits else "measured no line, so it proves nothing"
    total = {key: sum(report.counts[key] for report in tests) for key in tests[0].counts}
    run["tests"] = run.get("tests", {}) | total
    if total["failed"] and not run["tests"].get("tolerated"):
        return f"exited with 0, but reports {counted(total['failed'], 'failed test')}"
    return None if total["run"] else "ran no test, so it proves nothing"


def _unreadable(name: str, error: Exception) -> str:
    why = f"an element lacks the attribute {error}" if isinstance(error, KeyError) else shorten(str(error), 200)
    return (
        f"wrote {name}, which cannot be read as {FORMATS}: {why}. "
        "Have it write one of those, or make its --report pattern leave this file out"
    )


def _summary(hits: list[Hit], changed: ChangedLines | None) -> Json:
    measured: Lines = defaultdict(set)
    covered: Lines = defaultdict(set)
    for path, number, was_run in hits:
        measured[path].add(number)
        if was_run:
            covered[path].add(number)

    def share(lines: Lines) -> Json:
        ran = sum(len(numbers & covered[path]) for path, numbers in lines.items())
        return {"covered": ran, "lines": sum(map(len, lines.values()))}

    most_missed = sorted(measured, key=lambda path: (len(covered[path]) - len(measured[path]), path))
    summary = share(measured) | {
        "modules": {path: share({path: measured[path]}) for path in most_missed[:MODULES_KEPT]}
    }
    if changed:
        written = changed(measured)
        missed = [(path, numbers - covered[path]) for path, numbers in written.items() if numbers - covered[path]]
        missed.sort(key=lambda entry: -len(entry[1]))
        summary["changed"] = share(written) | {"missed": {path: _ranges(lines) for path, lines in missed[:PLACES_KEPT]}}
    return summary


def _ranges(numbers: set[int]) -> str:
    starts = sorted(number for number in numbers if number - 1 not in numbers)
    ends = sorted(number for number in numbers if number + 1 not in numbers)
    spans = [str(start) if start == end else f"{start}-{end}" for start, end in zip(starts, ends, strict=True)]
    return ",".join(spans[:PLACES_KEPT]) + (",..." if len(spans) > PLACES_KEPT else "")
