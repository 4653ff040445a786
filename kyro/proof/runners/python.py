"""Collect test results from pytest and unittest. The files in `probe/` report from inside their processes."""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from kyro.domain.model import Json
from kyro.proof.runners import junit
from kyro.proof.runners.runner import Job, Report, Result, Runner

PROBE = Path(__file__).parent.parent / "probe"
SETS_THE_PATH = r"(?:(?<=^)|(?<=[\s;&|(]))PYTHONPATH="


def prepare(job: Job, command: str, environment: dict[str, str]) -> str:
    # Where something such as a Makefile replaces PYTHONPATH, the probe never loads and pytest's own report serves.
    options = [f"--junitxml={_fallback(job)}", *(["--continue-on-collection-errors"] if job.redirect else [])]
    fallback = "" if job.command.reports else f" {shlex.join(options)}"
    settings = {"modules": _modules(job), "fallback": fallback}
    (job.folder / "python.json").write_text(json.dumps(settings), encoding="utf-8")
    # Declare the plugin by an entry point, since pytest then still runs where the plugin is not on the path.
    (announcement := job.folder / "kyro_probe-1.dist-info").mkdir()
    (announcement / "METADATA").write_bytes(b"Metadata-Version: 2.1\nName: kyro-probe\nVersion: 1\n")
    (announcement / "entry_points.txt").write_bytes(b"[pytest11]\nkyro_probe = kyro_probe_pytest\n")
    path = os.pathsep.join([str(PROBE), str(job.folder)])
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, [path, environment.get("PYTHONPATH")]))
    environment["PYTEST_ADDOPTS"] = environment.get("PYTEST_ADDOPTS", "") + fallback
    if job.redirect:
        # The same file is rewritten within a second, which Python's cache of bytecode would miss.
        environment["PYTHONDONTWRITEBYTECODE"] = "1"
    if re.fullmatch(r"[\w./:@+-]+", path) and not re.search(r"grep|echo", command):
        return re.sub(SETS_THE_PATH, lambda found: f"{found[0]}{path}:", command)
    return command


def read(job: Job) -> Report | None:
    events = list(_events(job))
    began = [event for event in events if event["event"] == "began"]
    if not began:
        return junit.read_files([_fallback(job)], job.tree)
    results = {event["name"]: _result(event) for event in events if event["event"] == "test"}
    unloaded = [_result(event | {"outcome": "failed"}) for event in events if event["event"] == "unloaded"]
    is_complete = len(began) == sum(event["event"] == "ended" for event in events)
    # Poetry keeps an environment for each folder, and would make an empty one for the copy.
    variables = {"VIRTUAL_ENV": began[0]["environment"]} if began[0]["environment"] else {}
    return Report(results, unloaded, is_complete, is_steered=True, is_watched=True, variables=variables)


def loaded_elsewhere(job: Job) -> list[str]:
    return sorted({event["name"] for event in _events(job) if event["event"] == "elsewhere"})


def _fallback(job: Job) -> Path:
    return job.folder / "pytest.xml"


def _modules(job: Job) -> dict[str, list[str]]:
    """The changed Python files, by the name under which each is imported."""
    found: dict[str, list[str]] = {}
    for path in map(Path, job.redirect.changed if job.redirect else ()):
        if path.suffix == ".py":
            parts = [] if path.stem == "__init__" else [path.stem]
            for folder in path.parents[:-1]:
                if not (job.tree / folder / "__init__.py").exists():
                    break
                parts.insert(0, folder.name)
            if parts and parts[0] not in sys.stdlib_module_names:
                found.setdefault(".".join(parts), []).append(path.as_posix())
    return found


def _events(job: Job) -> Iterator[Json]:
    for file in sorted(job.folder.glob("*.ndjson"), key=lambda file: file.stat().st_mtime_ns):
        for line in file.read_bytes().splitlines():
            # A process that was stopped may have written half a line.
            with suppress(ValueError):
                yield json.loads(line)


def _result(event: Json) -> Result:
    return Result(**{field: event[field] for field in Result._fields if field in event})


RUNNER = Runner(prepare, read, loaded_elsewhere)
