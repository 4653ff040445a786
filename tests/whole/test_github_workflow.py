import os
import shutil
import subprocess

import pytest
import yaml

from tests.support import ROOT, task

FILE = ROOT / "examples" / "github" / "kyro.yml"
WORKFLOW = yaml.safe_load(FILE.read_text())
STEPS = WORKFLOW["jobs"]["verify"]["steps"]


def run_step(name, folder, **env):
    script = next(step["run"] for step in STEPS if step.get("name") == name)
    return subprocess.run(["bash", "-ec", script], cwd=folder, env=os.environ | env, capture_output=True, text=True)


def test_actionlint_accepts_the_workflow():
    actionlint = shutil.which("actionlint", path=ROOT / ".tools/actionlint/bin") or shutil.which("actionlint")
    if not actionlint:
        pytest.skip("actionlint is not installed; .ci/run installs it")
    done = subprocess.run([actionlint, FILE], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_fork_gets_no_credentials_and_no_text_into_a_script():
    # YAML 1.1 reads the key `on` as true.
    assert list(WORKFLOW[True]) == ["pull_request"]
    assert WORKFLOW["permissions"] == {"contents": "read"}
    assert STEPS[0]["with"]["persist-credentials"] is False
    assert not any("${{" in step.get("run", "") for step in STEPS)


def test_the_install_stops_until_the_source_is_set(tmp_path):
    done = run_step("Install Kyro", tmp_path, **WORKFLOW["env"])
    assert (done.returncode, "Set KYRO_SOURCE" in done.stdout) == (1, True)


def test_a_broken_pull_request_fails_and_still_has_a_summary(project, tmp_path):
    project.git("switch", "-c", "work")
    project.plan(task("T1", checks=["test ! -e broken"]))
    project.finish("T1")
    project.write("broken", "")
    project.commit()
    project.git("switch", "main")
    project.git("merge", "--no-ff", "-m", "Merge", "work")
    clone, summary = tmp_path / "clone", tmp_path / "summary.md"
    project.git("clone", "--depth", STEPS[0]["with"]["fetch-depth"], project.root.as_uri(), clone)
    verified = run_step("Verify", clone)
    assert (verified.returncode, "::error title=shop sprint 1 T1" in verified.stdout) == (1, True)
    assert run_step("Summarise the change", clone, GITHUB_STEP_SUMMARY=str(summary)).stderr == ""
    assert "T1" in summary.read_text()
