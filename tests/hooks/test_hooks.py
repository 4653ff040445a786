import json
import subprocess
import sys

import pytest

from kyro.commands import every_command
from kyro.hooks.guard import decide
from kyro.hooks.tool_call import ToolCall
from kyro.mcp.tools import tools
from tests.support import Project

SPRINT = ".agents/kyro/scopes/shop/sprint.json"
LEAKED_KEY = "AKIA" + "Q7ZP4XW2M9RT6BNC"


def hook(project, event, *words, env=None, **payload):
    result = project.spawn("hook", event, *words, stdin=json.dumps({"cwd": str(project.root), **payload}), env=env)
    assert (result.code, result.err) == (0, "")
    return json.loads(result.out) if result.out else None


def decision(tool, given, **more):
    found = decide(ToolCall({"cwd": "/project", "tool_name": tool, "tool_input": given, **more}))
    return found and found[0]


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("Edit", {"file_path": f"/project/{SPRINT}", "old_string": "a", "new_string": "b"}),
        ("Write", {"path": SPRINT, "file_text": "{}"}),
        ("Write", {"file_path": "src/../.agents/kyro/scopes/shop/findings/../SPRINT.json"}),
        ("Write", {"file_path": r"C:\project\.agents\kyro\scopes\shop\archive\sprint-001-a.md"}),
        ("Write", {"file_path": ".agents/kyro/project.json"}),
        ("Edit", f"*** Begin Patch\n*** Update File: {SPRINT}\n@@\n-a\n+b\n*** End Patch"),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": SPRINT, "newString": "b"}]}),
    ],
)
def test_an_edit_of_state_is_denied_in_every_hosts_words(tool, given):
    assert decision(tool, given) == "deny"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (f"echo {{}} > {SPRINT}", "deny"),
        (f"jq . {SPRINT} | tee {SPRINT}", "deny"),
        (f"sed -i s/pending/done/ {SPRINT}", "deny"),
        (f"cp /tmp/x {SPRINT} 2>/dev/null", "deny"),
        ("cd .agents/kyro/scopes/shop && echo x >> sprint.json", "deny"),
        ("rm -rf .agents/kyro/scopes/shop", "deny"),
        (f"bash -c 'rm {SPRINT}'", "deny"),
        (f"cat <<EOF > {SPRINT}\n{{}}\nEOF", "deny"),
        (f"python3 - <<'EOF'\nopen('{SPRINT}', 'w').write('x')\nEOF", "deny"),
        ('kyro unblock T1 --reason "again"', "ask"),
        ("ls\nKYRO_ACTOR=me uv run kyro --scope shop unblock T1 --reason x", "ask"),
        ("python -m kyro scope retire --reason x --digest abc --yes", "ask"),
        ("kyro scope discard --reason x --digest abc -y", "ask"),
        ("kyro scope retire --reason x", None),
        ("kyro plugin enable licences", "ask"),
        ("kyro plugin disable licences", "ask"),
        ("kyro config set log.level debug", "ask"),
        ("kyro config show && kyro plugin list && git config user.name", None),
        ("kyro unblock --help", None),
        ("kyro unblock T1 --reason --help", "ask"),
        ("kyro unblock T1 --reason=--dry-run", "ask"),
        ("kyro unblock T1 --reason x --dry-run", None),
        ("kyro unblock $TASK $FLAGS --unknown", "ask"),
        ("kyro check remove tests", "ask"),
        ("kyro gate coverage --mode off", "ask"),
        ("kyro gate coverage --mode=$MODE", "ask"),
        ("kyro gate coverage", None),
        (f"cat {SPRINT} > /tmp/copy.json", None),
        (f"cp {SPRINT} /tmp/copy.json", None),
        (f"git add {SPRINT} && git commit -m 'kyro unblock; rm {SPRINT}'", None),
        ("echo notes > .agents/kyro/scopes/shop/findings/01.md", None),
        ("kyro plan --from - <<'EOF'\nkyro unblock T1\nEOF", None),
        ("echo 'unclosed archive", None),
    ],
)
def test_a_shell_command_is_judged_by_what_it_would_do(command, expected):
    assert decision("Bash", {"command": command}) == expected


def test_findings_and_reading_are_free_and_the_policy_needs_a_person():
    assert decision("Write", {"file_path": ".agents/kyro/scopes/shop/findings/01.md"}) is None
    assert decision("read_file", {"filePath": SPRINT}) is None
    assert decision("Write", {"file_path": "fixtures/sprint.json"}) is None
    assert decision("Write", {"file_path": ".agents/kyro/policy.json"}) == "ask"


def test_a_link_to_state_is_still_state(project):
    project.plan()
    (project.root / "link.json").symlink_to(project.sprint_file())
    assert decision("Write", {"file_path": str(project.root / "link.json")}) == "deny"


def test_a_delegate_is_denied_exactly_the_verbs_that_write():
    for name, command in every_command().items():
        flags = {"gate": "coverage --mode off", "patterns": "--accept x", "handoff": "--note x", "plan": "--from x"}
        line = f"kyro {name} {flags.get(name, '')}"
        verdict = decision("Bash", {"command": line}, agent_id="a1", agent_type="kyro-implementer")
        assert (verdict == "deny") == (bool(command.writes) or name in ("serve", "mcp serve")), name


