"""What is particular to the real Gemini CLI. The model is scripted."""

import json
import os
import pty
import select
import subprocess
import termios
import time

import pytest

from kyro.hosts.runners.runner import CHECK_COMMAND
from tests.hosts.real.conftest import installed
from tests.hosts.real.gemini import THOUGHTS, Gemini
from tests.hosts.real.model import ScriptedModel
from tests.hosts.real.test_clients import LEAKED_KEY
from tests.hosts.real.test_mcp_clients import connect
from tests.hosts.real.test_unattended import APPROVAL, DONE, plan_one_task
from tests.hosts.real.unattended import CACHE_READ, FRESH, OUTPUT, Unattended

GREETING = "the scope shop is at execute_task T1"


@pytest.fixture
def gemini(project, tmp_path):
    return installed(Gemini, project, tmp_path)


def offered(request):
    return {tool["name"] for tool in request["tools"]}


def write_policy(gemini, text):
    (gemini.home / ".gemini" / "policies").mkdir()
    (gemini.home / ".gemini" / "policies" / "mine.toml").write_text(text)


def test_the_greeting_comes_once_a_session_and_leaves_a_command_whole(gemini, project):
    project.plan()
    first = gemini.command("forge", "carry on !{touch ran}", [gemini.shell("kyro status")]).last_request()
    assert (first.count(GREETING), "Request: carry on !{touch ran}" in first) == (1, True)
    assert "This project keeps its sprints with Kyro" in first and "kyro-sprint-forge" in first
    project.write("shop.txt", "open\n")
    gemini.flags = ["--resume=latest"]
    resumed = gemini.play("Where were we?").last_request()
    assert "carry on" in resumed and resumed.count("with no evidence yet: shop.txt") == 1


def test_in_a_terminal_the_agent_is_greeted_again_after_compress(gemini, project):
    project.plan()
    gemini.enable_agents()
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (60, 120))

    def wait_until(is_so):
        drawn, deadline = b"", time.monotonic() + 40
        while not is_so(drawn):
            assert time.monotonic() < deadline, drawn[-3000:]
            drawn += os.read(screen, 2**16) if select.select([screen], [], [], 0.1)[0] else b""

    def enter(line):
        # Keys that come all at once are taken for a paste, and a slash command is not queued while a turn is ending.
        for keys in (line, b"\r"):
            pause = time.monotonic() + 1.5
            wait_until(lambda _, pause=pause: time.monotonic() > pause)
            os.write(screen, keys)

    def prompt_sent(line):
        before = len(model.requests)
        enter(line)
        wait_until(lambda _: len(model.requests) > before)
        return json.dumps(model.requests[-1]["messages"][-1])

    with ScriptedModel([], exchange=gemini.exchange) as model:
        variables = {"HOME": str(gemini.home), "PATH": gemini.path, "TERM": "xterm", **gemini.variables(model.url)}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        client = subprocess.Popen([gemini.program], cwd=project.root, env=variables, **streams)
        try:
            wait_until(lambda drawn: b"Type your message" in drawn)
            first, second = prompt_sent(b"/kyro:status debt"), prompt_sent(b"Go on")
            enter(b"/compress ")
            wait_until(lambda drawn: b"history" in drawn)
            third = prompt_sent(b"Where were we")
        finally:
            client.kill()
            client.wait()
            os.close(screen)
            os.close(terminal)
    assert "Request: debt" in first and "Go on" in second and "Where were we" in third
    assert [GREETING in prompt for prompt in (first, second, third)] == [True, False, True]


def test_the_guard_knows_each_way_to_name_a_file_and_an_edit_is_scanned(gemini, project):
    project.plan()
    gemini.flags = ["--approval-mode=yolo"]
    gemini.options = lambda shell_allowed: []
    before = project.snapshot()
    edit = gemini.edit("", '"evidence": null', '"evidence": {}')[1]
    steps = [
        ("replace", edit | {"file_path": "sprint.json"}),
        ("write_file", {"file_path": "@.agents/kyro/scopes/shop/sprint.json", "content": "{}"}),
        ("run_shell_command", {"command": "echo {} > sprint.json", "dir_path": ".agents/kyro/scopes/shop"}),
        gemini.write("keys.py", f'KEY = "{LEAKED_KEY}"\n'),
    ]
    model = gemini.play("Go", steps)
    assert all("kyro record-evidence" in model.result(call) for call in (1, 2, 3))
    assert "likely secret (AWS Access Key)" in model.result(4)
    assert project.snapshot() == before


def test_mcp_is_not_pre_approved_and_what_needs_a_person_names_their_command(gemini, project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "No key.", "--status", "blocked")
    connect(gemini, project)
    unblock = gemini.mcp("unblock_task", task_id="T1", reason="Mended", wait_for_previous=True)
    told = gemini.play("Go", [unblock]).result(1)
    assert "in their own terminal: kyro unblock T1" in told and "wait" not in told
    gemini.flags = []
    gemini.play("Note it", [gemini.mcp("debt", action="add", title="Later")])
    assert (project.task("T1")["status"], project.state()["debt"]) == ("blocked", [])


