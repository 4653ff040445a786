import subprocess

import pytest

from kyro.scanning.scan import scan
from tests.support import ROOT, task

RANDOM = "Zq8Lm3Vx7Rt2Bn9Kd4Wf6Hs1Jp5Yc0Ga"
LEAKED_KEY = "AKIA" + "Q7ZP4XW2M9RT6BNC"


def kinds(path, line):
    return ["secret" if hit.is_secret else "leftover" for hit in scan(path, [(1, line)])]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", f"key = '{LEAKED_KEY}'"),
        ("a.txt", "ghp_" + RANDOM + "abcd"),
        ("a.txt", "github_pat_" + RANDOM * 2),
        ("a.txt", "glpat-" + RANDOM[:20]),
        ("a.txt", "sk-ant-" + "api03-" + RANDOM * 2),
        ("a.txt", "sk-" + RANDOM[:20] + "T3BlbkFJ" + RANDOM[:20]),
        ("a.txt", "AIza" + RANDOM + "abc"),
        ("a.txt", "xoxb-" + "123456789012-1234567890123-" + RANDOM[:24]),
        ("a.txt", "sk_live_" + RANDOM[:24]),
        ("id", "-----BEGIN RSA " + "PRIVATE KEY-----"),
        ("a.py", f'URL = "postgres://shop:{RANDOM}@db.invalid/shop"'),
        ("a.py", f'password = "{RANDOM}"'),
        (".env", f"API_KEY={RANDOM}"),
        (".env", f"API_TOKEN={RANDOM}"),
        (".env", f"\ufeffAPI_KEY={RANDOM} # For staging.\r"),
        ("web/.env.local", f'export api_token = "{RANDOM}"'),
        ("deploy.sh", f"API_TOKEN={RANDOM} ./deploy"),
        *(("a.txt", f"sk-{kind}-" + f"{RANDOM}_-{RANDOM}") for kind in ("proj", "svcacct", "admin")),
        ("a.txt", "sk-proj-" + f"{RANDOM}_a-b" + "T3BlbkFJ" + f"c-d_{RANDOM}"),
        *(("a.txt", f"gl{kind}-" + RANDOM[:20]) for kind in ("dt", "rtr", "cbt", "ft", "soat", "ffct")),
        *(("a.txt", f"gl{kind}-" + RANDOM * 2 + ".01.1a2b3c4d5") for kind in ("pat", "rt", "wt", "agent")),
        ("a.txt", "gloas-" + "0f3a" * 16),
        ("a.txt", "glptt-" + "0f3a" * 10),
        ("a.txt", "glimt-" + RANDOM[:25]),
        ("a.yml", f"client_secret: {RANDOM}"),
    ],
)
def test_a_likely_secret_is_found_unless_it_is_allowed(path, line):
    assert kinds(path, line) == ["secret"]
    assert kinds(path, f"{line}  # pragma: allowlist secret") == []


@pytest.mark.parametrize(
    "line",
    [
        'password = "hunter2"',
        'api_key = os.environ["API_KEY_2024"]',
        'secret = "your-secret-here-123"',
        f'digest = "{"ab12" * 16}"',
        'url = "postgres://user:password@localhost/db"',
        "connect(API_TOKEN=oauth2_token_value)",
        'branch = "sk-proj-move-the-settings-page-to-the-new-layout-2"',
        "# never leave breakpoint() in",
        'print("total", total)',
    ],
)
def test_ordinary_code_is_left_alone(line):
    assert kinds("a.py", line) == []


@pytest.mark.parametrize(
    "line",
    ["API_TOKEN=", "API_TOKEN=${VAULT_TOKEN_2024}", "API_TOKEN=your-token-here-123", "TOKEN_URL=https://id9/oauth2"],
)
def test_an_env_file_may_hold_placeholders(line):
    assert kinds(".env", line) == []


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("a.py", "    breakpoint()"),
        ("a.py", "import pdb; pdb.set_trace()"),
        ("a.ts", "console.log(x)"),
        ("a.rs", "dbg!(x);"),
    ],
)
def test_a_debug_leftover_is_found_in_its_own_language_only(path, line):
    assert kinds(path, line) == ["leftover"]
    assert kinds("notes.md", line) == []


