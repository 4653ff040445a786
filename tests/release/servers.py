"""The facts of the MCP tools and the REST routes, as real servers give them."""

import json
import subprocess
from contextlib import contextmanager

import httpx

from tests.mcp_client import connected
from tests.release.facts import REQUIRES
from tests.support import KYRO


def mcp_facts(project):
    with connected(project.root) as server:
        tools = server.portal.call(server.client.list_tools).tools
    listed = [tool.model_dump(by_alias=True) for tool in tools]
    return {tool["name"]: set(schema_facts(tool["inputSchema"])) for tool in listed}


@contextmanager
def rest_client(project, *flags):
    words = [KYRO, "serve", "--port", "0", "--no-open", "--json", *flags]
    with subprocess.Popen(words, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            served = json.loads(server.stdout.readline())["data"]
            address, headers = f"http://127.0.0.1:{served['port']}", {"Authorization": f"Bearer {served['token']}"}
            assert served["url"].startswith(address)
            with httpx.Client(base_url=address, headers=headers, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.kill()


def rest_facts(client):
    document, found = client.get("/api/v1/openapi.json").json(), {}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            facts = {f"operation {operation['operationId']}", *(f"answers {code}" for code in operation["responses"])}
            for parameter in operation.get("parameters", []):
                name = f"{parameter['in']}.{parameter['name']}"
                facts |= {f"takes {name}", *schema_facts(parameter["schema"], name)}
                facts |= {f"{REQUIRES}{name}"} if parameter.get("required") else set()
            if body := operation.get("requestBody"):
                facts |= set(schema_facts(body["content"]["application/json"]["schema"], "body"))
            found[f"{method.upper()} {path}"] = facts
    return found


def schema_facts(schema, path="arguments"):
    kinds = schema.get("type", [])
    yield from (f"{path} may be of type {kind}" for kind in ([kinds] if isinstance(kinds, str) else kinds))
    yield from (f"{path} may be {json.dumps(value)}" for value in schema.get("enum", []))
    yield from (f"{REQUIRES}{path}.{name}" for name in schema.get("required", []))
    if "enum" in schema:
        yield f"{REQUIRES}{path} to be one of a list"
    for name, inner in schema.get("properties", {}).items():
        yield f"takes {path}.{name}"
        yield from schema_facts(inner, f"{path}.{name}")
    if "items" in schema:
        yield from schema_facts(schema["items"], f"{path}[]")
    for alternative in schema.get("anyOf", []):
        yield from schema_facts(alternative, path)
