import signal

import pytest
from openapi_spec_validator import validate

from tests.web.browsing import serving


@pytest.fixture
def server(project):
    project.plan()
    with serving(project) as running:
        yield running


def test_every_described_read_answers_and_a_write_lands(project, server):
    document = server.api.get("/openapi.json").json()
    validate(document)
    needed = {"recall": {"query": "shop"}, "why": {"name": "T1"}, "diff": {"base": "HEAD"}}
    for name in (path.removeprefix("/api/v1/") for path, methods in document["paths"].items() if "get" in methods):
        assert "data" in server.api.get(name, params=needed.get(name)).json(), name
    assert server.api.get("/status?mode=full").json()["data"] == project.ok("status", "full")
    assert server.api.post("/debt/add", json={"title": "Slow"}).json()["phase"] == "applied"
    assert project.state()["debt"][0]["title"] == "Slow"


def test_what_is_not_allowed_is_refused_and_changes_nothing(project, server):
    api, before, debt = server.api, project.snapshot(), {"title": "Slow"}
    assert api.post("/debt/add", json=debt, headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert api.post("/debt/add", json=debt, headers={"Origin": "http://other.invalid"}).status_code == 403
    assert api.post("/debt/add", json=debt, headers={"Host": "other.invalid"}).status_code == 403
    assert api.post("/debt/add", json={"title": "x" * 270_000}).status_code == 413
    assert api.post("/debt/add", data=debt).status_code == 415
    assert api.post("/record-evidence", json={"task_id": "T1"}).status_code == 404
    assert api.post("/clarify", json={"source": "README.md"}).status_code == 400
    for path in ("/recall?query=shop&semantic=true", "/gate?name=coverage&mode=off", "/diff?base=--output=made"):
        assert api.get(path).status_code == 400, path
    assert project.snapshot() == before
    assert not (project.root / "made").exists()
    (project.home / "scopes/shop/linked.md").symlink_to(project.root / "README.md")
    assert "symbolic link" in api.get("/status").json()["error"]["message"]


def test_an_interrupt_stops_it_and_the_token_is_not_logged(server):
    assert server.api.get("/status").is_success
    server.process.send_signal(signal.SIGINT)
    said = "".join(server.process.communicate(timeout=30))
    assert server.process.returncode == 130
    assert server.token not in said
    assert "Traceback" not in said
