"""`kyro run` with a real client as its runner, and one script for all of its workers."""

import json
import subprocess
from pathlib import Path

from tests.hosts.real.model import Exchange, ScriptedModel
from tests.support import KYRO

FRESH, CACHE_READ, CACHE_WRITTEN, OUTPUT = 50, 1000, 200, 5
ERRORS = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
SAID = {400: "Your credit balance is too low to access the Anthropic API."}


class WorkersModel(ScriptedModel):
    """A step is a tool call, or an answer, which ends that worker. With `status`, every request fails."""

    def __init__(self, steps, status=None, exchange=None):
        super().__init__(steps, exchange=exchange or MeteredExchange)
        self.status = status

    def next_block(self, request):
        script = self.scripts[False]
        if not request.get("tools") or not script or isinstance(script[0], tuple):
            return super().next_block(request)
        answer = script.pop(0)
        self.scripts[False] = []
        block = super().next_block(request)
        self.scripts[False] = script
        if any(tool["name"] == "StructuredOutput" for tool in request["tools"]):
            return {
                "type": "tool_use",
                "id": f"toolu_answer_{len(script)}",
                "name": "StructuredOutput",
                "input": answer,
            }
        return block | {"text": f"Here it is.\n```json\n{json.dumps(answer)}\n```"}


class MeteredExchange(Exchange):
    def do_POST(self):
        if not (status := self.server.status):
            return super().do_POST()
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps(
            {"type": "error", "error": {"type": ERRORS[status], "message": SAID.get(status, "Not today.")}}
        ).encode()
        self.send_response(status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body), "x-should-retry": "false"}
        for name, value in (headers | {"retry-after": 0}).items():
            self.send_header(name, str(value))
        self.end_headers()
        return self.wfile.write(body)

    def send(self, kind, text):
        cached = f'"cache_read_input_tokens": {CACHE_READ}, "cache_creation_input_tokens": {CACHE_WRITTEN}'
        super().send(kind, text.replace('"output_tokens"', f'{cached}, "output_tokens"'))


class Unattended:
    def __init__(self, client):
        self.client, self.project, self.name = client, client.project, client.name
        self.programs = client.home / "bin"
        self.programs.mkdir()
        (self.programs / client.name).symlink_to(client.program)
        client.path = f"{self.programs}:{client.path}"
        (client.home / ".gitconfig").write_text((Path.home() / ".gitconfig").read_text())
        self.settings = {"CLAUDE_CODE_MAX_RETRIES": "0"}

    def run(self, steps, *flags, code=0, status=None):
        client = self.client
        with WorkersModel(steps, status, client.exchange) as self.model:
            variables = {"HOME": str(client.home), "PATH": client.path, "SHELL": "/bin/bash"}
            variables |= client.variables(self.model.url) | self.settings
            done = subprocess.run(
                [KYRO, "run", "--runner", self.name, "--json", *flags],
                cwd=self.project.root,
                env={name: value for name, value in variables.items() if value is not None},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=300,
            )
        assert (done.returncode, self.model.scripts[False]) == (code, []), done.stdout + done.stderr
        return json.loads(done.stdout)["data"]

    def stopped_by(self, steps=(), **options):
        """The message of a run that the host's trouble stops, with no round counted."""
        ended = self.run(steps, code=1, **options)
        assert (ended["stopped"], ended["blocked"]) == ("host", [])
        return ended["message"]

    def write(self, name, text):
        """By a relative path, since a test cannot know where a worktree will be."""
        tool, given = self.client.write(name, text)
        return tool, given | {key: str(name) for key in ("path", "file_path") if key in given}

    def allow_everything(self):
        """As the most generous user would."""
        if self.name == "copilot":
            self.settings["COPILOT_ALLOW_ALL"] = "true"
            return
        (self.client.home / ".claude").mkdir(exist_ok=True)
        permissions = {"defaultMode": "acceptEdits", "allow": ["Bash", "Edit", "Write"]}
        (self.client.home / ".claude" / "settings.json").write_text(json.dumps({"permissions": permissions}))

    def log_out(self):
        provider = [name for name in self.client.variables("") if name.startswith("COPILOT_PROVIDER")]
        self.settings |= dict.fromkeys(["ANTHROPIC_API_KEY", "COPILOT_OFFLINE", *provider])
