"""serve and report. `kyro --help` loads this module, so all that is heavy is imported inside the verbs."""

import json
from pathlib import Path

from kyro.app.calling import envelope
from kyro.app.declaration import command
from kyro.app.options import switch, value
from kyro.app.session import Answer, Session, require_scope, scope_name
from kyro.domain.errors import invalid
from kyro.extras import require_extra

USUAL_PORT = 5976


def port_number(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 65535:
        raise ValueError(f"must be a whole number from 0 to 65535, not {text!r}")
    return int(text)


@command(
    "serve",
    value("--port", f"0 picks a free one (default: {USUAL_PORT}, if free)", metavar="N", convert=port_number),
    switch("--no-open", "do not open the browser"),
    switch("--json", "print one JSON object, with the address and the token", "as_json"),
    view=lambda data: "",
    example="kyro serve --port 0 --no-open",
)
def serve(session: Session, *, port: int | None = None, no_open: bool = False, as_json: bool = False) -> Answer:
    """Show the live board in a browser, and serve the REST API."""
    require_extra("web", "starlette", "uvicorn")
    from kyro.web import server

    scope = session.scope and require_scope(session.workspace, session.scope)
    with server.listen([USUAL_PORT, 0] if port is None else [port]) as listener:
        access = server.grant_access(listener)
        answer = Answer({"url": access.url, "port": access.port, "token": access.token})
        # The caller needs the address now, and this verb goes on until it is interrupted.
        print(json.dumps(envelope("serve", answer)) if as_json else access.url, flush=True)
        session.show("The board is live. Press Ctrl-C to stop it.")
        if not no_open:
            server.open_browser(access.url)
        server.run(listener, access, session.workspace, scope)
    return answer


@command(
    "report",
    value(
        "--html",
        "the file (default: .agents/kyro/.cache/report.html)",
        metavar="FILE",
        may_be_bare=True,
        convert=str,
    ),
    switch("--source", "include each task's diff and the output of its checks"),
    view=lambda data: f"Wrote {data['path']}",
    example="kyro report --html sprint.html",
)
def report(session: Session, html: str = "", *, source: bool = False) -> Answer:
    """Write the board's views as one HTML file that needs no server."""
    from kyro.web.rendering import whole_report

    workspace, scope = session.workspace, scope_name(session)
    if html and Path(html).suffix.lower() not in (".html", ".htm"):
        raise invalid(f"{html} is not the name of an HTML file", "kyro report --html report.html")
    page = whole_report(workspace, scope, with_source=source)
    # A new file in the working tree would be counted among the next task's changes.
    path = workspace.prepare_output(session.cwd.resolve() / html if html else workspace.cache / "report.html")
    path.write_bytes(page)
    return Answer({"scope": scope, "path": str(path)})
