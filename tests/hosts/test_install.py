import json

import pytest

from kyro.domain.evidence.places import is_work
from kyro.hosts.known import HOSTS
from tests.support import Project

EVERY_HOST = ("--agent", "claude", "--agent", "copilot", "--agent", "standard")
SETTINGS = ".claude/settings.json"
FORGE = ".claude/commands/kyro/forge.md"
OWN_SETTINGS = {
    "model": "opus",
    "permissions": {"allow": ["Bash(make *)", "Bash(kyro status *)"], "deny": ["Read(.env)"]},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit"}]}]},
}


def files(project):
    paths = (path for path in project.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in paths if not {".git", ".local", ".cache"} & set(path.parts)}


def read(project, name):
    return (project.root / name).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("written", "commands"),
    [
        ({"pyproject.toml": "[tool.ruff]"}, ["python3 -m pytest -q", "python3 -m ruff check ."]),
        ({"setup.py": "", "tests/test_a.py": "class A(TestCase): ..."}, ["python3 -m unittest discover -s tests"]),
        ({"pyproject.toml": "", "uv.lock": 'name = "pytest"'}, ["uv run python -m pytest -q"]),
        ({"package.json": '\ufeff{"scripts": {"test": "vitest", "lint": "ruff"}}'}, ["npm test", "npm run lint"]),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, []),
        ({"go.mod": ""}, ["go test ./...", "go vet ./..."]),
    ],
)
def test_init_proposes_the_projects_own_commands_and_adds_them_on_yes(tmp_path, written, commands):
    project = Project(tmp_path)
    for name, text in written.items():
        project.write(name, text)
    answer = project.ok("init")
    assert ([check["run"] for check in answer["proposedChecks"]], answer["checks"]) == (commands, [])
    assert [check["run"] for check in project.ok("install", "--init-workspace", "--yes")["checks"]] == commands


def test_a_check_that_was_removed_is_not_proposed_again(project):
    project.write("setup.py", "")
    project.ok("init", "--yes")
    project.ok("check", "remove", "test")
    assert project.ok("init", "--yes")["checks"] == []


def test_a_second_run_and_a_dry_run_change_nothing(project):
    bare = files(project)
    assert FORGE in project.ok("init", *EVERY_HOST, "--dry-run")["written"]
    assert files(project) == bare
    project.ok("init", *EVERY_HOST)
    installed = files(project)
    for words in (("init", *EVERY_HOST), ("init",), ("sync",), ("uninstall", "--dry-run")):
        project.ok(*words)
        assert files(project) == installed


def test_the_users_text_and_settings_survive_install_and_uninstall(project):
    project.write(SETTINGS, json.dumps(OWN_SETTINGS, indent=2) + "\n")
    project.write("AGENTS.md", b"\xef\xbb\xbf# Ours\r\n\r\nBe kind.")
    project.write("CLAUDE.md", "Ours too.\n")
    project.plan()
    before = files(project)
    project.ok("init", *EVERY_HOST)
    settings = json.loads(read(project, SETTINGS))
    assert settings["hooks"]["PreToolUse"][0] == OWN_SETTINGS["hooks"]["PreToolUse"][0]
    assert (project.root / "AGENTS.md").read_bytes().startswith(b"\xef\xbb\xbf# Ours\r\n\r\nBe kind.\r\n<!--")
    project.ok("uninstall")
    assert files(project) == before
    assert not (project.root / ".agents" / "skills").exists()


def test_one_host_can_be_removed_while_another_stays(project):
    project.ok("init", "--agent", "claude", "--agent", "copilot")
    assert project.ok("uninstall", "--agent", "claude")["hosts"] == ["copilot"]
    assert not (project.root / SETTINGS).exists()
    assert (project.root / ".claude/agents/kyro-checker.md").exists()


@pytest.mark.parametrize(
    ("sign", "host"),
    [("CLAUDE.md", "claude"), (".github/copilot-instructions.md", "copilot"), ("AGENTS.md", "standard")],
)
def test_the_host_is_detected(project, sign, host):
    project.write(sign, "Ours.\n")
    assert project.ok("init")["hosts"] == [host]


