"""The JUnit, Cobertura and LCOV reports that a check wrote, reduced to the few counts that evidence keeps."""

import os
import posixpath
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kyro.domain.model import Json, Run
from kyro.domain.text import counted, shorten
from kyro.store.stamps import version

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Lines = dict[str, set[int]]
ChangedLines = Callable[[Lines], Lines]
Hit = tuple[str, int, bool]

MAX_MEGABYTES = 100
MODULES_KEPT = 10
PLACES_KEPT = 5


def versions(root: Path, patterns: Sequence[str]) -> dict[Path, str]:
    """What changes when a report is written, even with the same content."""
    return {path: version(path.stat()) for pattern in patterns for path in _files(root, pattern)}


def _files(root: Path, pattern: str) -> list[Path]:
    return sorted(path for path in root.glob(pattern.replace("\\", "/")) if path.is_file())


def read_into(
    run: Run, root: Path, patterns: Sequence[str], earlier: dict[Path, str], changed: ChangedLines | None
) -> str | None:
    """Put the counts on the run. Returns why the check has failed after all, if it has."""
    fresh = [path for path, now in versions(root, patterns).items() if earlier.get(path) != now]
    for pattern in patterns:
        if set(fresh).isdisjoint(_files(root, pattern)):
            return f"did not write its report {pattern}"
    outcomes: list[Counter[str]] = []
    hits: list[Hit] = []
    for path in fresh:
        try:
            document = _parse(path)
            if document.tag == "coverage":
                hits += _hits(document, root, path)
            else:
                outcomes.append(_outcomes(document))
        except Exception as error:
            # Three libraries read these files, and each fails in its own ways.
            name = path.relative_to(root).as_posix()
            return f"wrote {name}, which cannot be read as JUnit XML, Cobertura or LCOV: {shorten(str(error), 200)}"
    if hits:
        run["coverage"] = _summary(hits, changed)
    if not outcomes:
        return None if hits else "measured no line, so it proves nothing"
    total = sum(outcomes, Counter[str]())
    run["tests"] = {"run": total["passed"] + total["failed"], "failed": total["failed"], "skipped": total["skipped"]}
    if total["failed"]:
        return f"exited with 0, but reports {counted(total['failed'], 'failed test')}"
    return None if total["passed"] else "ran no test, so it proves nothing"


def _parse(path: Path) -> "Element":
    from defusedxml.ElementTree import fromstring

    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise ValueError(f"it is larger than {MAX_MEGABYTES} MB")
    content = path.read_bytes()
    if not content.removeprefix(b"\xef\xbb\xbf").lstrip().startswith((b"TN:", b"SF:")):
        return fromstring(content)
    from lcov_cobertura import LcovCobertura

    # The converter keeps only the last record of a file, and LCOV has one for each test name.
    records = content.decode("utf-8-sig").split("end_of_record")
    document = fromstring("<coverage/>")
    for record in records:
        for module in fromstring(LcovCobertura(f"{record}\nend_of_record").convert()).iter("class"):
            # It also respells the name from the current folder, which the report knows nothing of.
            module.set("filename", record.partition("SF:")[2].splitlines()[0].strip())
            document.append(module)
    return document


def _outcomes(document: "Element") -> Counter[str]:
    from junitparser import TestCase

    if document.tag not in ("testsuites", "testsuite"):
        raise ValueError(f"its root element is {document.tag}")
    # Node's runner puts cases straight under the root, where walking the suites would miss them.
    cases = (TestCase.fromelem(element) for element in document.iter("testcase"))  # type: ignore[no-untyped-call]
    return Counter("passed" if case.is_passed else "skipped" if case.is_skipped else "failed" for case in cases)


def _hits(document: "Element", root: Path, report: Path) -> Iterator[Hit]:
    sources = [root / source.text.strip() for source in document.iterfind("sources/source") if source.text]
    folders = [*sources, root, *(folder for folder in report.parents if folder.is_relative_to(root))]
    for module in document.iter("class"):
        path = _locate(module.attrib["filename"], folders, root)
        for line in module.iterfind("lines/line"):
            yield path, int(line.attrib["number"]), float(line.attrib["hits"]) > 0


def _locate(name: str, folders: list[Path], root: Path) -> str:
    """A report names files from its sources, or from wherever its tool ran."""
    name = name.replace("\\", "/")
    for folder in folders:
        file = Path(os.path.realpath(folder / name))
        if file.is_relative_to(root) and file.is_file():
            return file.relative_to(root).as_posix()
    # State holds no path of this machine.
    return f"(elsewhere)/{posixpath.basename(name)}"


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
