"""Reading each format of coverage report as the lines that it measured, and whether each was run."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kyro.gates.coverage_paths import ELSEWHERE, Sources

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Hit = tuple[str, int, bool]

# file:line.column,line.column statements count
GO_BLOCK = r"(.+):(\d+)\.(\d+),(\d+)\.(\d+) (\d+) (\d+)"


def lcov(text: str, sources: Sources, report: Path) -> Iterator[Hit]:
    """Read an LCOV report. Only two kinds of line matter here: `SF:file`, and under it `DA:line,hits`."""
    path = ""
    for line in text.splitlines():
        kind, _, rest = line.strip().partition(":")
        if kind == "SF":
            path = sources.by_path(rest, report)
        elif kind == "DA":
            number, hits, *_ = rest.split(",")
            yield path, int(number), float(hits) > 0


def go_profile(text: str, sources: Sources, report: Path) -> Iterator[Hit]:
    """Read a Go cover profile. It measures blocks of statements, and each line of code in a block counts."""
    for name, blocks in _go_blocks(text).items():
        path = sources.by_import_path(name, report)
        source = [] if path.startswith(ELSEWHERE) else (sources.root / path).read_bytes().split(b"\n")
        for block, was_run in blocks.items():
            # Without the source, only the first line of a block is sure to hold code.
            for number in _lines_with_code(source, *block) if source else block[:1]:
                yield path, number, was_run


def _go_blocks(text: str) -> dict[str, dict[tuple[int, ...], bool]]:
    """Return each file's blocks and whether they ran. A block may be listed several times, and any run counts."""
    files: dict[str, dict[tuple[int, ...], bool]] = defaultdict(dict)
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or re.fullmatch(r"mode: *(set|count|atomic)", line):
            continue
        if not (found := re.fullmatch(GO_BLOCK, line)):
            raise ValueError(f"line {number} is neither a mode nor a block of a Go cover profile")
        *place, statements, count = map(int, found.groups()[1:])
        if statements:
            blocks, block = files[found[1]], tuple(place)
            blocks[block] = blocks.get(block, False) or count > 0
    return files


def _lines_with_code(source: list[bytes], first: int, start: int, last: int, end: int) -> Iterator[int]:
    """Yield the lines of a Go block that hold code. `start` and `end` are columns, in bytes from 1."""
    in_comment = False
    for number in range(max(first, 1), min(last, len(source)) + 1):
        part = source[number - 1][max(start - 1, 0) if number == first else 0 : end - 1 if number == last else None]
        code = part.strip(b"{}(), \t\r")
        if in_comment or code.startswith(b"/*"):
            _, closing, code = code.partition(b"*/")
            in_comment, code = not closing, code.strip()
        if code and not code.startswith(b"//"):
            yield number


def xml(document: "Element", sources: Sources, report: Path) -> Iterator[Hit]:
    """Read a Clover, Cobertura or JaCoCo report, telling them apart by the root element and its children."""
    children = {child.tag for child in document}
    if document.tag == "coverage" and "project" in children:
        return _clover(document, sources, report)
    if document.tag == "coverage" and ("packages" in children or children <= {"sources"} or _has_classes(document)):
        return _cobertura(document, sources, report)
    if document.tag == "report" and children & {"sessioninfo", "group", "package", "counter"}:
        return _jacoco(document, sources, report)
    holding = f", which holds {', '.join(sorted(children))}" if children else ""
    raise ValueError(f"its root element is {document.tag}{holding}")


def _has_classes(document: "Element") -> bool:
    return document.find(".//class[@filename]") is not None


def _cobertura(document: "Element", sources: Sources, report: Path) -> Iterator[Hit]:
    folders = [sources.root / source.text.strip() for source in document.iterfind("sources/source") if source.text]
    for module in document.iter("class"):
        path = sources.by_path(module.attrib["filename"], report, folders)
        for line in module.iterfind("lines/line"):
            yield path, int(line.attrib["number"]), float(line.attrib["hits"]) > 0


def _clover(document: "Element", sources: Sources, report: Path) -> Iterator[Hit]:
    """Read a Clover report, leaving out the tests under `testproject` and the heading line of each method."""
    for file in document.iterfind("project//file"):
        path = sources.by_absolute_path(file.get("path") or file.attrib["name"], report)
        for line in file.iterfind("line"):
            if line.get("type") != "method":
                # OpenClover counts a condition by its outcomes alone.
                by_outcome = line.get("type") == "cond" and "count" not in line.attrib
                keys = ("truecount", "falsecount") if by_outcome else ("count",)
                yield path, int(line.attrib["num"]), any(float(line.attrib[key]) > 0 for key in keys)


def _jacoco(document: "Element", sources: Sources, report: Path) -> Iterator[Hit]:
    """Read a JaCoCo report, which may have a group for each module. `ci` counts a line's instructions that ran."""
    for module in (document, *document.iter("group")):
        group = "" if module is document else module.attrib["name"]
        for package in module.iterfind("package"):
            for file in package.iterfind("sourcefile"):
                path = sources.by_package(package.attrib["name"], file.attrib["name"], report, group)
                for line in file.iterfind("line"):
                    yield path, int(line.attrib["nr"]), int(line.get("ci", "0")) > 0