def test_an_edited_file_is_reported_and_kept_until_forced(project):
    project.ok("init", "--agent", "claude")
    project.write(FORGE, "Mine.\n")
    assert project.ok("sync")["edited"] == [FORGE]
    assert read(project, FORGE) == "Mine.\n"
    project.ok("sync", "--force")
    assert "kyro next" in read(project, FORGE)
    project.write(FORGE, "Mine.\n")
    assert project.ok("uninstall")["edited"] == [FORGE]
    assert read(project, FORGE) == "Mine.\n"


def test_line_endings_are_not_an_edit(project):
    project.ok("init", *EVERY_HOST)
    for path, content in files(project).items():
        path.write_bytes(content.replace(b"\n", b"\r\n"))
    answer = project.ok("sync")
    assert (answer["written"], answer["edited"]) == ([], [])


@pytest.mark.parametrize("head", ["tools: WebFetch, Read", "Tools:\r\n  - WebFetch"])
def test_an_overlay_adds_tools_and_instructions_and_survives_sync(project, head):
    project.ok("init", "--agent", "claude")
    project.write(".agents/kyro/overlays/checker.md", f"\ufeff---\r\n{head}\r\n---\r\nMind the migrations.\r\n")
    assert "stale" in project.text("doctor")
    project.ok("sync")
    project.ok("sync")
    checker = read(project, ".claude/agents/kyro-checker.md")
    assert "tools: Read, Grep, Glob, Bash, WebFetch\n" in checker
    assert checker.endswith("\nMind the migrations.\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [("reviewer.md", "Hello"), ("checker.md", "---\nmodel: big\n---\n"), ("checker.md", "---\ntools: [\n---\n")],
)
def test_an_overlay_that_would_do_nothing_is_refused(project, name, text):
    project.write(f".agents/kyro/overlays/{name}", text)
    assert name in project.refused("INVALID_INPUT", "init", "--agent", "claude")["message"]


@pytest.mark.parametrize(
    ("head", "cause"),
    [("[" * 50, "nests deeper"), ("[&a [x], *a]", "alias"), ("x" * 2**20, "larger than 1 MB")],
    ids=["deep", "alias", "large"],
)
def test_an_overlay_past_a_limit_is_refused(project, head, cause):
    project.write(".agents/kyro/overlays/checker.md", f"---\ntools: {head}\n---\n")
    assert cause in project.refused("INVALID_INPUT", "init", "--agent", "claude")["message"]


@pytest.mark.parametrize(("text", "code"), [("{,}", "INVALID_JSON"), ('{"hooks": []}', "INVALID_INPUT")])
def test_damaged_host_settings_are_never_replaced(project, text, code):
    project.write(SETTINGS, text)
    assert SETTINGS in project.refused(code, "init", "--agent", "claude")["message"]
    assert read(project, SETTINGS) == text


def test_a_linked_agents_file_stays_a_link(project):
    project.write("CLAUDE.md", "Ours.\n")
    (project.root / "AGENTS.md").symlink_to("CLAUDE.md")
    project.ok("init", "--agent", "codex")
    assert (project.root / "AGENTS.md").is_symlink()
    assert "kyro next" in read(project, "CLAUDE.md")


def test_the_manifest_cannot_have_the_users_files_removed(project):
    project.ok("init", "--agent", "claude")
    manifest = json.loads(read(project, ".agents/kyro/hosts.json"))
    manifest["files"] |= {"README.md": None, ".claude/commands/kyro/../../../README.md": None}
    project.write(".agents/kyro/hosts.json", json.dumps(manifest))
    project.ok("uninstall", "--force")
    assert (project.root / "README.md").exists()


def test_installing_in_mid_sprint_is_not_counted_as_work(project):
    project.plan()
    project.ok("init", "--agent", "copilot")
    assert project.ok("record-evidence", "T1", "--summary", "Done.")["evidence"]["files_changed"] == []


OWN_SERVERS = {"mcpServers": {"docs": {"command": "docs-server"}}, "note": "ours"}


@pytest.mark.parametrize("saved", ["{}", "\ufeff{}\r\n"])
def test_the_mcp_server_joins_the_users_own_and_leaves_them(project, saved):
    project.write(".mcp.json", saved.replace("{}", json.dumps(OWN_SERVERS)))
    project.ok("init", "--agent", "claude", "--mcp")
    assert list(json.loads((project.root / ".mcp.json").read_bytes())["mcpServers"]) == ["docs", "kyro"]
    assert project.ok("init")["written"] == []
    assert project.ok("uninstall", "--mcp")["hosts"] == ["claude"]
    assert (project.root / ".mcp.json").read_bytes() == saved.replace("{}", json.dumps(OWN_SERVERS)).encode()
    assert project.ok("sync")["written"] == []


def test_sync_restores_the_mcp_server_and_uninstall_leaves_nothing(project):
    before = files(project)
    project.ok("init", "--mcp")
    (project.root / ".mcp.json").unlink()
    assert project.ok("sync")["written"] == [".mcp.json"]
    project.ok("uninstall")
    assert files(project) == before


def test_a_kyro_server_that_the_user_wrote_stays_unless_forced(project):
    own = json.dumps({"mcpServers": {"kyro": {"command": "uv", "args": ["run", "kyro", "mcp", "serve"]}}})
    project.write(".mcp.json", own)
    for words in ("init --mcp", "sync", "uninstall"):
        project.ok(*words.split())
        assert read(project, ".mcp.json") == own
    project.ok("init", "--mcp", "--force")
    assert json.loads(read(project, ".mcp.json"))["mcpServers"]["kyro"]["command"] == "kyro"


@pytest.mark.parametrize(("text", "code"), [("{", "INVALID_JSON"), ('{"mcpServers": []}', "INVALID_INPUT")])
def test_a_damaged_list_of_servers_is_named_and_kept(project, text, code):
    project.write(".mcp.json", text)
    assert ".mcp.json" in project.refused(code, "init", "--mcp")["message"]
    assert read(project, ".mcp.json") == text


def test_init_warns_when_it_would_hide_copilots_own_servers(project):
    project.write(".github/mcp.json", json.dumps(OWN_SERVERS))
    assert ".github/mcp.json" in project.ok("init", "--mcp")["warnings"][0]


def test_a_host_that_reads_the_standard_files_brings_them_and_takes_them_away(project):
    before = files(project)
    assert project.ok("init", "--agent", "codex", "--agent", "cursor")["hosts"] == ["standard", "codex", "cursor"]
    assert project.ok("uninstall", "--agent", "codex")["hosts"] == ["standard", "cursor"]
    assert project.ok("uninstall", "--agent", "cursor")["hosts"] == []
    project.ok("init", "--agent", "codex")
    assert project.ok("uninstall", "--agent", "standard")["hosts"] == []
    assert files(project) == before


@pytest.mark.parametrize("name", HOSTS)
def test_every_host_installs_only_files_that_count_as_no_tasks_work_and_leaves_nothing(project, name):
    before = files(project)
    project.ok("init", "--agent", name, "--mcp")
    assert not any(map(is_work, json.loads(read(project, ".agents/kyro/hosts.json"))["files"]))
    assert project.ok("sync")["written"] == []
    project.ok("uninstall")
    assert files(project) == before


def test_doctor_says_what_to_do_about_a_host_that_is_wired_wrongly(project):
    project.ok("init", "--agent", "claude", "--agent", "standard")
    project.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    project.write(".codex/config.toml", "")
    said = project.text("doctor")
    assert "remove disableAllHooks from .claude/settings.local.json" in said
    assert "kyro init --agent codex" in said


def test_an_empty_git_folder_above_is_no_repository(tmp_path):
    (tmp_path / "shared/.git").mkdir(parents=True)
    project = Project(tmp_path / "shared/project")
    project.ok("init")
    assert (project.root / ".agents/kyro/project.json").is_file()
    assert not (tmp_path / "shared/.agents").exists()
