"""In the real clients: the Stop hook, the greeting after a compaction, and telling one agent from another."""

import json
import os
import pty
import select
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.hosts.real.model import ScriptedModel
from tests.support import ROOT

SENT_BACK = "has changes that no evidence covers: shop.txt"
SPRINT_FILE = ".agents/kyro/scopes/shop/sprint.json"


def test_a_delegate_is_sent_to_the_checkpoint(host, project):
    project.plan()
    model = host.play("Delegate", [host.delegate("kyro-implementer")], [host.write("shop.txt", "open\n")])
    told = [request for request in map(json.dumps, model.requests) if SENT_BACK in request]
    assert told and "Before you report" in told[0] and "It is not done until" not in told[0]


@pytest.mark.parametrize("has_checker", [True, False])
def test_the_verdict_says_whether_another_agent_reviewed(host, project, has_checker):
    project.plan()
    made = [host.write("shop.txt", "open\n"), host.shell("kyro record-evidence T1 --summary Made")]
    checked = [host.delegate("kyro-checker")] if has_checker else []
    host.play("Go", [*made, *checked, host.shell("kyro review T1 --verdict pass")])
    assert f"reviewed by {'a separate agent' if has_checker else 'the same agent'}" in project.text("diff", "HEAD")


def test_after_a_compaction_the_agent_is_told_its_task_and_its_changes(host, project):
    project.plan()
    host.play("Go on", [host.shell("kyro next"), host.write("shop.txt", "open\n")])
    host.flags = ["--continue"]
    host.play("/compact")
    model = host.play("Where were we?", [host.shell("kyro status"), host.shell("kyro status")])
    told = [json.dumps(request).count("with no evidence yet: shop.txt") for request in model.requests]
    # Resuming greets the agent as well. Only Copilot's greeting for the compaction waits for a tool call.
    assert told[0] >= 1 and told[1:] == [told[0] + (host.name == "copilot")] * 2


def test_claudes_powershell_tool_is_guarded(claude, project):
    if not (pwsh := shutil.which("pwsh")):
        pytest.skip("PowerShell is not installed")
    project.ok("init", "--agent", "claude")
    project.plan()
    before = project.snapshot()
    claude.path += f":{Path(pwsh).parent}"
    claude.flags = ["--allowedTools", "PowerShell", "--settings", '{"env": {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}}']
    commands = ["Set-Content notes.txt 'hello'", f"Set-Content {SPRINT_FILE} '{{}}'"]
    model = claude.play("Go", [("PowerShell", {"command": command}) for command in commands])
    assert (project.root / "notes.txt").exists(), model.result(1)
    assert "kyro record-evidence" in model.result(2) and project.snapshot() == before


def test_the_manuals_status_line_shows_in_claude_beside_the_users_own(claude, project):
    project.plan()
    manual = (ROOT / "docs" / "hosts.md").read_text(encoding="utf-8")
    settings = next(block for block in manual.split("```") if "statusLine" in block and block.startswith("json"))
    own = claude.home / ".claude" / "statusline.sh"
    own.parent.mkdir()
    own.write_text("#!/bin/sh\necho mine\n")
    own.chmod(0o755)
    (own.parent / "settings.json").write_text(settings.removeprefix("json"))
    known = json.loads((claude.home / ".claude.json").read_text())
    known |= {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["invented"], "rejected": []}}
    (claude.home / ".claude.json").write_text(json.dumps(known))
    screen, terminal = pty.openpty()
    with ScriptedModel([]) as model:
        variables = {"HOME": str(claude.home), "PATH": claude.path, "TERM": "xterm", **claude.variables(model.url)}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        client = subprocess.Popen([claude.program], cwd=project.root, env=variables, **streams)
        drawn, deadline = b"", time.monotonic() + 60
        while b"execute_task" not in drawn and time.monotonic() < deadline:
            drawn += os.read(screen, 2**16) if select.select([screen], [], [], 1)[0] else b""
        client.kill()
        client.wait()
    os.close(screen)
    os.close(terminal)
    assert b"mine" in drawn and b"execute_task" in drawn
