"""The official MCP client, connected to a real `kyro mcp serve`, for tests that are not async."""

import os
import tempfile
from contextlib import contextmanager
from functools import partial

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from tests.support import KYRO


class Connection:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def begin(self, tool, given, **options):
        """A future for the call's result."""
        return self.portal.start_task_soon(partial(self.client.call_tool, tool, given, **options))

    def ok(self, tool, **given):
        result = self.begin(tool, given).result(60)
        assert not result.is_error, result.structured_content
        return result.structured_content

    def refused(self, code, tool, **given):
        result = self.begin(tool, given).result(60)
        assert (result.is_error, result.structured_content.get("code")) == (True, code), result.structured_content
        assert result.structured_content["remedy"]
        return result.structured_content


@contextmanager
def connected(folder):
    server = StdioServerParameters(command=KYRO, args=["mcp", "serve"], cwd=folder, env=dict(os.environ))
    with (
        tempfile.TemporaryFile("w") as log,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(stdio_client(server, errlog=log))) as client,
    ):
        yield Connection(portal, client)
