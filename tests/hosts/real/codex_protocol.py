"""The OpenAI Responses protocol, which Codex speaks, translated to and from the scripted model's."""

import json

from tests.hosts.real.model import Exchange
from tests.hosts.real.unattended import CACHE_READ, FRESH, OUTPUT

USAGE = {
    "input_tokens": FRESH + CACHE_READ,
    "input_tokens_details": {"cached_tokens": CACHE_READ},
    "output_tokens": OUTPUT,
    "total_tokens": FRESH + CACHE_READ + OUTPUT,
}
AGENT_TOOLS = ("spawn_agent", "wait_agent")


def _as_message(item):
    if item["type"] == "message":
        return {"role": item["role"], "content": item["content"]}
    if item["type"] == "agent_message":
        return {"role": "user", "content": json.dumps(item["content"])}
    if item["type"].endswith("call_output"):
        result = {"type": "tool_result", "tool_use_id": item["call_id"], "content": item["output"]}
        return {"role": "tool", "content": [result]}
    return {"role": "assistant", "content": [item]}


def _as_item(block, in_javascript):
    """Codex's newer models call most tools from JavaScript, and its older ones directly."""
    if block["type"] == "text":
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": block["text"]}]}
    name, call = block["name"], {"call_id": block["id"], "name": block["name"]}
    given = block["input"]["patch"] if name == "apply_patch" else block["input"]
    if name in AGENT_TOOLS:
        call["namespace"] = "collaboration"
    elif in_javascript:
        call["name"] = "exec"
        given = f"const result = await tools.{name}({json.dumps(given)}); text(result.structuredContent ?? result)"
    if isinstance(given, str):
        return call | {"type": "custom_tool_call", "input": given}
    return call | {"type": "function_call", "arguments": json.dumps(given)}


class Responses(Exchange):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if status := getattr(self.server, "status", None):
            return self.send_error(status)
        response = {"id": f"resp_{len(self.server.requests)}"}
        events = [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": self.next_item(request)},
            {"type": "response.completed", "response": response | {"usage": USAGE}},
        ]
        return self.send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def next_item(self, request):
        items = request.pop("input")
        calls = [item for item in items if item["type"].endswith("_call")]
        if calls and calls[-1]["name"] == "spawn_agent":
            # A delegate always runs in the background.
            block = {"type": "tool_use", "id": f"wait_{len(calls)}", "name": "wait_agent", "input": {}}
        else:
            added = [tool for item in items if item["type"] == "additional_tools" for tool in item["tools"]]
            messages = [_as_message(item) for item in items if item["type"] != "additional_tools"]
            block = self.server.next_block({"tools": added} | request | {"messages": messages})
        return _as_item(block, in_javascript="tools" not in request)
