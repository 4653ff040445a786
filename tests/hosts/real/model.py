"""A model that plays a script, speaking the streaming Anthropic Messages protocol on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DELEGATE = "[CONDUCTOR] Delegated in a test."


class ScriptedModel(ThreadingHTTPServer):
    """A step is a (tool, input) pair. When its steps run out, a conversation ends."""

    def __init__(self, steps, delegate_steps=(), exchange=None):
        """`exchange` translates for a client that speaks another protocol."""
        super().__init__(("127.0.0.1", 0), exchange or Exchange)
        self.scripts = {False: list(steps), True: list(delegate_steps)}
        self.requests = []
        self.results = {}
        self.calls = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *details):
        self.shutdown()
        super().__exit__(*details)

    def next_block(self, request):
        if not request.get("tools"):
            return {"type": "text", "text": "A title"}
        self.requests.append(request)
        blocks = [
            b for message in request["messages"] if isinstance(message["content"], list) for b in message["content"]
        ]
        self.results |= {b["tool_use_id"]: json.dumps(b.get("content")) for b in blocks if b["type"] == "tool_result"}
        opening = [message for message in request["messages"] if message["role"] == "user"]
        script = self.scripts[any(DELEGATE in _prompt(message) for message in opening)]
        if not script:
            return {"type": "text", "text": "Finished."}
        tool, given = script.pop(0)
        self.calls += 1
        return {"type": "tool_use", "id": f"toolu_{self.calls:04}", "name": tool, "input": given}

    def result(self, call):
        """What the host answered to the nth tool call, counting from 1."""
        return self.results[f"toolu_{call:04}"]

    def last_request(self):
        return json.dumps(self.requests[-1])


def _prompt(message):
    content = message["content"]
    return content if isinstance(content, str) else " ".join(block.get("text", "") for block in content)


class Exchange(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            return self.send("application/json", json.dumps({"input_tokens": 1}))
        block = self.server.next_block(request)
        calls_a_tool = block["type"] == "tool_use"
        ending = {"stop_reason": "tool_use" if calls_a_tool else "end_turn", "stop_sequence": None}
        usage = {"input_tokens": 50, "output_tokens": 5}
        message = {"id": f"msg_{len(self.server.requests)}", "type": "message", "role": "assistant"}
        message |= {"model": request["model"], "usage": usage}
        if not request.get("stream"):
            return self.send("application/json", json.dumps(message | ending | {"content": [block]}))
        if calls_a_tool:
            opening, delta = (
                block | {"input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
            )
        else:
            opening, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        events = [
            {"type": "message_start", "message": message | {"content": []}},
            {"type": "content_block_start", "index": 0, "content_block": opening},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": ending, "usage": usage},
            {"type": "message_stop"},
        ]
        return self.send("text/event-stream", "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events))

    def send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *details):
        pass
