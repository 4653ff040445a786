"""Changes that a plain `git diff` misses, and failures of git that must not read as no change."""

import os
import shutil

import pytest

from tests.proof.team import clone, old_code, record, repository_at
from tests.support import Project, task

DONE = ("record-evidence", "T1", "--summary", "Made.")
PASS = ("review", "T1", "--verdict", "pass")


def with_inner_repository(project, tmp_path, kind):
    if kind == "submodule":
        origin = repository_at(tmp_path / "lib", rate="0\n", other="0\n")
        project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", origin.root, "lib")
        project.commit()
        return Project(project.root / "lib")
    if kind == "ignored":
        project.write(".gitignore", "lib/\n")
        project.commit()
    return repository_at(project.root / "lib", rate="0\n", other="0\n")


@pytest.mark.parametrize("kind", ["submodule", "untracked", "ignored"])
@pytest.mark.parametrize("is_committed", [False, True])
def test_a_file_in_a_repository_inside_this_one_is_seen(project, tmp_path, kind, is_committed):
    inner = with_inner_repository(project, tmp_path, kind)
    project.plan(task("T1", files_to_touch=["lib/rate"]))
    inner.write("rate", "5\n")
    if is_committed:
        inner.commit()
    assert old_code(project, "T1") == {"lib/rate": "0\n"}
    assert record(project, "T1") == ["lib/rate"]
    inner.write("rate", "broken\n")
    project.refused("EVIDENCE_STALE", *PASS)


def test_diff_lists_an_unreviewed_file_in_a_submodule(project, tmp_path):
    inner = with_inner_repository(project, tmp_path, "submodule")
    inner.write("rate", "5\n")
    inner.commit()
    project.commit()
    assert project.ok("diff", "HEAD^", "HEAD")["unreviewedFiles"] == ["lib/rate"]


def test_a_linked_worktree_inside_the_workspace_is_not_its_work(project):
    project.plan()
    project.git("worktree", "add", "-q", "-b", "side", "side")
    project.write("side/other.py", "x = 1\n")
    assert record(project, "T1") == []


def test_the_executable_bit_is_a_change_and_makes_evidence_stale(project):
    project.plan(task("T1"), task("T2"))
    readme = project.root / "README.md"
    readme.chmod(0o755)
    assert record(project, "T1") == ["README.md"]
    readme.chmod(0o644)
    project.refused("EVIDENCE_STALE", *PASS)
    readme.chmod(0o755)
    project.ok(*PASS)
    readme.chmod(0o644)
    assert record(project, "T2") == ["README.md"]


def test_where_git_ignores_modes_so_does_kyro(project):
    project.git("config", "core.fileMode", "false")
    project.plan()
    project.write("new.py", "x = 1\n").chmod(0o755)
    (project.root / "README.md").chmod(0o755)
    assert record(project, "T1") == ["new.py"]
    (project.root / "new.py").chmod(0o644)
    project.ok(*PASS)


def test_links_deletions_and_odd_names_are_seen(project):
    project.plan()
    names = ['"quoted"', "[a].txt", "back\\slash", "line\nfeed", " space "]
    for name in names:
        project.write(name, "x\n")
    (project.root / "link").symlink_to("nowhere")
    (project.root / "README.md").unlink()
    assert record(project, "T1") == sorted([*names, "link", "README.md"])


def test_line_endings_and_a_touched_binary_file_are_no_change(project):
    picture = project.write("a.png", b"\0old")
    project.commit()
    project.plan()
    os.utime(picture, (1, 1))
    project.write("README.md", "A shop.\r\n")
    assert record(project, "T1") == []


def test_a_workspace_in_a_folder_of_the_repository_sees_only_that_folder(tmp_path):
    top = repository_at(tmp_path, **{"app/a.py": "one\n", "other.py": "one\n"})
    project = Project(tmp_path / "app")
    project.write(".agents/kyro/project.json", '{"schemaVersion": 4}')
    project.plan()
    for name in ("app/a.py", "other.py"):
        top.write(name, "two\n")
    top.commit()
    top.write("app/b.py", "two\n")
    assert old_code(project, "T1") == {"a.py": "one\n", "b.py": ""}


@pytest.mark.parametrize("where", ["clone", "pruned", "shallow"])
def test_without_its_start_commit_a_sprint_says_so_and_skips_no_check(project, tmp_path, where):
    project.ok("check", "add", "--run", "exit 7", "--path", "*.py")
    project.commit()
    project.plan(task("T1", files_to_touch=["README.md"]))
    project.write("cart.py", "x = 1\n")
    project.git("add", "-A")
    project.git("commit", "--amend", "-m", "Amended")
    if where == "pruned":
        project.git("reflog", "expire", "--expire=now", "--all")
        project.git("gc", "--prune=now")
    else:
        project = clone(project, tmp_path / "clone", *(["--depth=1"] if where == "shallow" else []))
    assert "exited with 7" in project.refused("CHECK_FAILED", *DONE)["message"]
    project.ok("check", "remove", "check-1")
    data = project.ok(*DONE)
    assert "lacks the sprint's start commit" in data["warnings"][0]
    assert ("cart.py" in data["evidence"]["files_changed"]) == (where != "shallow")


