"""What is particular to Codex: its sandbox, its trust in hooks, and its delegates."""

import json

import pytest

from tests.hosts.real import test_clients, test_stopping
from tests.hosts.real.clients import SYSTEM_PATH
from tests.hosts.real.codex import Codex
from tests.hosts.real.conftest import installed
from tests.hosts.real.test_mcp_clients import connect
from tests.hosts.real.test_stopping import SPRINT_FILE
from tests.support import Project, scope_plan, sprint_plan, task

PLACES = (".", ".git", ".git/hooks", ".codex", ".agents", ".agents/skills", ".agents/kyro")
TEST = "import shop\n\n\ndef test_total():\n    assert shop.total([2, 3]) == 5\n"
GREETING = "with no evidence yet: shop.txt"


@pytest.fixture
def codex(project, tmp_path):
    return installed(Codex, project, tmp_path)


def writable(codex, *more):
    """Which places a command in the sandbox can write."""
    places = [*PLACES, *more]
    codex.play("Try", [codex.shell("; ".join(f"touch {place}/probe" for place in places))])
    found = [place for place in places if (codex.project.root / place / "probe").exists()]
    for place in found:
        (codex.project.root / place / "probe").unlink()
    return found


def advice(codex):
    done = codex.project.spawn("doctor", "--json", env={"CODEX_HOME": str(codex.home / ".codex")})
    return " ".join(check["remedy"] for check in json.loads(done.out)["data"]["checks"] if check["name"] == "codex")


def test_a_feature_is_proven_and_its_sprint_closed_inside_the_sandbox(codex, project):
    project.write("shop.py", "def total(prices):\n    return 0\n")
    project.commit()
    plan = scope_plan() | sprint_plan(task("T1", kind="feature", checks=["python -m pytest -q"]))
    steps = [
        codex.write(".agents/kyro/.local/plan.json", json.dumps(plan)),
        codex.shell("kyro plan --from .agents/kyro/.local/plan.json"),
        codex.write("test_shop.py", TEST),
        codex.edit("shop.py", "0", "sum(prices)"),
        codex.shell("kyro record-evidence T1 --summary Summed --proves 1=test_shop.py::test_total"),
    ]
    model = codex.play("Add totals", steps)
    assert (project.task("T1")["evidence"] or {}).get("grade") == "proven", model.results
    steps = ["kyro review T1 --verdict pass", "kyro close-sprint --summary Done --yes", "git add shop.py"]
    model = codex.play("Close it", map(codex.shell, steps))
    assert [entry["outcome"] for entry in project.state()["ledger"]] == ["shipped"], model.results
    assert "Read-only file system" in model.result(3)
    assert {path.name for path in project.home.iterdir()}.isdisjoint({".git", ".agents", ".codex"})
    project.ok("doctor", "--artifacts")


def test_the_state_folder_is_all_that_the_sandbox_gains(codex, project):
    assert (writable(codex), advice(codex)) == ([".", ".agents/kyro"], "")
    (project.root / ".codex/config.toml").unlink()
    assert writable(codex) == ["."]


@pytest.mark.parametrize("choice", [{"sandbox_mode": "read-only"}, {"default_permissions": ":read-only"}], ids=str)
def test_a_user_who_chose_to_only_read_still_only_reads(codex, choice):
    codex.settings |= choice
    assert writable(codex) == []
    assert "--sandbox workspace-write" in advice(codex)
    codex.flags = ["--sandbox", "workspace-write"]
    assert writable(codex) == [".", ".agents/kyro"]


def test_a_users_profile_is_kept_and_doctors_line_opens_the_state_folder(codex, project):
    project.write("private.txt", "Not for the model.")
    rules = {"private.txt": "deny"}
    mine = {"extends": ":workspace", "filesystem": {":workspace_roots": rules}}
    codex.settings |= {"default_permissions": "mine", "permissions": {"mine": mine}}
    assert writable(codex) == ["."]
    assert '`".agents/kyro" = "write"`' in advice(codex)
    rules[".agents/kyro"] = "write"
    assert (writable(codex), advice(codex)) == ([".", ".agents/kyro"], "")
    assert "Permission denied" in codex.play("Read", [codex.read("private.txt")]).result(1)


def test_a_profile_that_the_project_selects_is_kept(codex, project):
    project.write(".codex/config.toml", 'default_permissions = "ours"\n[permissions.ours]\nextends = ":read-only"\n')
    project.ok("sync")
    assert writable(codex) == []
    assert str(project.root / ".codex/config.toml") in advice(codex)


