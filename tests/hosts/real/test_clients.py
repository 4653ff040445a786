import json

from tests.hosts.real.clients import SYSTEM_PATH
from tests.support import ROOT, scope_plan, sprint_plan, task

SPRINT_FILE = ".agents/kyro/scopes/shop/sprint.json"
LEAKED_KEY = "AKIA" + "Q7ZP4XW2M9RT6BNC"


def test_forge_reaches_the_model_and_takes_a_sprint_from_plan_to_close(host, project):
    plan = scope_plan() | sprint_plan(task("T1", checks=["grep -q open shop.txt"]))
    plan_file = ".agents/kyro/.local/plan.json"
    project.write(".agents/kyro/scopes/shop/findings/01-shop.md", "# Shop\n")
    record = host.shell('kyro record-evidence T1 --summary "Opened the shop."')
    model = host.command(
        "forge",
        "open a shop",
        [
            host.read(".claude/agents/kyro-orchestrator.md"),
            host.read(".agents/skills/kyro-sprint-forge/SKILL.md"),
            host.write(plan_file, json.dumps(plan)),
            host.shell(f"kyro plan --from {plan_file}"),
            record,
            host.write("shop.txt", "open\n"),
            record,
            host.shell("kyro review T1 --verdict pass"),
            host.shell('kyro close-sprint --summary "It is open." --yes'),
        ],
    )
    seen = model.last_request()
    assert "Conduct this in the present conversation" in seen
    assert "open a shop" in seen
    assert "Kyro derives the next step" in seen
    assert "CHECK_FAILED" in seen
    assert [entry["outcome"] for entry in project.state()["ledger"]] == ["shipped"]
    project.ok("doctor", "--artifacts")


def test_a_direct_edit_of_state_is_denied_and_names_a_verb(host, project):
    project.plan()
    before = project.snapshot()
    model = host.play("Finish", [host.read(SPRINT_FILE), host.edit(SPRINT_FILE, '"evidence": null', '"evidence": {}')])
    assert "kyro record-evidence" in model.result(2)
    assert project.snapshot() == before


def test_a_delegate_can_edit_and_read_but_not_review(host, project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made it.")
    steps = [host.write("notes.txt", "hello\n"), host.shell("kyro next"), host.shell("kyro review T1 --verdict pass")]
    model = host.play("Delegate", [host.delegate("kyro-implementer")], steps)
    assert (project.root / "notes.txt").exists()
    assert "review_task" in model.result(3)
    assert "A delegate neither writes" in model.result(4)
    assert project.route() == ("review_task", "T1")


def test_an_unblock_is_put_to_the_person_so_it_fails_unattended(host, project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "No key.", "--status", "blocked")
    host.play("Go on", [host.shell('kyro unblock T1 --reason "I say so"')])
    assert project.task("T1")["status"] == "blocked"


def test_each_hook_speaks_once_with_every_source_loaded(host, project):
    project.ok("init", "--agent", "claude", "--agent", "copilot")
    host.flags = ["--plugin-dir", str(ROOT)]
    project.plan()
    model = host.play("Hello", [host.write("keys.py", f'KEY = "{LEAKED_KEY}"\n')])
    assert model.last_request().count("the scope shop is at execute_task T1") == 1
    assert model.last_request().count("likely secret (AWS Access Key)") == 1


def test_a_teammate_without_kyro_keeps_every_tool(host, project):
    host.path = SYSTEM_PATH
    host.play("Write", [host.write("notes.txt", "hello\n")])
    assert (project.root / "notes.txt").read_text() == "hello\n"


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
