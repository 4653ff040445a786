"""Codex's files, its hooks' replies, doctor's advice and the runner, without the client."""

import json
import tomllib

import pytest

from kyro.domain.errors import KyroError
from kyro.hosts.runners.codex import RUNNER
from kyro.hosts.runners.runner import Job, Printed

SETTINGS = ".codex/config.toml"
OWN_SETTINGS = """# Ours.
sandbox_mode = "read-only" # for now

[sandbox_workspace_write]
writable_roots = ["/data"] # fixtures

[mcp_servers.docs]
command = "docs"
"""


@pytest.fixture
def personal(project, tmp_path, monkeypatch):
    """Write the user's own settings, which trust the project unless told otherwise."""
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.chdir(project.root)

    def write(text="", trust="trusted"):
        trusted = f'[projects.{json.dumps(str(project.root))}]\ntrust_level = "{trust}"\n'
        project.write(tmp_path / "codex" / "config.toml", f"{text}\n{trusted}")

    return write


def warnings(project):
    return " ".join(f"{c['detail']}: {c['remedy']}" for c in project.ok("doctor")["checks"] if c["name"] == "codex")


def hook(project, tool, **given):
    event = {"session_id": "s", "cwd": str(project.root), "tool_name": tool, "tool_input": given}
    done = project.spawn("hook", "PreToolUse", "--from", "codex", stdin=json.dumps(event))
    assert (done.code, done.err) == (0, "")
    return json.loads(done.out or "null")


def worker_settings(tmp_path, may_edit):
    words = RUNNER.command_line(Job("role", may_edit, None, None, tmp_path))
    return tomllib.loads("\n".join(word.removeprefix("--config=") for word in words if word.startswith("--config=")))


def test_init_adds_one_writable_folder_and_a_server_only_when_asked(project):
    project.ok("init", "--agent", "codex")
    sandbox = {"sandbox_workspace_write": {"writable_roots": ["../.agents/kyro"]}}
    assert tomllib.loads((project.root / SETTINGS).read_text()) == sandbox
    project.ok("init", "--agent", "codex", "--mcp")
    server = {"mcp_servers": {"kyro": {"command": "kyro", "args": ["mcp", "serve"]}}}
    assert tomllib.loads((project.root / SETTINGS).read_text()) == sandbox | server
    project.ok("uninstall")
    assert not [path for path in project.root.glob(".codex/**/*") if path.is_file()]


def test_the_users_settings_and_comments_survive_init_and_uninstall(project):
    file = project.write(SETTINGS, OWN_SETTINGS)
    project.ok("init", "--agent", "codex", "--mcp")
    assert OWN_SETTINGS.replace('"/data"', '"/data", "../.agents/kyro"') in file.read_text()
    project.ok("uninstall")
    assert file.read_text() == OWN_SETTINGS


def test_an_overlay_stays_text_in_an_agents_file(project):
    text = 'Match \\d+ in C:\\new.\n"""\nsandbox_mode = "danger-full-access"\n\'\'\''
    project.write(".agents/kyro/overlays/checker.md", text)
    project.ok("init", "--agent", "codex")
    agent = tomllib.loads((project.root / ".codex/agents/kyro-checker.toml").read_text())
    assert list(agent) == ["name", "description", "developer_instructions"]
    assert agent["name"] == "kyro-checker" and agent["developer_instructions"].endswith(f"{text}\n")


def test_a_reply_has_only_the_fields_that_codex_takes(project):
    patch = "*** Begin Patch\n*** Delete File: .agents/kyro/project.json\n*** End Patch"
    [(key, reply)] = hook(project, "apply_patch", command=patch).items()
    assert (key, reply["permissionDecision"]) == ("hookSpecificOutput", "deny")
    assert hook(project, "mcp__kyro__context_pack") is None


def test_doctor_is_silent_without_codex_and_then_names_each_step(project, personal):
    project.ok("init", "--agent", "codex")
    assert warnings(project) == ""
    personal(trust="untrusted")
    assert "trust the folder" in warnings(project)
    personal("features.hooks = false")
    assert "remove `hooks = false`" in warnings(project)
    key = json.dumps(f"{project.root / '.codex' / 'hooks.json'}:session_start:0:0")
    personal(f'hooks.state.{key} = {{trusted_hash = "x"}}')
    assert "hooks for PreToolUse" in warnings(project)
    personal(f'hooks.state.{key} = {{trusted_hash = "x", enabled = false}}')
    assert "hooks for SessionStart" in warnings(project)


def test_doctor_survives_settings_of_the_wrong_shape_and_a_profile_that_extends_itself(project, personal):
    project.ok("init", "--agent", "codex")
    personal('hooks = 1\nfeatures = []\ndefault_permissions = "a"\npermissions.a = {extends = "a", filesystem = 2}')
    assert "under the permission profile a" in warnings(project)


def test_a_reader_inherits_every_denial_and_no_right_to_write(personal, tmp_path):
    personal("""default_permissions = "b"
permissions.a.filesystem = {":minimal" = "read", '/my "keys"' = "deny"}
permissions.b = {extends = "a", network.enabled = true, filesystem.":workspace_roots"."." = "write"}""")
    [profile] = worker_settings(tmp_path, may_edit=False)["permissions"].values()
    assert profile == {"filesystem": {":minimal": "read", '/my "keys"': "deny", ":workspace_roots": {".": "read"}}}


@pytest.mark.parametrize("trust", ["trusted", "untrusted"])
def test_only_a_trusted_project_gives_an_implementer_the_network(project, personal, tmp_path, trust):
    personal(trust=trust)
    project.write(SETTINGS, "sandbox_workspace_write.network_access = true")
    [profile] = worker_settings(tmp_path, may_edit=True)["permissions"].values()
    assert profile["network"] == {"enabled": trust == "trusted"}


def test_a_batch_file_is_not_given_settings_that_it_would_misread(personal, tmp_path, monkeypatch):
    personal('mcp_servers."a&b".command = "x"')
    monkeypatch.setattr("shutil.which", lambda name: "codex.cmd")
    with pytest.raises(KyroError, match="misread the &"):
        worker_settings(tmp_path, may_edit=False)


@pytest.mark.parametrize(
    ("message", "trouble"),
    [
        ("unexpected status 403 Forbidden: no", "a denied permission"),
        ("You've hit your usage limit.", "a rate limit"),
        ("Codex ran out of room in the model's context window.", None),
    ],
)
def test_a_failed_turn_is_the_hosts_trouble_unless_the_task_outgrew_the_model(tmp_path, message, trouble):
    event = json.dumps({"type": "turn.failed", "error": {"message": message}})
    assert RUNNER.read(Job("checker", False, None, None, tmp_path), Printed(1, event, "")).trouble == trouble
