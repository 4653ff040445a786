"""Collect test results from vitest, jest and `node --test`, which `probe/kyro_probe.cjs` makes write jest's JSON."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from kyro.domain.model import Json
from kyro.proof import reports
from kyro.proof.runners import wrapping
from kyro.proof.runners.runner import Job, Report, Result, Runner, in_tree, merged, numbered

PROBE = Path(__file__).parent.parent / "probe" / "kyro_probe.cjs"
COLOUR = r"\x1b\[[\d;]*m"
FRAME = r"(?m)^\s+at (?:[^(\n]*\()?(?:async )?(?:file://)?([^\n]+):(\d+):\d+\)?$"
# The first line of jest's message for a file that did not load, and of a failed `expect`, says nothing by itself.
EMPTY_HEADLINE = r"^\s*● Test suite failed to run\s*|^(Error: expect\(.*?\))(?: // .*)?\s*\n(Expected.*)\n(Received.*)"


def prepare(job: Job, command: str, environment: dict[str, str]) -> str:
    option = f"--require {json.dumps(str(PROBE), ensure_ascii=False)}"
    environment["NODE_OPTIONS"] = f"{option} {environment.get('NODE_OPTIONS', '')}".strip()
    # A package script may replace the variable, as `NODE_OPTIONS=--experimental-vm-modules jest` does.
    again = f'export NODE_OPTIONS={shlex.quote(option)}" $NODE_OPTIONS"'
    wrapping.wrap(job, environment, "node", lambda _: f'case "$NODE_OPTIONS" in *kyro_probe*) ;; *) {again};; esac')
    return command


def read(job: Job) -> Report | None:
    found = []
    for file in sorted(job.folder.glob("node-*.json")):
        # A runner that was stopped may have written half of it.
        with suppress(ValueError):
            entries = json.loads(reports.content(file))["testResults"]
            found += [_report(entry, job.tree) for entry in entries] or [Report({}, is_steered=True)]
    return merged(found)


def _report(entry: Json, tree: Path) -> Report:
    file = in_tree(entry["name"], tree) or Path(entry["name"]).name
    results = numbered(
        ("::".join([file, *filter(None, test["ancestorTitles"]), test["title"]]), _result(test, file, tree))
        for test in entry["assertionResults"]
    )
    has_failed_itself = entry.get("status") == "failed" and all(one.outcome != "failed" for one in results.values())
    unloaded = [Result("failed", file, _plain(entry.get("message") or "", tree))] if has_failed_itself else []
    return Report(results, unloaded, is_steered=True)


def _result(test: Json, file: str, tree: Path) -> Result:
    messages = test.get("failureMessages") or []
    if test["status"] == "passed" and not test.get("failing"):
        return Result("passed", file, is_flaky=bool(messages) or test.get("invocations", 1) > 1)
    if test["status"] != "failed":
        return Result("skipped", file)
    trace = re.sub(COLOUR, "", messages[0] if messages else "")
    for path, number in re.findall(FRAME, trace):
        if place := in_tree(unquote(path), tree):
            line = "".join((tree / place).read_text("utf-8", "replace").split("\n")[int(number) - 1 : int(number)])
            return Result("failed", file, _plain(trace, tree), place, line.strip()[:500])
    return Result("failed", file, _plain(trace, tree))


def _plain(message: str, tree: Path) -> str:
    message = re.sub(COLOUR, "", message).partition("\n    at ")[0].replace(f"{tree}/", "")
    return re.sub(EMPTY_HEADLINE, lambda found: ", ".join(filter(None, found.groups())), message).strip()[:2000]


RUNNER = Runner(prepare, read)
