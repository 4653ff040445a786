"""The real Gemini CLI, and a translation between its model protocol and the scripted model's."""

import hashlib
import json
import shutil
from pathlib import Path

from tests.hosts.real.clients import MODULES, Client
from tests.hosts.real.model import DELEGATE, Exchange
from tests.hosts.real.unattended import CACHE_READ, FRESH, OUTPUT

THOUGHTS = 2
REFUSALS = {
    400: ("INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
    401: ("UNAUTHENTICATED", "Not today."),
    429: ("RESOURCE_EXHAUSTED", "Not today."),
}
SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False, "maxAttempts": 1},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
}


def _block(part):
    if answer := part.get("functionResponse"):
        # The client puts the tool's name before the id that the model gave.
        call = "toolu_" + answer["id"].rpartition("toolu_")[2]
        return {"type": "tool_result", "tool_use_id": call, "content": answer["response"]}
    return {"type": "text", "text": part["text"]} if "text" in part else {"type": "tool_use", **part}


class GeminiExchange(Exchange):
    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if status := getattr(self.server, "status", None):
            return self.refuse(status)
        model, _, method = self.path.rpartition("/")[2].partition(":")
        if method.startswith("countTokens"):
            return self.send("application/json", json.dumps({"totalTokens": 1}))
        tools = [tool for group in given.get("tools", []) for tool in group.get("functionDeclarations", [])]
        messages = [{"role": turn["role"], "content": list(map(_block, turn["parts"]))} for turn in given["contents"]]
        request = {"model": model, "system": given.get("systemInstruction"), "tools": tools, "messages": messages}
        block = self.server.next_block(request)
        if block["type"] == "tool_use":
            part = {"functionCall": {"id": block["id"], "name": block["name"], "args": block["input"]}}
        elif any(tool["name"] == "complete_task" for tool in tools):
            part = {"functionCall": {"name": "complete_task", "args": {"result": block["text"]}}}
        else:
            part = {"text": block["text"]}
        usage = {"promptTokenCount": FRESH + CACHE_READ, "cachedContentTokenCount": CACHE_READ}
        usage |= {"candidatesTokenCount": OUTPUT, "thoughtsTokenCount": THOUGHTS}
        usage["totalTokenCount"] = FRESH + CACHE_READ + OUTPUT + THOUGHTS
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        answer = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        if method.startswith("stream"):
            return self.send("text/event-stream", f"data: {answer}\n\n")
        return self.send("application/json", answer)

    def refuse(self, status):
        name, message = REFUSALS[status]
        body = json.dumps({"error": {"code": status, "status": name, "message": message}}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class Gemini(Client):
    name = "gemini"
    program = MODULES / "@google" / "gemini-cli" / "bundle" / "gemini.js"
    exchange = GeminiExchange

    def __init__(self, project, home):
        super().__init__(project, home)
        self.path += f":{Path(shutil.which('node')).parent}"

    def trust(self):
        (self.home / ".gemini").mkdir()
        self.configure()
        (self.home / ".gemini" / "trustedFolders.json").write_text(json.dumps({str(self.project.root): "TRUST_FOLDER"}))

    def enable_agents(self):
        """As a user does when the client shows them a project's new agents."""
        agents = self.project.root.glob(".gemini/agents/*.md")
        agreed = {file.stem: hashlib.sha256(file.read_bytes()).hexdigest() for file in agents}
        (self.home / ".gemini" / "acknowledgments").mkdir()
        (self.home / ".gemini/acknowledgments/agents.json").write_text(json.dumps({str(self.project.root): agreed}))

    def configure(self, **settings):
        (self.home / ".gemini" / "settings.json").write_text(json.dumps(SETTINGS | settings))

    def options(self, shell_allowed):
        tools = ["activate_skill", *(["run_shell_command(kyro)"] if shell_allowed else [])]
        return ["--output-format=stream-json", "--approval-mode=auto_edit", f"--allowed-tools={','.join(tools)}"]

    def variables(self, url):
        return {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": "invented",
            "GEMINI_MODEL": "gemini-2.5-pro",
            # Otherwise it starts twice, to give itself more memory.
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def command(self, name, request, steps=()):
        return self.play(f"/kyro:{name} {request}", steps)

    def allow_mcp(self):
        self.flags = ["--allowed-mcp-server-names=kyro"]

    def mcp(self, tool, **given):
        return f"mcp_kyro_{tool}", given

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def read(self, name):
        return "read_file", {"file_path": str(self.project.root / name)}

    def write(self, name, text):
        return "write_file", {"file_path": str(self.project.root / name), "content": text}

    def edit(self, name, old, new):
        given = {"file_path": str(self.project.root / name), "old_string": old, "new_string": new}
        return "replace", given | {"instruction": "Change it."}

    def delegate(self, agent):
        return "invoke_agent", {"agent_name": agent, "prompt": DELEGATE}