@pytest.mark.parametrize("is_enabled", [True, False])
def test_the_verdict_records_a_checker_that_ran(gemini, project, is_enabled):
    project.write(".agents/kyro/overlays/checker.md", "---\ntools: WebFetch, NotebookEdit, mcp__docs\n---\nMind SQL.\n")
    project.ok("sync")
    project.commit()
    project.plan()
    if is_enabled:
        gemini.enable_agents()
    made = [gemini.write("shop.txt", "open\n"), gemini.shell("kyro record-evidence T1 --summary Made")]
    model = gemini.play("Go", [*made, gemini.delegate("kyro-checker"), gemini.shell("kyro review T1 --verdict pass")])
    assert f"reviewed by {'a separate agent' if is_enabled else 'the same agent'}" in project.text("diff", "HEAD")
    if is_enabled:
        assert all(file.stem in json.dumps(model.requests[0]) for file in project.root.glob(".gemini/agents/*"))
        [checker] = [request for request in model.requests if "Mind SQL." in json.dumps(request["system"])]
        assert {"read_file", "web_fetch"} <= offered(checker) and not {"replace", "write_file"} & offered(checker)


def test_in_a_worktree_an_implementer_edits_its_own_tree_and_runs_only_the_check_command(gemini, project, tmp_path):
    workers, outside, checked_in = Unattended(gemini), tmp_path / "outside.txt", tmp_path / "checked-in"
    (gemini.home / ".gemini" / "trustedFolders.json").unlink()
    write_policy(gemini, '[[rule]]\ntoolName = "write_file"\nargsPattern = "mine"\ndecision = "deny"\npriority = 1\n')
    plan_one_task(project, checks=[f"test -f T1.txt && pwd >> {checked_in}"])
    steps = [
        workers.write("T1.txt", "made"),
        gemini.shell(f"{CHECK_COMMAND} T1 2>&1"),
        workers.write(".agents/kyro/policy.json", "{}"),
        workers.write(outside, "stray"),
        workers.write("mine.txt", "stray"),
        gemini.shell("python -c 'print(6 * 7)'"),
        gemini.shell(f"{CHECK_COMMAND} T1 && python -c 'print(6 * 7)'"),
        gemini.shell(f"{CHECK_COMMAND} T1 > {outside}"),
        gemini.shell("kyro verify"),
    ]
    workers.run([*steps, DONE, APPROVAL], "--jobs", "2")
    result = workers.model.result
    assert "1 check passed" in result(2) and checked_in.read_text().splitlines()[0] != str(project.root)
    assert "A person decides" in result(3), "Kyro's hooks did not answer"
    assert all("denied" in result(call) for call in (5, 6, 7, 8, 9))
    assert not {"enter_plan_mode", "invoke_agent"} & offered(workers.model.requests[0])
    assert (outside.exists(), project.git("show", "HEAD:T1.txt")) == (False, "made")


def test_a_checker_only_reads_whatever_the_user_allows(gemini, project):
    workers = Unattended(gemini)
    connect(gemini, project)
    plan_one_task(project)
    gemini.configure(tools={"allowed": ["run_shell_command", "write_file"]}, mcp={"allowed": ["kyro"]})
    write_policy(gemini, '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\nallowRedirection = true\n')
    checker = [gemini.read("T1.txt"), gemini.write("edited", "x"), gemini.shell("touch ran")]
    workers.run([gemini.shell("echo made > T1.txt"), DONE, *checker, APPROVAL])
    assert "mcp_kyro_debt" in offered(workers.model.requests[0])
    harmless = {"update_topic", "write_todos", "list_background_processes", "read_background_output"}
    assert offered(workers.model.requests[-1]) - harmless == {"read_file", "list_directory", "grep_search", "glob"}
    assert "made" in workers.model.result(2)
    assert not (project.root / "edited").exists() and not (project.root / "ran").exists()


def test_each_role_gets_its_model_and_a_long_brief_as_it_is(gemini, project):
    workers = Unattended(gemini)
    project.write("private.txt", "Not for the model.")
    project.write("GEMINI.md", "Prices are in cents.")
    description = "A cart holds things. " * 7000 + "See @private.txt, @priv and @{private.txt}, then !{touch ran} <b>."
    plan_one_task(project, description=description)
    steps = [workers.write("T1.txt", "made"), DONE, APPROVAL]
    spent = workers.run(steps, "--model=--version", "--model", "checker=gemini-2.5-flash-lite")["cost"]
    first, _, last = workers.model.requests
    assert first["model"] == "--version" and last["model"].endswith("flash-lite")
    sent = json.dumps(first)
    assert (sent.count(description), "Prices are in cents." in sent, "Not for the model." in sent) == (1, True, False)
    assert (spent["inputTokens"], spent["outputTokens"]) == (3 * (FRESH + CACHE_READ), 3 * (OUTPUT + THOUGHTS))


def test_the_hosts_troubles_are_named_and_cost_the_task_no_round(gemini, project):
    workers = Unattended(gemini)
    plan_one_task(project)

    assert "met a rate limit" in workers.stopped_by(status=429)
    assert "met a missing login" in workers.stopped_by(status=401)
    assert "met a missing login" in workers.stopped_by(status=400)
    tried = [gemini.shell("npm install left-pad"), workers.write("pyproject.toml", "")]
    denied = workers.stopped_by([*tried, {"status": "blocked", "summary": "I may not install."}])
    assert "(npm install left-pad)" in denied and "(pyproject.toml)" in denied
    workers.settings["GEMINI_API_KEY"] = None
    assert "met a missing login" in workers.stopped_by()
