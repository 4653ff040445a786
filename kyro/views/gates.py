"""Gate results, and what a check's reports measured."""

from kyro.domain.model import Json
from kyro.domain.text import capped, counted, listing, unique
from kyro.views import records
from kyro.views.answers import change

FAULTS_SHOWN = 10


def gate_text(data: Json) -> str:
    if "message" in data:
        return change(data)
    lines = [line for result in data["gates"] for line in _result(result)]
    for run in data["reports"]:
        lines.append(f"`{run['command']}`: {measured(run)}")
        modules = run.get("coverage", {}).get("modules", {}) if len(data["gates"]) == 1 else {}
        lines += [f"  {name}: {_lines(counts)}" for name, counts in modules.items()]
    forbidden = [*data["stack"].get("forbiddenDependencies", []), *data["stack"].get("forbiddenPaths", [])]
    return "\n".join(lines + records.section("Forbidden", [listing(forbidden, 50)] if forbidden else []))


def score(result: Json) -> str:
    return f"{result['met']} of {result['total']} {result['unit']}" if result["total"] else "nothing to count"


def _result(result: Json) -> list[str]:
    if result["mode"] == "off":
        return [f"[OFF] {result['gate']}"]
    status = "BLOCK" if result["blocks"] else "PASS" if result["passes"] else "WARN"
    faults = unique(item["fault"] for item in result["faults"])
    shown = result["faults"][:FAULTS_SHOWN]
    return [
        f"[{status}] {result['gate']}: {score(result)} (threshold {result['threshold']:g}, mode {result['mode']})",
        *(f"  {fault}" for fault in capped(faults, FAULTS_SHOWN)),
        *(f"  -> {remedy}" for remedy in unique(item["remedy"] for item in shown)),
    ]


def measured(run: Json) -> str:
    parts = []
    if tests := run.get("tests"):
        parts.append(f"{counted(tests['run'], 'test')} ran, {tests['failed']} failed, {tests['skipped']} skipped")
        parts += [f"{tests['tolerated']} of the failures are tolerated"] if tests.get("tolerated") else []
    if coverage := run.get("coverage"):
        parts.append(f"{_lines(coverage)} covered")
        if changed := coverage.get("changed"):
            parts.append(f"{changed['covered']} of {changed['lines']} changed")
    return "; ".join(parts)


def _lines(counts: Json) -> str:
    return f"{counts['covered']} of {counted(counts['lines'], 'line')}"
