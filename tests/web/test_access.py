"""Who may talk to the server, and what it will hand out."""

import signal

import pytest

from kyro.web.rest import MAX_BODY_BYTES
from kyro.web.server import listen
from tests.web.browsing import serving

DEBT = {"title": "Slow"}


@pytest.fixture
def status_of_write(project, server):
    project.plan()

    def post(**request):
        status = server.api.post("/debt/add", **request).status_code
        assert bool(project.state()["debt"]) == (status == 200)
        return status

    return post


def test_it_listens_on_loopback_alone():
    with listen([0]) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


def test_a_port_in_use_is_refused_with_a_way_on(project, server):
    assert project.refused("INVALID_INPUT", "serve", "--port", server.port)["remedy"] == "kyro serve --port 0"


def test_each_start_has_its_own_token_which_an_interrupt_does_not_log(project, server):
    with serving(project) as second:
        assert second.api.get("/status").is_success
        assert second.api.get("/status", headers=server.api.headers).status_code == 401
        second.process.send_signal(signal.SIGINT)
        said = "".join(second.process.communicate(timeout=30))
    assert second.process.returncode == 130
    assert second.token not in said
    assert "Traceback" not in said


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Basic {token}", "Bearer {token}x"])
def test_a_write_without_the_token_is_refused(server, status_of_write, authorization):
    assert status_of_write(json=DEBT, headers={"Authorization": authorization.format(token=server.token)}) == 401


@pytest.mark.parametrize("path", ["/board/page", "/board/revision", "/api/v1/status", "/api/v1/openapi.json"])
def test_a_read_needs_the_token_in_its_header(server, path):
    assert server.get(path, params={"token": server.token}, headers={"Authorization": ""}).status_code == 401


def test_the_page_served_without_a_token_holds_no_state(project, server):
    project.plan(scope="unannounced")
    answer = server.get("/", headers={"Authorization": ""})
    assert answer.is_success
    assert "unannounced" not in answer.text.lower()
    assert server.token not in answer.text


@pytest.mark.parametrize("host", ["other.invalid:{port}", "localhost.other.invalid:{port}", "127.0.0.1:1", "localhost"])
def test_a_foreign_host_is_refused(server, status_of_write, host):
    assert status_of_write(json=DEBT, headers={"Host": host.format(port=server.port)}) == 403


@pytest.mark.parametrize("origin", ["http://other.invalid", "null", "http://127.0.0.1:1", "https://127.0.0.1:{port}"])
def test_a_foreign_origin_is_refused(server, status_of_write, origin):
    assert status_of_write(json=DEBT, headers={"Origin": origin.format(port=server.port)}) == 403


def test_localhost_is_its_own_host_and_origin(server, status_of_write):
    host = f"localhost:{server.port}"
    assert status_of_write(json=DEBT, headers={"Host": host, "Origin": f"http://{host}"}) == 200


@pytest.mark.parametrize(("size", "status"), [(MAX_BODY_BYTES, 200), (MAX_BODY_BYTES + 1, 413)])
def test_a_body_is_limited_even_when_its_length_is_not_declared(status_of_write, size, status):
    chunks = iter([b'{"title": "Slow"}'.ljust(size)])
    assert status_of_write(content=chunks, headers={"Content-Type": "application/json"}) == status


def test_a_body_that_is_not_json_is_refused(status_of_write):
    assert status_of_write(data=DEBT) == 415


@pytest.mark.parametrize(
    "path", ["/README.md", "/.agents/kyro/project.json", "/static/%2e%2e/server.py", "/static/..%2fserver.py"]
)
def test_no_path_leads_to_a_file_but_the_boards_own(project, server, path):
    assert server.get(path).status_code == 404


def test_a_scope_cannot_be_a_path(project, server):
    project.plan()
    assert server.api.get("/status", params={"scope": "../scopes/shop"}).json()["error"]["code"] == "SCOPE_NOT_FOUND"


def test_a_link_out_of_the_state_folder_is_not_followed(project, server):
    project.plan()
    (project.home / "scopes/shop/linked.md").symlink_to(project.root / "README.md")
    assert "symbolic link" in server.api.get("/recall?query=shop").json()["error"]["message"]
    assert "symbolic link" in server.view("search", "shop")
    assert "symbolic link" in project.refused("INVALID_PROJECT_STATE", "report")["message"]


@pytest.mark.parametrize("path", ["/", "/static/live.js", "/board/page", "/api/v1/status", "/missing"])
@pytest.mark.parametrize("sent", [{}, {"Host": "other.invalid"}], ids=["allowed", "refused"])
def test_every_answer_carries_a_strict_policy(server, path, sent):
    headers = server.get(path, headers=sent).headers
    directives = dict(part.split(maxsplit=1) for part in headers["Content-Security-Policy"].split(";"))
    assert directives["default-src"] == directives["frame-ancestors"] == "'none'"
    assert set(directives.values()) == {"'none'", "'self'"}
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "Access-Control-Allow-Origin" not in headers
