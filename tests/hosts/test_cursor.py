"""Cursor is not run. The installed commands are, in a shell, on payloads in the shape that its documentation gives."""

import json
import os
import re
import subprocess
import sys

import pytest

from tests.support import task

HOOKS, MCP = ".cursor/hooks.json", ".cursor/mcp.json"
STATE = ".agents/kyro/scopes/shop/sprint.json"
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the commands are run by sh")


class Cursor:
    def __init__(self, project):
        self.project, self.variables = project, {}

    def commands(self, event, tool):
        hooks = json.loads((self.project.root / HOOKS).read_bytes())["hooks"].get(event, [])
        return [hook["command"] for hook in hooks if re.search(hook.get("matcher", ""), tool)]

    def run(self, command, event, /, **fields):
        root = str(self.project.root)
        common = {"conversation_id": "c1", "generation_id": "g1", "cursor_version": "3.11.0", "workspace_roots": [root]}
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps({**common, "hook_event_name": event, **fields}).encode("utf-8-sig"),
            cwd=root,
            env=os.environ | {"CURSOR_PROJECT_DIR": root, "CLAUDE_PROJECT_DIR": root} | self.variables,
            capture_output=True,
            timeout=60,
        )
        assert done.returncode == 0 and b"gave no opinion" not in done.stderr, done.stderr
        return json.loads(done.stdout) if done.stdout else None

    def send(self, event, **fields):
        [command] = self.commands(event, fields.get("tool_name", ""))
        return self.run(command, event, **fields)

    def shell(self, command, event="preToolUse", **more):
        return self.send(event, tool_name="Shell", tool_input={"command": command, **more}, cwd="")

    def mcp(self, server, tool, **given):
        fields = {"mcp_server_name": server, "tool_name": tool, "tool_input": json.dumps(given)}
        return self.send("beforeMCPExecution", command=f"{server} mcp serve", **fields)


@pytest.fixture
def cursor(project):
    project.ok("init", "--agent", "cursor")
    project.commit()
    project.plan(task("T1"))
    return Cursor(project)


def test_init_writes_hooks_and_the_server_only_when_asked_and_uninstall_leaves_nothing(project):
    project.ok("init", "--agent", "cursor")
    assert json.loads((project.root / HOOKS).read_bytes())["version"] == 1
    assert not (project.root / MCP).exists()
    project.ok("init", "--mcp")
    server = {"type": "stdio", "command": "kyro", "args": ["mcp", "serve"]}
    assert json.loads((project.root / MCP).read_bytes()) == {"mcpServers": {"kyro": server}}
    project.ok("uninstall")
    assert list(project.root.glob(".cursor/*")) == []


def test_the_users_hooks_keep_their_comments_and_the_version_that_they_need(project):
    theirs = (
        '{\n  "version": 1,\n  // Ours\n  "hooks": {\n    "stop": [\n      {"command": "./audit.sh"}\n    ]\n  }\n}\n'
    )
    file = project.write(HOOKS, theirs)
    project.ok("init", "--agent", "cursor")
    assert all(text in file.read_text() for text in ("// Ours", "./audit.sh", "kyro hook Stop"))
    project.ok("uninstall")
    assert file.read_text() == theirs


@pytest.mark.parametrize(("version", "remedy"), [('"version": "1",', 'set "version": 1'), ("", "kyro sync")])
def test_doctor_names_a_version_that_is_wrong_or_missing(cursor, project, version, remedy):
    assert remedy not in project.run("doctor").out
    project.write(HOOKS, (project.root / HOOKS).read_text().replace('"version": 1,', version))
    assert remedy in project.run("doctor").out


@posix_only
def test_a_session_is_greeted_and_again_once_after_a_compaction(cursor):
    assert "T1" in cursor.send("sessionStart", session_id="c1", composer_mode="agent")["additional_context"]
    assert cursor.shell("ls", "postToolUse") is None
    assert cursor.send("preCompact", trigger="auto") is None
    assert cursor.shell("ls") is None
    assert "T1" in cursor.shell("ls", "postToolUse")["additional_context"]
    assert cursor.shell("ls", "postToolUse") is None


@posix_only
def test_a_direct_change_of_state_is_denied_and_other_calls_get_no_answer(cursor, project):
    for tool in ("Write", "Delete"):
        reply = cursor.send("preToolUse", tool_name=tool, tool_input={"file_path": str(project.root / STATE)})
        assert reply["permission"] == "deny" and "only through Kyro's verbs" in reply["agent_message"]
        assert cursor.send("preToolUse", tool_name=tool, tool_input={"file_path": "shop.py"}) is None
    folder = str(project.sprint_file().parent)
    assert cursor.shell("echo {} > sprint.json", working_directory=folder)["permission"] == "deny"
    assert cursor.shell("echo {} > sprint.json") is None


@posix_only
def test_what_needs_a_person_is_denied_with_the_command_for_them(cursor):
    reply = cursor.shell("kyro plugin enable changelog")
    assert reply["permission"] == "deny" and reply["user_message"].endswith(": kyro plugin enable changelog")
    override = {"task_id": "T1", "verdict": "pass", "overrides": ["coverage::Fine"]}
    assert "kyro review T1" in cursor.mcp("kyro", "review_task", **override)["agent_message"]
    assert cursor.mcp("other", "review_task", **override) is None
    assert cursor.mcp("other", "write_note", path=STATE) is None
    assert cursor.mcp("kyro", "context_pack") is None


@posix_only
def test_an_edit_is_scanned(cursor):
    given = {"file_path": "shop.py", "content": "price = 1\nbreakpoint()\n"}
    assert "shop.py, line 2" in cursor.send("postToolUse", tool_name="Write", tool_input=given)["additional_context"]


@posix_only
def test_an_agent_that_finished_with_unrecorded_work_is_sent_back_once(cursor, project):
    cursor.mcp("kyro", "context_pack")
    cursor.shell("make shop.py")
    project.write("shop.py", "price = 1\n")
    assert cursor.send("stop", status="aborted", loop_count=0) is None
    assert cursor.send("stop", status="completed", loop_count=1) is None
    assert cursor.send("stop", status="completed", loop_count=0, conversation_id="another") is None
    assert cursor.run("kyro hook SubagentStop --from cursor", "subagentStop", status="completed") is None
    assert "kyro record-evidence T1" in cursor.send("stop", status="completed", loop_count=0)["followup_message"]
    assert cursor.send("stop", status="completed", loop_count=0) is None


@posix_only
def test_only_one_copy_answers_where_cursor_also_loads_the_hooks_of_claude_code(cursor, project):
    def answering(**more):
        call = {"tool_name": "Shell", "tool_input": {"command": "kyro plugin enable changelog"}, **more}
        commands = {source: f"kyro hook PreToolUse --from {source}" for source in ("settings", "plugin")}
        commands |= {"cursor": cursor.commands("preToolUse", "Shell")[0]} if (project.root / HOOKS).exists() else {}
        replies = {source: cursor.run(command, "preToolUse", **call) for source, command in commands.items()}
        return {source: reply.get("permission") for source, reply in replies.items() if reply}

    project.ok("init", "--agent", "claude")
    assert answering() == {"cursor": "deny"}
    # Claude Code, started from Cursor, inherits its variables and sends its own payload.
    assert "settings" in answering(cursor_version=None, tool_name="Bash")
    project.ok("uninstall", "--agent", "cursor")
    assert answering() == {"settings": "deny"}


@posix_only
def test_a_teammate_without_kyro_is_not_blocked(cursor, tmp_path):
    cursor.variables = {"PATH": str(tmp_path)}
    assert cursor.shell(f"rm {STATE}") is None
