"""Read test results from JUnit XML: a report that the check names, or a file named on its command line."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from kyro.proof import reports
from kyro.proof.runners.runner import Job, Report, Result, Runner, in_tree, merged, numbered

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

ROOTS = ("testsuites", "testsuite")
# How GoogleTest and CTest mark a test that did not run.
NOT_RUN = ("notrun", "disabled", "skipped", "suppressed")
JVM = {"java": "java", "kotlin": "kt"}
JAVA_FRAME = r"\bat (?:\S+/)?([\w.$]+)\.[\w$<>]+\("
NAMED_REPORT = r"(?<![\w./-])\w[\w./-]*\.xml\b"


def prepare(job: Job, command: str, environment: dict[str, str]) -> str:
    (job.folder / "earlier-reports").write_text("\n".join(reports.versions(job.tree, _patterns(job)).values()))
    return command


def read(job: Job) -> Report | None:
    earlier = (job.folder / "earlier-reports").read_text().splitlines()
    now = reports.versions(job.tree, _patterns(job))
    return read_files([file for file, version in now.items() if version not in earlier], job.tree)


def _patterns(job: Job) -> list[str]:
    return [*job.command.reports, *(name for name in re.findall(NAMED_REPORT, job.command.run) if ".." not in name)]


def read_files(files: Iterable[Path], tree: Path) -> Report | None:
    found = []
    for file in files:
        # Other kinds of report lie beside these, and a check that names a damaged one fails for that elsewhere.
        with suppress(OSError, ValueError, SyntaxError):
            found.append(parse(reports.parse_xml(reports.content(file)), tree, _module(file, tree)))
    return merged(found)


def _module(report: Path, tree: Path) -> Path:
    """Return the folder of the Maven or Gradle module that a report belongs to: the nearest above it that has `src`."""
    return next(
        (folder for folder in report.parents if folder.is_relative_to(tree) and (folder / "src").is_dir()), tree
    )


def parse(document: "Element", tree: Path, module: Path | None = None) -> Report:
    if document.tag not in ROOTS:
        raise ValueError(f"its root element is {document.tag}")
    rows, unloaded, module = [], [], module or tree
    for suite in (element for element in document.iter() if element.tag in ROOTS):
        unloaded += [Result("failed", message=_message(fault, tree)) for fault in _faults(suite)]
        for case in suite.iterfind("testcase"):
            file, name = _name(case, suite, tree, module)
            result = _result(case, file, tree, module)
            if result.message.startswith("collection failure"):
                unloaded.append(result)
            else:
                rows.append((name, result))
    results = numbered(rows)
    counted = sum(int(count) for key in ("errors", "failures") if (count := _count(document, key)).isdecimal())
    if counted and not unloaded and all(result.outcome != "failed" for result in results.values()):
        unloaded.append(Result("failed", message="the report counts errors, and does not say in which test"))
    return Report(results, unloaded)


def _count(document: "Element", key: str) -> str:
    """Return a count of errors or failures from the report's suites. It is only good for telling if there are any."""
    return max((element.get(key, "0") for element in document.iter() if element.tag in ROOTS), default="0")


def _faults(element: "Element") -> list["Element"]:
    return [child for child in element if child.tag in ("error", "failure")]


def _message(fault: "Element", tree: Path) -> str:
    parts = [fault.get("message"), fault.get("type"), (fault.text or "").strip()[-1000:]]
    return "\n".join(filter(None, parts)).replace(f"{tree}/", "")


def _result(case: "Element", file: str, tree: Path, module: Path) -> Result:
    if faults := _faults(case):
        places = (_class_file(name, tree, module) for name in re.findall(JAVA_FRAME, faults[0].text or "")[:50])
        return Result("failed", file, _message(faults[0], tree), next(filter(None, places), ""))
    did_not_run = case.find("skipped") is not None or case.get("status") in NOT_RUN or case.get("result") in NOT_RUN
    return Result("skipped" if did_not_run else "passed", file, is_flaky=any(c.tag.startswith("flaky") for c in case))


def _class_file(name: str, tree: Path, module: Path) -> str:
    path = name.partition("$")[0].replace(".", "/")
    files = (module / f"src/{part}/{kind}/{path}.{suffix}" for part in ("test", "main") for kind, suffix in JVM.items())
    return (
        next(filter(None, (in_tree(file, tree) for file in files)), "") if re.fullmatch(r"[\w/]{1,200}", path) else ""
    )


def _name(case: "Element", suite: "Element", tree: Path, module: Path) -> tuple[str, str]:
    """The test's file, if the report tells, and its name. A Python test gets the name that pytest gives it."""
    group, name = case.get("classname") or suite.get("name", ""), case.get("name", "")
    if (module / "src").is_dir() and (file := _class_file(group, tree, module)):
        return file, "::".join([file, *group.split("$")[1:], name])
    parts = group.split(".") if re.fullmatch(r"[\w.]{1,200}", group) else []
    for end in range(len(parts), 0, -1):
        if all(parts) and (tree / (file := "/".join(parts[:end]) + ".py")).is_file():
            return file, "::".join([file, *parts[end:], name]).replace(f"{tree}/", "")
    return case.get("file", "").replace(f"{tree}/", ""), "::".join(filter(None, [group, name])).replace(f"{tree}/", "")


RUNNER = Runner(prepare, read)
