"""The real Codex CLI, in its own sandbox, with the model that it chooses by default."""

import json
import platform
import subprocess

import tomlkit

from tests.hosts.real.clients import MODULES, SYSTEM, Client
from tests.hosts.real.codex_protocol import Responses
from tests.hosts.real.model import DELEGATE

VENDOR = MODULES / "@openai" / f"codex-{SYSTEM}" / "vendor" / f"{platform.machine()}-unknown-linux-musl"
QUIET = {"check_for_update_on_startup": False, "analytics": {"enabled": False}, "feedback": {"enabled": False}}
PROVIDER = {"name": "Scripted", "env_key": "SCRIPTED_KEY", "request_max_retries": 0, "stream_max_retries": 0}


class Codex(Client):
    name = "codex"
    program = VENDOR / "bin" / "codex"
    exchange = Responses

    def trust(self):
        """`settings` is the user's own config.toml. With `hooks` at None, the next call trusts the project's hooks."""
        (self.home / ".codex").mkdir()
        self.settings = {"projects": {str(self.project.root): {"trust_level": "trusted"}}}
        self.hooks = None

    def variables(self, url):
        provider = {"model_provider": "scripted", "model_providers": {"scripted": PROVIDER | {"base_url": f"{url}/v1"}}}
        file, settings = self.home / ".codex" / "config.toml", QUIET | provider | self.settings
        if self.hooks is None:
            file.write_text(tomlkit.dumps(settings))
            self.hooks = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in self.listed_hooks()}
        file.write_text(tomlkit.dumps(settings | {"hooks": {"state": self.hooks}}))
        return {"SCRIPTED_KEY": "invented"}

    def listed_hooks(self):
        """Ask Codex, as its /hooks screen does."""
        calls = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {}}
        with subprocess.Popen(
            ["timeout", "60", self.program, "app-server"],
            cwd=self.project.root,
            env={"HOME": str(self.home), "PATH": self.path},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            for method, params in calls.items():
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                answer = next(line for line in map(json.loads, server.stdout) if line.get("id") == method)
            server.stdin.close()
        return answer["result"]["data"][0]["hooks"]

    def words(self, prompt, shell_allowed):
        return ["exec", "--json", *self.flags, prompt]

    def command(self, name, request, steps=()):
        return self.play(f"$kyro-{name} {request}", steps)

    def allow_mcp(self):
        # Unless a server is required, the first turn does not wait for it to start.
        self.flags = ["-c", 'mcp_servers.kyro={default_tools_approval_mode="approve",required=true}']

    def mcp(self, tool, **given):
        return f"mcp__kyro__{tool}", given

    def shell(self, command):
        # A login shell would replace PATH with the machine's.
        return "exec_command", {"cmd": command, "login": False, "yield_time_ms": 30000}

    def read(self, name):
        return self.shell(f"cat {name}")

    def write(self, name, text):
        return _patch(f"*** Add File: {name}", *(f"+{line}" for line in text.splitlines()))

    def edit(self, name, old, new):
        """A patch replaces whole lines."""
        line = next(line for line in (self.project.root / name).read_text().splitlines() if old in line)
        return _patch(f"*** Update File: {name}", "@@", f"-{line}", f"+{line.replace(old, new)}")

    def delegate(self, agent):
        return "spawn_agent", {"agent_type": agent, "task_name": "delegate", "message": DELEGATE, "fork_turns": "none"}


def _patch(*lines):
    return "apply_patch", {"patch": "\n".join(["*** Begin Patch", *lines, "*** End Patch"])}