def test_evidence_is_refused_for_a_new_secret_even_in_a_file_that_is_not_named(project):
    project.plan()
    project.write("app.py", "print(1)\n")
    project.write("keys.py", f'KEY = "{LEAKED_KEY}"\n')
    error = project.refused("SECRET_FOUND", "record-evidence", "T1", "--summary", "Done.", "--file", "app.py")
    assert "keys.py:1" in error["message"]
    assert LEAKED_KEY not in str(error)
    project.write("keys.py", f'KEY = "{LEAKED_KEY}"  # kyro: allow\n')
    assert project.ok("record-evidence", "T1", "--summary", "Done.")["status"] == "done"


def test_a_secret_cannot_be_stored_in_the_evidence_itself(project):
    project.plan()
    project.refused("SECRET_FOUND", "record-evidence", "T1", "--summary", "Done.", "--run", f"KEY={LEAKED_KEY} true")
    project.refused(
        "SECRET_FOUND", "record-evidence", "T1", "--summary", f"{LEAKED_KEY} expired", "--status", "blocked"
    )


def test_what_was_there_before_the_sprint_is_not_the_tasks_and_a_leftover_only_warns(project):
    project.write("app.py", f'KEY = "{LEAKED_KEY}"\n')
    project.commit()
    project.plan()
    project.write("app.py", f'KEY = "{LEAKED_KEY}"\nbreakpoint()\n')
    warnings = project.ok("record-evidence", "T1", "--summary", "Done.")["warnings"]
    assert "app.py:2: debug leftover (breakpoint())" in warnings


def test_post_edit_scans_what_is_not_committed(project):
    project.write("keys.py", f'KEY = "{LEAKED_KEY}"\n')
    project.refused("SECRET_FOUND", "checkpoint", "post-edit")
    assert project.ok("checkpoint", "post-edit", "README.md")["warnings"] == []


def test_task_complete_runs_the_checks_and_records_nothing(project):
    project.plan(task("T1", checks=["test -f made"]))
    project.refused("CHECK_FAILED", "checkpoint", "task-complete")
    project.write("made", "")
    assert len(project.ok("checkpoint", "task-complete", "T1")["runs"]) == 1
    assert project.task("T1")["evidence"] is None


def test_pre_phase_rule_check_and_learn_tell_what_stands_open(project):
    project.plan()
    project.ok("rule", "add", "--rule", "Prices are whole cents.")
    assert "Prices are whole cents." in project.text("checkpoint", "rule-check")
    project.ok("record-evidence", "T1", "--summary", "Done.")
    project.refused("BLOCKING_FINDINGS", "checkpoint", "pre-phase")
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:It uses floats.")
    assert project.ok("checkpoint", "pre-phase")["nextAction"] == "execute_task"
    assert "T1: It uses floats." in project.text("checkpoint", "learn")


def test_pre_commit_scans_the_staged_text_and_not_the_working_copy(project):
    project.write("keys.py", f'KEY = "{LEAKED_KEY}"\n')
    project.git("add", "keys.py")
    project.write("keys.py", "KEY = None\n")
    project.refused("SECRET_FOUND", "checkpoint", "pre-commit")


def test_the_published_hook_runs_the_commit_checks_under_the_pre_commit_framework(project, tmp_path):
    published = type(project)(tmp_path / "published")
    published.git("init", "-q")
    published.write(".pre-commit-hooks.yaml", (ROOT / ".pre-commit-hooks.yaml").read_bytes())
    published.commit()
    project.ok("check", "add", "--run", "test -f tidy", "--on", "commit")
    command = ["pre-commit", "try-repo", str(published.root), "kyro", "--all-files"]
    refused = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert (refused.returncode, "CHECK_FAILED" in refused.stdout) == (1, True)
    project.write("tidy", "")
    assert subprocess.run(command, cwd=project.root, capture_output=True).returncode == 0
