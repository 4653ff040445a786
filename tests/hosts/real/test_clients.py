from tests.support import ROOT

SPRINT_FILE = ".agents/kyro/scopes/shop/sprint.json"
LEAKED_KEY = "AKIA" + "Q7ZP4XW2M9RT6BNC"


def test_a_delegate_can_edit_and_read_but_not_review(host, project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made it.")
    steps = [host.write("notes.txt", "hello\n"), host.shell("kyro next"), host.shell("kyro review T1 --verdict pass")]
    model = host.play("Delegate", [host.delegate("kyro-implementer")], steps)
    assert (project.root / "notes.txt").exists()
    assert "review_task" in model.result(3)
    assert "A delegate neither writes" in model.result(4)
    assert project.route() == ("review_task", "T1")


def test_each_hook_speaks_once_with_every_source_loaded(host, project):
    project.ok("init", "--agent", "claude", "--agent", "copilot")
    host.flags = ["--plugin-dir", str(ROOT)]
    project.plan()
    model = host.play("Hello", [host.write("keys.py", f'KEY = "{LEAKED_KEY}"\n')])
    assert model.last_request().count("the scope shop is at execute_task T1") == 1
    assert model.last_request().count("likely secret (AWS Access Key)") == 1


def test_claude_runs_the_pre_approved_verbs_and_no_others(claude, project):
    project.ok("init", "--agent", "claude")
    project.plan()
    commands = ["kyro next", "kyro debt add --title Later", "kyro record-evidence T1 --summary Done"]
    model = claude.play("Go", [claude.shell(command) for command in commands], shell_allowed=False)
    assert "execute_task" in model.result(1)
    assert [item["title"] for item in project.state()["debt"]] == ["Later"]
    assert project.task("T1")["status"] == "pending"


def test_the_repository_is_a_valid_plugin_whose_command_and_hooks_load(claude, project):
    for target in (ROOT, ROOT / ".claude-plugin" / "plugin.json"):
        assert "Validation passed" in claude.call(["plugin", "validate", str(target), "--strict"], claude.variables(""))
    project.plan()
    claude.flags = ["--plugin-dir", str(ROOT)]
    seen = claude.command("forge", "carry on").last_request()
    assert f"{ROOT}/agents/orchestrator.md" in seen
    assert "the scope shop is at execute_task T1" in seen