@pytest.mark.parametrize("line", ["kyro quick show", "kyro review --by list T1 --verdict pass"])
def test_a_value_that_is_spelled_like_a_reading_action_does_not_let_a_delegate_write(line):
    assert decision("Bash", {"command": line}, agent_id="a1") == "deny"


@pytest.mark.parametrize("prefix", ["mcp__kyro__", "kyro-"])
def test_a_delegate_is_denied_exactly_the_mcp_tools_that_write(prefix):
    for name, behind in tools().items():
        for _, command in behind:
            given = {"action": command.name.split()[-1], "plan": {"title": "x"}}
            assert (decision(prefix + name, given, agent_id="a1") == "deny") == bool(command.writes), command.name


def test_a_person_is_asked_before_every_verb_that_declares_it():
    for name, command in every_command().items():
        for parameter in (command.person.when or ["scope"]) if command.person else []:
            option = command.parameters[parameter]
            line = f"kyro {name} {option.label} {'' if option.is_switch else 'x'}"
            assert decision("Bash", {"command": line}) == "ask", f"{line}: add a word of it to PERSON_SIGNS"


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("mcp__kyro__unblock_task", {"task_id": "T1"}, "ask"),
        ("kyro-close_sprint", {"overrides": ["coverage::later"], "confirm": True}, "ask"),
        ("mcp__kyro__review_task", {"overrides": ["coverage::later"], "confirm": True}, "ask"),
        ("mcp__kyro__plan", {"overrides": ["stack::agreed"]}, "ask"),
        ("mcp__kyro__review_task", {"overrides": [], "confirm": True}, None),
        ("mcp__other__unblock_task", {}, None),
    ],
)
def test_a_person_decides_the_same_things_through_mcp(tool, given, expected):
    assert decision(tool, given) == expected


def test_an_mcp_call_is_given_the_agents_folder_unless_it_names_one(project):
    reply = hook(project, "PreToolUse", tool_name="kyro-context_pack", tool_input={"task_id": "T1"})
    assert reply["updatedInput"] == {"task_id": "T1", "cwd": str(project.root)}
    assert "permissionDecision" not in reply
    assert hook(project, "PreToolUse", tool_name="kyro-context_pack", tool_input={"cwd": "/elsewhere"}) is None


def test_the_orchestrator_writes_state_even_as_a_subagent():
    review = {"command": "kyro review T1 --verdict pass"}
    assert decision("Bash", review, agent_id="a1", agent_type="kyro:orchestrator") is None
    assert decision("Bash", review, agent_type="kyro-checker") is None


def test_a_reply_stands_at_the_top_and_nested(project):
    reply = hook(project, "PreToolUse", tool_name="Write", tool_input={"file_path": SPRINT})
    nested = reply.pop("hookSpecificOutput")
    assert nested == {"hookEventName": "PreToolUse", **reply}
    assert reply["permissionDecision"] == "deny"


def test_an_edit_with_a_secret_is_flagged_without_printing_it(project):
    edit = {"file_path": "app.py", "new_string": f'breakpoint()\nKEY = "{LEAKED_KEY}"'}
    said = hook(project, "PostToolUse", tool_name="Edit", tool_input=edit)["additionalContext"]
    assert "line 1 of the new text: debug leftover" in said
    assert "line 2 of the new text: likely secret" in said
    assert LEAKED_KEY not in said


def test_a_session_starts_with_the_route_the_rules_and_a_stale_notice(project):
    project.ok("init", "--agent", "claude")
    assert hook(project, "SessionStart") is None
    project.plan()
    project.ok("rule", "add", "--rule", "Prices are whole cents.")
    project.write(".agents/kyro/overlays/checker.md", "Mind the cents.")
    said = hook(project, "session-start")["additionalContext"]
    assert "execute_task T1" in said
    assert "Prices are whole cents." in said
    assert "kyro sync" in said


def test_damaged_state_is_told_at_the_start(project):
    project.plan()
    project.sprint_file().write_text("{")
    assert "sprint.json is not valid JSON" in hook(project, "SessionStart")["additionalContext"]


def test_outside_a_workspace_the_start_is_silent(tmp_path):
    assert hook(Project(tmp_path), "SessionStart") is None


@pytest.mark.parametrize("garbage", ["", "{", "[]", '{"tool_name": "Edit", "tool_input": {"edits": [1]}}'])
def test_an_event_that_makes_no_sense_gets_no_opinion(project, garbage):
    assert project.spawn("hook", "PreToolUse", stdin=garbage)[:2] == (0, "")


@pytest.mark.parametrize("event", ["PreToolUse", "PostToolUse"])
def test_a_hook_with_nothing_to_say_is_silent_and_imports_nothing_heavy(project, event):
    payload = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "token = fetch(key)\n"}}
    command = [sys.executable, "-X", "importtime", "-m", "kyro", "hook", event]
    done = subprocess.run(command, input=json.dumps(payload), capture_output=True, text=True, cwd=project.root)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert done.stdout == ""
    assert "kyro.hooks.main" in imported
    assert not imported & {"typing", "pathlib", "argparse", "detect_secrets", "kyro.domain"}
