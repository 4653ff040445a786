"""What Windows and macOS do differently, as far as any system can show it."""

import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kyro.autopilot.repository import branches
from kyro.cli import output
from kyro.hosts.known import copilot
from kyro.proof import revisions
from kyro.proof.fingerprint import fingerprint
from kyro.store.workspace import Workspace
from tests.support import task

SHELLS = {"sh": ["-c"], "pwsh": ["-NoProfile", "-NonInteractive", "-Command"]}


@pytest.mark.parametrize("shell", SHELLS)
def test_a_hook_answers_in_each_hosts_shell_and_blocks_nothing_without_kyro(project, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    (hook,) = json.loads(copilot.HOST.files[copilot.HOOKS])["hooks"]["PreToolUse"]
    edit = {"file_path": ".agents/kyro/scopes/shop/sprint.json", "content": "{}"}
    event = json.dumps({"cwd": str(project.root), "tool_name": "Write", "tool_input": edit}).encode()

    def answer(path):
        env = os.environ | {"PATH": path, "POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
        words = [program, *SHELLS[shell], hook["command"]]
        return subprocess.run(words, input=event, env=env, stdout=subprocess.PIPE, check=True).stdout

    assert json.loads(answer(os.environ["PATH"]))["permissionDecision"] == "deny"
    without_kyro = [folder for folder in os.get_exec_path() if not shutil.which("kyro", path=folder)]
    assert answer(os.pathsep.join(without_kyro)) == b""


def test_a_write_waits_for_a_reader_that_holds_the_file_as_windows_does(project, monkeypatch):
    project.plan(task("T1"))
    in_use = PermissionError(13, "Access is denied")
    in_use.winerror = 5
    refusals, replace = [in_use, in_use], Path.replace

    def replace_unless_open(staged, target):
        if refusals and target.name == "sprint.json":
            raise refusals.pop()
        return replace(staged, target)

    monkeypatch.setattr(Path, "replace", replace_unless_open)
    project.ok("start", "T1")
    assert not refusals and project.task("T1")["status"] == "in_progress"


def test_a_pipe_on_windows_gets_utf8(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        patch.setattr(sys, "stdout", pipe)
        patch.setattr(sys, "stderr", pipe)
        output.tolerate_any_console()
        output.say("Crème 日本語")
    assert pipe.buffer.getvalue() == "Crème 日本語\n".encode()


@pytest.mark.parametrize("target", ["./notes", "docs/", "docs//notes"])
def test_a_link_has_the_same_digest_on_disk_as_in_git(project, target):
    (project.root / "link").symlink_to(target)
    project.commit()
    committed = revisions.changed_code(Workspace(project.root), "HEAD^", "HEAD")
    assert fingerprint(project.root, ["link"]) == committed.fingerprint


def test_a_new_branch_differs_from_the_others_by_more_than_case(project):
    project.git("branch", "kyro/shop/1-t1")
    assert branches.free_name(project.root, "shop/1-T1", "HEAD") == "kyro/shop/1-T1-2"
