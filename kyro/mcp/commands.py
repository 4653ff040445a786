"""`kyro mcp`. `kyro --help` imports this module, so the SDK loads only in `serve`."""

from kyro.app.declaration import command
from kyro.app.session import Answer, Session
from kyro.extras import require_extra
from kyro.mcp.tools import catalogue
from kyro.views.records import as_json


@command("mcp serve", view=lambda data: "")
def serve(session: Session) -> Answer:
    """Serve the verbs as MCP tools on standard input and output. A host starts this; see `kyro init --mcp`."""
    require_extra("mcp", "mcp")
    from kyro.mcp import server

    server.serve(session.cwd)
    return Answer({})


@command("mcp tools", view=as_json)
def tools(session: Session) -> Answer:
    """Print the catalogue of MCP tools."""
    return Answer({"tools": catalogue()})