def damage_index(project):
    project.write(".git/index", "")
    return "index file"


def change_owner(project):
    if os.geteuid():
        pytest.skip("only root can give a folder away")
    shutil.chown(project.root, "nobody")
    return "dubious ownership"


@pytest.mark.parametrize("damage", [damage_index, change_owner])
def test_a_failure_of_git_is_quoted_by_every_verb_that_needs_git(project, damage):
    project.plan(task("T1", checks=["true"]))
    project.write("a.py", "x = 1\n")
    project.finish("T1")
    said = damage(project)
    for words in (DONE, ["qa"], ["close-sprint", "--yes"], ["verify"], ["diff", "HEAD"], ["quick", "Fix"]):
        assert said in project.refused("GIT_FAILED", *words)["message"], words
    assert said in project.run("doctor").out
    assert project.ok(*DONE, "--status", "blocked")["status"] == "blocked"


SETTINGS = {
    "log.showSignature": "true",
    "status.showUntrackedFiles": "no",
    "status.branch": "true",
    "status.showStash": "true",
    "diff.ignoreSubmodules": "all",
    "diff.renames": "copies",
    "diff.noprefix": "true",
    "color.ui": "always",
    "log.date": "relative",
    "core.safecrlf": "true",
    "core.autocrlf": "true",
}


def test_the_users_git_settings_and_variables_change_no_answer(project, teammate, monkeypatch):
    project.plan()
    project.git("mv", "README.md", "MOVED.md")
    project.commit()
    teammate.commits("theirs.py", "x = 2\n")
    project.git("pull", "--rebase", "origin", "main")
    project.write("new.py", "x = 1\n")
    for name, value in SETTINGS.items():
        project.git("config", name, value)
    for name, place in {"GIT_DIR": ".git", "GIT_WORK_TREE": ".", "GIT_INDEX_FILE": ".git/index"}.items():
        monkeypatch.setenv(name, str(teammate.root / place))
    monkeypatch.setenv("GIT_GLOB_PATHSPECS", "1")
    assert record(project, "T1") == ["MOVED.md", "README.md", "new.py"]
    assert os.environ["GIT_DIR"] == str(teammate.root / ".git")


def test_a_commit_hook_scans_the_index_that_git_is_about_to_commit(project):
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nexec kyro checkpoint pre-commit\n").chmod(0o755)
    project.write("README.md", "-----BEGIN RSA PRIVATE KEY-----\n")  # kyro: allow
    project.git("commit", "-am", "Leak", check=False)
    assert project.git("log", "--format=%s") == "Start"


def test_removing_a_submodule_is_a_change(project, tmp_path):
    with_inner_repository(project, tmp_path, "submodule")
    project.plan()
    project.git("rm", "lib")
    assert record(project, "T1") == [".gitmodules", "lib"]
    project.commit()
    assert record(project, "T1") == [".gitmodules", "lib"]


def test_a_submodule_that_a_merge_left_behind_is_no_change(project, tmp_path):
    inner = with_inner_repository(project, tmp_path, "submodule")
    project.git("switch", "-c", "theirs")
    inner.write("rate", "5\n")
    inner.commit()
    project.commit()
    project.git("switch", "main")
    project.git("submodule", "update")
    project.plan(task("T1"), task("T2"))
    project.git("merge", "theirs")
    assert record(project, "T1") == []
    project.git("submodule", "update")
    assert record(project, "T2") == []


def test_a_new_repository_that_the_task_plans_is_in_its_evidence(project):
    project.plan(task("T1", files_to_touch=["service"]))
    repository_at(project.root / "service", rate="0\n")
    assert record(project, "T1") == ["service/rate"]


def test_a_file_that_becomes_a_folder_is_deleted(project):
    project.plan()
    (project.root / "README.md").unlink()
    project.write("README.md/a.py", "x = 1\n")
    assert record(project, "T1") == ["README.md", "README.md/a.py"]


def test_the_old_code_of_a_filtered_file_is_as_it_was_checked_out(project):
    for direction in ("clean", "smudge"):
        project.git("config", f"filter.turn.{direction}", "tr a-z n-za-m")
    project.write(".gitattributes", "*.py filter=turn\n")
    project.write("a.py", "hello\n")
    project.commit()
    project.plan()
    project.write("a.py", "hello\nworld\n")
    assert old_code(project, "T1") == {"a.py": "hello\n"}


def test_reviewed_work_outside_a_sparse_checkout_is_not_unreviewed(project):
    project.plan()
    project.write("hidden/a.py", "x = 1\n")
    project.finish("T1")
    project.commit()
    project.git("sparse-checkout", "set", ".agents")
    assert project.ok("close-sprint", "--yes")["unreviewedFiles"] == []
