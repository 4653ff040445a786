"""The protocol, on the official SDK. Its stdio transport keeps stray input and output off the wire."""

import json
from itertools import count
from pathlib import Path
from typing import Any

import anyio
from anyio import from_thread, to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from kyro import __version__
from kyro.app.calling import unexpected
from kyro.domain.text import listing
from kyro.mcp.calls import Reply, answer, refusal
from kyro.mcp.tools import INSTRUCTIONS, catalogue, tools
from kyro.views.printable import printable

Context = ServerRequestContext[Any]


def serve(home: Path) -> None:
    """Until the host closes standard input."""
    server = _server(home)

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _server(home: Path) -> Server[Any]:
    listed = [types.Tool.model_validate(tool) for tool in catalogue()]

    async def list_tools(context: Context, request: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: Context, request: types.CallToolRequestParams) -> types.CallToolResult:
        if request.name not in tools():
            raise MCPError(types.INVALID_PARAMS, f"there is no tool {request.name}; there are: {listing(tools(), 30)}")
        steps = count(1)

        def show(line: str) -> None:
            # A call that the host has cancelled starts no further check.
            from_thread.check_cancelled()
            from_thread.run(context.session.report_progress, next(steps), None, printable(_encodable(line)))

        try:
            # In a thread, so that a long check holds up no other call.
            reply = await to_thread.run_sync(answer, request.name, request.arguments or {}, home, show)
        except Exception as error:
            reply = refusal(unexpected(error))
        return _result(reply)

    return Server(
        "kyro", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _result(reply: Reply) -> types.CallToolResult:
    """The text repeats the data, as the protocol asks: a host shows its model either one."""
    text = _encodable(json.dumps(reply.data, ensure_ascii=False, separators=(",", ":")))
    # JSON spells out only the first 32 control characters, and a host may print the rest to a terminal.
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=printable(text))]
    return types.CallToolResult(content=content, structured_content=json.loads(text), is_error=reply.is_error)


def _encodable(text: str) -> str:
    """A file name that is not UTF-8 would end the connection."""
    return text.encode(errors="replace").decode()
