"""The real Claude Code and Copilot CLI, with an empty environment, a scratch home and an invented key."""

import json
import os
import platform
import subprocess
from pathlib import Path

from tests.hosts.real.model import DELEGATE, ScriptedModel
from tests.support import KYRO, ROOT

MODULES = ROOT / ".hosts" / "node_modules"
SYSTEM = "linux-arm64" if platform.machine() == "aarch64" else "linux-x64"
SYSTEM_PATH = "/usr/bin:/bin"


class Client:
    exchange = None

    def __init__(self, project, home):
        self.project = project
        self.home = home
        self.path = f"{Path(KYRO).parent}:{SYSTEM_PATH}"
        self.flags = []
        self.trust()

    def call(self, words, variables):
        environment = {"HOME": str(self.home), "PATH": self.path, "SHELL": "/bin/bash", **variables}
        done = subprocess.run(
            [self.program, *words],
            cwd=self.project.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        return done.stdout

    def words(self, prompt, shell_allowed):
        return ["-p", prompt, *self.options(shell_allowed), *self.flags]

    def play(self, prompt, steps=(), delegate_steps=(), *, shell_allowed=True):
        with ScriptedModel(steps, delegate_steps, self.exchange) as model:
            self.output = self.call(self.words(prompt, shell_allowed), self.variables(model.url))
            assert not any(model.scripts.values()), self.output[-2000:]
            return model


class Claude(Client):
    name = "claude"
    program = MODULES / "@anthropic-ai" / f"claude-code-{SYSTEM}" / "claude"

    def trust(self):
        trusted = {"projects": {str(self.project.root): {"hasTrustDialogAccepted": True}}}
        (self.home / ".claude.json").write_text(json.dumps(trusted))

    def options(self, shell_allowed):
        tools = ["Edit", "Write", *(["Bash(kyro *)"] if shell_allowed else [])]
        return ["--output-format", "stream-json", "--verbose", "--permission-mode", "dontAsk", "--allowedTools", *tools]

    def variables(self, url):
        quiet = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING")
        switches = dict.fromkeys([*quiet, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"], "1")
        return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "invented", **switches}

    def command(self, name, request, steps=()):
        return self.play(f"/kyro:{name} {request}", steps)

    def allow_mcp(self):
        self.flags = ["--allowedTools", "mcp__kyro", "EnterWorktree"]

    def mcp(self, tool, **given):
        return f"mcp__kyro__{tool}", given

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, name):
        return "Read", {"file_path": str(self.project.root / name)}

    def write(self, name, text):
        return "Write", {"file_path": str(self.project.root / name), "content": text}

    def edit(self, name, old, new):
        return "Edit", {"file_path": str(self.project.root / name), "old_string": old, "new_string": new}

    def delegate(self, agent):
        return "Agent", {
            "subagent_type": agent,
            "description": "A task",
            "prompt": DELEGATE,
            "run_in_background": False,
        }


class Copilot(Client):
    name = "copilot"
    program = MODULES / "@github" / f"copilot-{SYSTEM}" / "copilot"

    def trust(self):
        (self.home / ".copilot").mkdir()
        (self.home / ".copilot" / "config.json").write_text(json.dumps({"trustedFolders": [str(self.project.root)]}))

    def options(self, shell_allowed):
        return [
            "--output-format",
            "json",
            "--allow-tool=write",
            *(["--allow-tool=shell(kyro:*)"] if shell_allowed else []),
        ]

    def variables(self, url):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": "invented",
            "COPILOT_MODEL": "claude-sonnet-4.5",
            # It unpacks itself here once, which two processes must not do at the same time.
            "XDG_CACHE_HOME": str(MODULES.parent / "cache" / os.environ.get("PYTEST_XDIST_WORKER", "main")),
        }

    def command(self, name, request, steps=()):
        """Headless, a slash command is plain text, and the model loads the skill."""
        return self.play(f"/kyro-{name} {request}", [("skill", {"skill": f"kyro-{name}"}), *steps])

    def allow_mcp(self):
        self.flags = ["--allow-tool=kyro"]

    def mcp(self, tool, **given):
        return f"kyro-{tool}", given

    def shell(self, command):
        return "bash", {"command": command, "description": "A step"}

    def read(self, name):
        return "view", {"path": str(self.project.root / name)}

    def write(self, name, text):
        return "create", {"path": str(self.project.root / name), "file_text": text}

    def edit(self, name, old, new):
        return "edit", {"path": str(self.project.root / name), "old_str": old, "new_str": new}

    def delegate(self, agent):
        return "task", {
            "agent_type": agent,
            "name": "delegate",
            "description": "A task",
            "prompt": DELEGATE,
            "mode": "sync",
        }
