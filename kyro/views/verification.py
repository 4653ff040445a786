"""The result of `verify`: as text, as JUnit XML and as GitHub annotations."""

import re
from collections.abc import Iterator
from textwrap import indent
from typing import NamedTuple

from kyro.domain.model import Json
from kyro.domain.text import counted, shorten, unique

NOT_IN_XML = "[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]"
GITHUB_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
GITHUB_PROPERTY = GITHUB_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


class Case(NamedTuple):
    status: str
    group: str
    name: str
    message: str
    detail: str


def task_name(task: Json) -> str:
    return f"{task['scope']} sprint {task['sprintN']} {task['id']}"


def _word(task: Json) -> str:
    """Return the word to show for a task: `failed`, `outdated` or its grade."""
    return str(task["result"] if task["result"] in ("failed", "outdated") else task["grade"])


def _cases(data: Json) -> Iterator[Case]:
    outputs = {run["command"]: run["output"] for run in data["runs"] if not run["passed"]}
    for check in data["checks"]:
        printed = [output for command, output in outputs.items() if check["detail"].startswith(f"`{command}` ")]
        yield Case(
            check["status"], "workspace", check["name"], check["detail"], "\n".join(printed) or check["remedy"] or ""
        )
    for task in data["tasks"]:
        word = _word(task)
        status = "FAIL" if word == "failed" else "WARN" if word == "claimed" or task["warnings"] else "PASS"
        message = "; ".join(task["problems"] + task["warnings"]) or (
            "claimed: no check ran" if word == "claimed" else word
        )
        output = "\n".join(outputs[command] for command in task["commands"] if command in outputs)
        yield Case(status, task["scope"], f"{task_name(task)}: {shorten(task['title'], 80)}", message, output)


def text(data: Json) -> str:
    lines = []
    for run in data["runs"]:
        if not run["passed"]:
            log = f"full log: {run['log']}" if "log" in run else ""
            lines += [f"`{run['command']}` {run['failure']}", indent(f"{run['output']}\n{log}".strip(), "  | ")]
    for check in data["checks"]:
        if check["status"] != "PASS":
            lines.append(f"{'failed' if check['status'] == 'FAIL' else 'warning':8} {check['name']}: {check['detail']}")
    for task in data["tasks"]:
        lines.append(f"{_word(task):8} {task_name(task)}: {shorten(task['title'], 80)}")
        lines += [f"{'':9}{problem}" for problem in task["problems"] + task["warnings"]]
    results = [_word(task) for task in data["tasks"]]
    tally = ", ".join(
        f"{results.count(result)} {result}" for result in unique(["proven", "checked", "claimed", "failed", *results])
    )
    return "\n".join(
        [*lines, f"{counted(len(results), 'task')}: {tally}. {counted(len(data['runs']), 'command')} run."]
    )


def junit(data: Json) -> bytes:
    """Format the result as JUnit XML. A warning, such as a claimed task, becomes a skipped test."""
    from xml.etree.ElementTree import Element, SubElement, tostring

    cases = [Case(*(re.sub(NOT_IN_XML, "\ufffd", field) for field in case)) for case in _cases(data)]
    statuses = [case.status for case in cases]
    counts = {"tests": len(cases), "failures": statuses.count("FAIL"), "errors": 0, "skipped": statuses.count("WARN")}
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", {key: str(count) for key, count in counts.items()}, name="kyro verify")
    for case in cases:
        element = SubElement(suite, "testcase", classname=case.group, name=case.name)
        if case.status != "PASS":
            SubElement(
                element, "failure" if case.status == "FAIL" else "skipped", message=case.message
            ).text = case.detail
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))


def annotations(data: Json) -> Iterator[str]:
    for case in _cases(data):
        if case.status != "PASS":
            level = "error" if case.status == "FAIL" else "warning"
            message = f"{case.message}\n{case.detail}".strip().translate(GITHUB_MESSAGE)
            yield f"::{level} title={case.name.translate(GITHUB_PROPERTY)}::{message}"


def without_workflow_commands(text: str) -> str:
    """Break up `::name` at the start of a line and `##[name]` anywhere, which GitHub Actions would run as commands."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1: ", text).replace("##[", "## [")
