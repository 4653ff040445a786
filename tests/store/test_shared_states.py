"""The acceptance script, and workspaces that the TypeScript Kyro really wrote. Both live outside this repository."""

import os
import shutil
import subprocess

import pytest

from tests.following import diagnoses, follow_to_the_end
from tests.support import KYRO, ROOT, Project

SHARED = ROOT.parent / "shared"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not SHARED.is_dir(), reason="needs the shared folder")]


def test_the_acceptance_script_passes():
    script = SHARED / "acceptance" / "lifecycle.sh"
    done = subprocess.run(["bash", script], env={**os.environ, "KYRO": KYRO}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    assert "LIFECYCLE OK" in done.stdout


@pytest.mark.parametrize(
    ("name", "route"),
    [
        ("initialised", ("plan_sprint", None)),
        ("planned", ("execute_task", "T1.1")),
        ("mid-sprint", ("execute_task", "T1.2")),
        ("ready-to-close", ("qa_or_close", None)),
        ("one-closed", ("plan_sprint", None)),
        ("all-closed", ("await_scope_completion", None)),
    ],
)
def test_a_version_4_workspace_opens_and_is_carried_to_its_end(tmp_path, name, route):
    project = Project(
        shutil.copytree(SHARED / "data" / "states" / name, tmp_path / name, copy_function=shutil.copyfile)
    )
    archives = {path: data for path, data in project.snapshot().items() if "archive" in path.parts}
    assert project.route() == route
    project.ok("doctor", "--artifacts")
    follow_to_the_end(project)
    assert diagnoses(project) == []
    assert [entry["n"] for entry in project.state("pantry-list")["ledger"]] == [1, 2]
    assert archives.items() <= project.snapshot().items()
