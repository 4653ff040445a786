"""Warn in `doctor` of checks whose programs are not installed."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from kyro.domain.diagnosis import Diagnosis
from kyro.domain.errors import KyroError
from kyro.domain.model import Check
from kyro.log import mask
from kyro.proof.programs import missing_program
from kyro.store.load import load_project
from kyro.store.workspace import Workspace


def diagnose_checks(workspace: Workspace) -> list[Diagnosis]:
    try:
        checks = load_project(workspace).get("checks", [])
    except KyroError:
        # A damaged project.json has its own line already.
        return []
    return list(missing_programs(workspace.root, checks))


def missing_programs(root: Path, checks: Iterable[Check]) -> Iterator[Diagnosis]:
    for check in checks:
        if program := missing_program(root, check["run"]):
            detail = f"the check {check['id']} needs {mask(program)}, which was not found"
            yield Diagnosis("WARN", "checks", detail, f"install it, or `kyro check remove {check['id']}`")