def test_in_a_linked_worktree_its_own_state_folder_is_writable_and_doctor_agrees(codex, project, tmp_path):
    codex.variables("")
    project.git("worktree", "add", tmp_path / "side")
    codex.project = Project(tmp_path / "side")
    codex.project.plan()
    model = codex.play("Go", [codex.shell("kyro debt add --title Later")])
    assert "is at execute_task" in model.last_request()
    assert ([item["title"] for item in codex.project.state()["debt"]], advice(codex)) == (["Later"], "")


def test_the_projects_own_writable_folder_stays_and_doctor_names_a_personal_one(codex, project, tmp_path):
    shared, personal = (str(project.write(f"../{name}/file", "").parent.resolve()) for name in ("shared", "personal"))
    project.write(".codex/config.toml", f'[sandbox_workspace_write]\nwritable_roots = ["{shared}"]\n')
    project.ok("sync")
    closed = {"exclude_slash_tmp": True, "exclude_tmpdir_env_var": True}
    codex.settings["sandbox_workspace_write"] = closed | {"writable_roots": [personal]}
    assert writable(codex, shared, personal) == [".", ".agents/kyro", shared]
    assert "--add-dir" in advice(codex)
    codex.flags = ["--add-dir", personal]
    assert writable(codex, shared, personal) == [".", ".agents/kyro", shared, personal]


def test_hooks_wait_for_the_users_trust_and_doctor_says_so(codex, project):
    project.plan()
    codex.hooks = {}
    assert "is at execute_task" not in codex.play("Hello").last_request()
    assert "/hooks" in advice(codex)
    codex.hooks = None
    assert "is at execute_task" in codex.play("Hello").last_request()
    assert advice(codex) == ""


def test_the_shell_is_guarded_an_edit_is_scanned_and_the_person_is_given_the_command(codex, project):
    project.plan()
    before = project.snapshot()
    steps = [
        codex.shell(f"echo '{{}}' > {SPRINT_FILE}"),
        codex.shell("kyro unblock T1 --reason Now"),
        codex.shell(f"apply_patch <<'EOF'\n{codex.write(SPRINT_FILE, '{}')[1]['patch']}\nEOF"),
        codex.write("keys.py", f'KEY = "{test_clients.LEAKED_KEY}"\n'),
    ]
    model = codex.play("Go", steps)
    assert project.snapshot() == before
    assert "kyro record-evidence" in model.result(1) and "kyro record-evidence" in model.result(3)
    assert "in their own terminal: kyro unblock T1 --reason Now" in model.result(2)
    assert model.last_request().count("likely secret (AWS Access Key)") == 1


def test_an_older_model_that_calls_tools_directly_is_guarded_too(codex, project):
    project.plan()
    codex.flags = ["--model", "gpt-5.5"]
    assert "kyro record-evidence" in codex.play("Go", [codex.write(SPRINT_FILE, "{}")]).result(1)


def test_a_delegate_has_its_role_may_not_review_and_is_sent_to_the_checkpoint(codex, project):
    project.plan()
    steps = [codex.write("shop.txt", "open\n"), codex.shell("kyro review T1 --verdict pass")]
    model = codex.play("Delegate", [codex.delegate("kyro-implementer")], steps)
    assert "A delegate neither writes" in model.result(3)
    [told] = [request for request in map(json.dumps, model.requests) if "Before you report, run its checks" in request]
    assert "You make one task's criteria true" in told


@pytest.mark.parametrize("has_checker", [True, False])
def test_the_verdict_says_whether_another_agent_reviewed(codex, project, has_checker):
    test_stopping.test_the_verdict_says_whether_another_agent_reviewed(codex, project, has_checker)


def test_the_agent_is_greeted_on_resuming_and_after_a_compaction(codex, project):
    project.plan()
    codex.play("Hello")
    project.write("shop.txt", "open\n")
    codex.flags = ["resume", "--last"]
    assert GREETING in codex.play("Go on").last_request()
    (project.root / "shop.txt").rename(project.root / "cart.txt")
    codex.flags = ["-c", "model_auto_compact_token_limit=1000"]
    model = codex.play("Go on", [codex.shell("mv cart.txt shop.txt")])
    assert GREETING not in json.dumps(model.requests[0]) and GREETING in model.last_request()


def test_mcp_tools_are_guarded_and_not_approved_for_the_user(codex, project):
    project.plan()
    connect(codex, project)
    model = codex.play("Go", [codex.mcp("unblock_task", task_id="T1", reason="Now")])
    assert "in their own terminal: kyro unblock T1" in model.result(1)
    codex.flags = ["-c", "mcp_servers.kyro.required=true"]
    model = codex.play("Note it", [codex.mcp("debt", action="add", title="Later")])
    assert project.state()["debt"] == [], model.result(1)
    codex.path = SYSTEM_PATH
    codex.flags = []
    codex.play("Write without Kyro", [codex.write("notes.txt", "hello\n")])
    assert (project.root / "notes.txt").exists()
