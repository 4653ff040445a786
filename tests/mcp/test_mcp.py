import json
import os
import subprocess
import threading

import pytest
from mcp import MCPError

from kyro.mcp.tools import catalogue
from tests.mcp_client import connected
from tests.running import wait_for
from tests.support import KYRO, Project, find, repository, task


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One server for the module, since starting it is slow. Tests aim it with `cwd`."""
    home = repository(tmp_path_factory.mktemp("served"))
    home.plan()
    with connected(home.root) as connection:
        connection.home = home
        yield connection


def test_the_catalogue_is_small_and_is_what_mcp_tools_prints(server, project):
    listed = server.portal.call(server.client.list_tools).tools
    served = [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed]
    assert served == json.loads(project.text("mcp", "tools"))["tools"]
    assert len(json.dumps(served, separators=(",", ":")).encode()) <= 400 * len(served)


def annotated(hint):
    return {tool["name"] for tool in catalogue() if tool["annotations"].get(hint)}


def test_the_tools_that_run_checks_say_so_and_every_argument_has_a_type():
    assert annotated("openWorldHint") == {"record_evidence", "qa", "close_sprint"}
    assert all("type" in one for tool in catalogue() for one in tool["inputSchema"]["properties"].values())


def test_reads_change_nothing_and_answer_as_the_cli_does(server, project):
    project.plan(task("T1"), task("T2", depends_on=["T1"]))
    project.ok("debt", "add", "--title", "The till")
    project.ok("record-evidence", "T1", "--summary", "No key.", "--status", "blocked")
    before = project.snapshot()
    reads = {name: {"query": "till"} if name == "recall" else {} for name in annotated("readOnlyHint")}
    answers = {name: server.ok(name, cwd=str(project.root), **given) for name, given in reads.items()}
    assert answers["scope_inspect"] == {"phase": "result", **project.ok("scope", "inspect")}
    assert answers["recall"]["hits"][0]["title"] == "The till"
    assert project.snapshot() == before


def test_a_read_sees_an_outside_write_of_the_same_size_and_time(server, project):
    project.plan()
    path, cwd = project.sprint_file(), str(project.root)
    assert server.ok("context_pack", cwd=cwd)["taskTitle"] == "Do T1"
    times = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Do T1", b"Go T1"))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert server.ok("context_pack", cwd=cwd)["taskTitle"] == "Go T1"
    path.write_bytes(b"{")
    server.refused("INVALID_JSON", "context_pack", cwd=cwd)


def test_without_confirm_a_review_only_previews_and_leaves_no_mark_on_later_reads(server, project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made.")
    before, cwd = project.snapshot(), str(project.root)
    brief = server.ok("context_pack", cwd=cwd)
    preview = server.ok("review_task", task_id="T1", verdict="pass", cwd=cwd)
    assert (preview["phase"], preview["message"][:8]) == ("preview", "Preview;")
    assert (server.ok("context_pack", cwd=cwd), project.snapshot()) == (brief, before)
    project.ok("review", "T1", "--verdict", "pass")
    assert [server.ok(tool, cwd=cwd)["phase"] for tool in ("close_sprint", "repair_scope")] == ["preview"] * 2


def test_a_blocked_task_is_unblocked_and_the_plan_changed_in_two_steps(server, project):
    project.plan()
    cwd = str(project.root)
    server.ok("record_evidence", task_id="T1", summary="No key.", status="blocked", cwd=cwd)
    server.ok("unblock_task", task_id="T1", reason="Found it.", cwd=cwd)
    change = {"plan": {"reason": "Clearer.", "tasks": [{"id": "T1", "title": "Open"}]}, "update_active": True}
    server.ok("plan", digest=server.ok("plan", cwd=cwd, **change)["digest"], confirm=True, cwd=cwd, **change)
    server.ok("add_emergent", title="Sweep", acceptance=["It is clean."], cwd=cwd)
    assert [row["title"] for row in server.ok("scope_inspect", cwd=cwd)["tasks"]] == ["Open", "Sweep"]


def test_a_linked_worktree_is_its_own_workspace(server, tmp_path):
    server.home.commit()
    server.home.git("worktree", "add", "-q", tmp_path / "side")
    server.ok("debt", action="add", title="Later", cwd=str(tmp_path / "side"))
    assert len(Project(tmp_path / "side").state()["debt"]) == 1
    assert server.ok("debt", action="list")["debt"] == []


def test_a_noisy_waiting_check_is_announced_and_holds_up_no_other_call(server, project, tmp_path):
    check = f"cat; echo '{{not json'; echo noise >&2; until test -e {tmp_path}/go; do sleep 0.02; done"
    project.plan(task("T1", checks=[check]))
    cwd, announced = str(project.root), threading.Event()

    async def progress(step, total, message):
        if "until test" in message:
            announced.set()

    given = {"task_id": "T1", "summary": "Made.", "cwd": cwd}
    running = server.begin("record_evidence", given, progress_callback=progress)
    try:
        assert announced.wait(60)
        server.ok("debt", action="add", title="Meanwhile", cwd=cwd)
        assert not running.done()
    finally:
        (tmp_path / "go").touch()
    assert running.result(60).structured_content["proof"] == "proven"


def test_terminal_escapes_in_state_reach_neither_the_text_nor_the_progress(server, project):
    escapes = "\x1b[2J\x9b2J\x7f\u202e"
    project.plan()
    with project.editing() as state:
        find(state, "T1").update(title=f"Café{escapes}", checks=[f"true # {escapes}"])
    cwd, lines = str(project.root), []

    async def progress(step, total, message):
        lines.append(message)

    result = server.begin("context_pack", {"cwd": cwd}).result(60)
    given = {"task_id": "T1", "summary": "Made.", "cwd": cwd}
    server.begin("record_evidence", given, progress_callback=progress).result(60)
    wait_for(lambda: lines)
    assert all(text.isprintable() for text in (result.content[0].text, *lines))
    assert json.loads(result.content[0].text)["taskTitle"].startswith("Café")
    assert result.structured_content["taskTitle"] == f"Café{escapes}"


def test_a_report_with_bad_news_is_an_error_that_keeps_its_data(server, project):
    project.plan(task("T1", checks=["test -e shop.txt"]))
    project.write("shop.txt", "open\n")
    project.finish("T1")
    (project.root / "shop.txt").unlink()
    assert server.refused("CHECK_FAILED", "qa", cwd=str(project.root))["tasks"][0]["id"] == "T1"


@pytest.mark.parametrize(
    ("tool", "given", "said"),
    [
        ("record_evidence", {"task_id": "T1", "summary": "x", "run": ["true"]}, "run is unknown"),
        ("record_evidence", {"task_id": "T1"}, "give summary"),
        ("review_task", {"task_id": "T1", "verdict": "pass", "confirm": "yes"}, "confirm must be true or false"),
        ("trace_tail", {"limit": 0}, "limit must be a whole number"),
        ("debt", {"action": "resolve"}, "id is missing"),
        ("debt", {"action": ["add"]}, "action must be one of"),
        ("recall", {"query": " ", "limit": []}, "limit must be"),
        ("recall", {}, "query is missing"),
        ("plan", {"plan": "-"}, "plan must be an object"),
        ("plan", {}, "plan needs the argument plan"),
        ("status", {"cwd": "nowhere"}, "cwd is not a folder"),
        ("status", {"cwd": "x" * 5000 + "\0"}, "cwd is not a folder"),
    ],
)
def test_bad_arguments_are_refused_in_the_tools_own_names(server, tool, given, said):
    assert said in server.refused("INVALID_INPUT", tool, **given)["message"]


def test_an_unknown_tool_is_a_protocol_error(server):
    with pytest.raises(MCPError, match="there is no tool launch"):
        server.ok("launch")


def test_an_older_client_is_served_and_the_server_ends_with_its_input(project):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([KYRO, "mcp", "serve"], cwd=project.root, text=True, **pipes) as process:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}
        print(json.dumps(request), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["result"]["protocolVersion"] == "2025-06-18"
        assert (process.communicate(timeout=60)[0], process.returncode) == ("", 0)
