"""The JUnit, Cobertura and LCOV reports that a check wrote, reduced to the few counts that evidence keeps."""

import codecs
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from kyro.domain.model import Json, Run
from kyro.domain.text import counted, shorten
from kyro.proof import reports
from kyro.proof.runners import junit
from kyro.proof.runners.runner import Report

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Lines = dict[str, set[int]]
ChangedLines = Callable[[Lines], Lines]
Hit = tuple[str, int, bool]

MODULES_KEPT = 10
PLACES_KEPT = 5


def read_into(
    run: Run, root: Path, patterns: Sequence[str], earlier: dict[Path, str], changed: ChangedLines | None
) -> str | None:
    """Put the counts on the run. Returns why the check has failed after all, if it has."""
    fresh = [path for path, now in reports.versions(root, patterns).items() if earlier.get(path) != now]
    for pattern in patterns:
        if set(fresh).isdisjoint(reports.matching(root, pattern)):
            return f"did not write its report {pattern}"
    tests: list[Report] = []
    hits: list[Hit] = []
    for path in fresh:
        try:
            content = reports.content(path)
            if content.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"TN:", b"SF:")):
                hits += _lcov_hits(content, root, path)
            elif (document := reports.parse_xml(content)).tag == "coverage":
                hits += _hits(document, root, path)
            else:
                tests.append(junit.parse(document, root))
        except (ValueError, SyntaxError, LookupError) as error:
            name = path.relative_to(root).as_posix()
            return f"wrote {name}, which cannot be read as JUnit XML, Cobertura or LCOV: {shorten(str(error), 200)}"
    if hits:
        run["coverage"] = _summary(hits, changed)
    if not tests:
        return None if hits else "measured no line, so it proves nothing"
    total = run["tests"] = {key: sum(report.counts[key] for report in tests) for key in tests[0].counts}
    if total["failed"]:
        return f"exited with 0, but reports {counted(total['failed'], 'failed test')}"
    return None if total["run"] else "ran no test, so it proves nothing"


def _lcov_hits(content: bytes, root: Path, report: Path) -> Iterator[Hit]:
    """Only two kinds of line matter here: `SF:file`, and under it `DA:line,hits`."""
    path = ""
    for line in content.decode("utf-8-sig").splitlines():
        kind, _, rest = line.strip().partition(":")
        if kind == "SF":
            path = _locate(rest, _folders(root, report), root)
        elif kind == "DA":
            number, hits, *_ = rest.split(",")
            yield path, int(number), float(hits) > 0


def _folders(root: Path, report: Path) -> list[Path]:
    return [root, *(folder for folder in report.parents if folder.is_relative_to(root))]


def _hits(document: "Element", root: Path, report: Path) -> Iterator[Hit]:
    sources = [root / source.text.strip() for source in document.iterfind("sources/source") if source.text]
    folders = [*sources, *_folders(root, report)]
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
