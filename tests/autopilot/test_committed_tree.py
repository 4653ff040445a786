"""The commit is the tree that was checked: no more, and no less."""

import subprocess
import sys

import pytest

from tests.running import BOTH_WAYS, Crew, job
from tests.support import Project, repository, task

pytestmark = pytest.mark.slow


def implementer(*shells):
    return {"implementer T1": [{"shell": shell} for shell in shells]}


def tracked(project):
    return project.git("ls-tree", "-r", "--name-only", "HEAD").splitlines()


@pytest.fixture
def ignoring(project):
    project.write(".gitignore", "data/\nlib/\n")
    project.commit()
    project.write("data/db", "mine\n")
    return project


@BOTH_WAYS
@pytest.mark.parametrize("check", ["true", "false"])
@pytest.mark.parametrize("then", [":", "git add -A"])
def test_files_that_git_ignored_stay_the_users_when_a_worker_edits_gitignore(ignoring, crew, jobs, check, then):
    ignoring.plan(job("T1", checks=[check]), job("T2"))
    crew.script(implementer(*[f"touch T1.txt; echo '*.pyc' > .gitignore; {then}"] * 2))
    crew.run("--jobs", jobs, code=int(check == "false"))
    assert (ignoring.root / "data/db").read_text() == "mine\n"
    assert ignoring.git("log", "--all", "--reflog", "--oneline", "--", "data") == ""
    assert "T2.txt" in tracked(ignoring) and ignoring.git("diff", "--cached") == ""


def test_what_a_worker_ignored_is_not_committed_after_a_block(project, crew):
    project.plan(job("T1", checks=[f"test -e {crew.folder}/fixed"]))
    install = "echo node_modules/ > .gitignore; mkdir -p node_modules; touch node_modules/i.js T1.txt"
    crew.script(implementer(install, install, "touch T1.txt"))
    crew.run(code=1)
    (crew.folder / "fixed").touch()
    project.ok("unblock", "T1", "--reason", "Fixed.")
    crew.run()
    assert "T1.txt" in tracked(project) and "node_modules/i.js" not in tracked(project)


@BOTH_WAYS
@pytest.mark.parametrize(
    ("file", "make", "mend"),
    [("lib/a.py", "mkdir lib", "echo data/ > .gitignore"), ("svc/a.py", "git init -q svc", "rm -rf svc/.git")],
    ids=["ignored", "in a nested repository"],
)
def test_checks_that_need_a_file_which_git_leaves_out_fail_the_round(ignoring, crew, jobs, file, make, mend):
    ignoring.plan(task("T1", checks=[f"test -f {file}"], risk="low"))
    crew.script(implementer(f"{make}; echo 1 > {file}", mend))
    crew.run("--jobs", jobs)
    assert f"the checks pass only with files that the commit would lack: {file}" in crew.briefs("implementer T1")[1]
    assert file in tracked(ignoring)


def test_an_ignored_file_of_a_blocked_task_does_not_pass_it_later(ignoring, crew):
    ignoring.plan(task("T1", checks=["test -f lib/a.py"]), job("T2"))
    crew.script(implementer("mkdir lib; touch lib/a.py", *[":"] * 3))
    crew.run(code=1)
    ignoring.ok("unblock", "T1", "--reason", "Try again.")
    assert (crew.run(code=1)["stopped"], crew.subjects()) == ("blocked", ["Do T2 (T2)"])


def test_an_ignored_file_that_the_checks_do_not_need_is_only_reported(ignoring, crew):
    ignoring.plan(job("T1"))
    crew.script(implementer("touch T1.txt data/scratch; mkdir -p data/node_modules/x; touch data/node_modules/x/i.js"))
    assert crew.run()["warnings"] == ["written during T1, but not committed: data/scratch"]


@BOTH_WAYS
@pytest.mark.parametrize("check", ["grep -q real config.json", "touch config.json; grep -q real config.json", "true"])
def test_a_file_that_a_check_once_wrote_is_committed_when_a_worker_writes_it(project, crew, jobs, check):
    project.plan(job("T1", checks=["touch config.json"]), job("T2", checks=[check], depends_on=["T1"]))
    crew.script({"implementer T2": [{"shell": "touch T2.txt; echo real > config.json"}]})
    crew.run("--jobs", jobs)
    assert project.git("show", "HEAD:config.json") == "real"
    crew.assert_tidy()


@BOTH_WAYS
def test_a_report_that_the_worker_made_by_running_the_checks_is_not_committed(project, crew, jobs):
    check = "echo $$ > report.out"
    project.plan(job("T1", checks=[check]), job("T2", checks=[check], depends_on=["T1"]))
    crew.script({f"implementer {name}": [{"shell": f"touch {name}.txt; {check}"}] for name in ("T1", "T2")})
    assert crew.run("--jobs", jobs)["cost"]["runs"] == 4
    assert "report.out" not in tracked(project)


@BOTH_WAYS
def test_a_tracked_file_that_a_check_updates_is_checked_again_and_committed(project, crew, jobs):
    project.write("deps.lock", "old\n")
    project.commit()
    project.plan(job("T1", checks=["echo new > deps.lock"]))
    crew.run("--jobs", jobs)
    assert project.task("T1")["evidence"]["files_changed"] == ["T1.txt", "deps.lock"]
    assert project.git("show", "HEAD:deps.lock") == "new"
    crew.assert_tidy()


@pytest.fixture
def with_submodule(project, tmp_path):
    library = Project(tmp_path / "library")
    library.git("init", "-q", "-b", "main")
    for version in ("old", "good"):
        library.write("v", f"{version}\n")
        library.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "sub")
    project.commit()
    return project


@BOTH_WAYS
@pytest.mark.parametrize(
    ("shell", "content"),
    [
        ("echo better > sub/v", "better"),
        ("echo better > sub/v; git -C sub commit -qam Mine", "better"),
        ("git -C sub checkout -q HEAD~", "old"),
    ],
    ids=["edited", "committed", "moved back"],
)
def test_work_in_a_submodule_is_parked_resumed_and_committed_there(with_submodule, crew, jobs, shell, content):
    project = with_submodule
    project.plan(
        task("T1", checks=[f"grep -q {content} sub/v"]), job("T2", depends_on=["T1"], checks=["test -f sub/v"])
    )
    crew.script(implementer(shell, ":"))
    crew.run("--jobs", jobs, "--max-steps", "1", code=1)
    assert (project.root / "sub/v").read_text() == "good\n"
    crew.assert_tidy()
    ended = crew.run("--jobs", jobs, "--approve", "close")
    assert project.git("-C", "sub", "show", f"{project.git('rev-parse', 'HEAD:sub')}:v") == content
    assert any("push its commit" in warning for warning in ended["warnings"])
    assert project.git("status", "--porcelain") == project.git("-C", "sub", "branch", "--list", "kyro/*") == ""


def test_it_does_not_start_with_a_submodule_that_lags(with_submodule, crew):
    with_submodule.plan(job("T1"))
    with_submodule.git("-C", "sub", "checkout", "-q", "HEAD~")
    assert crew.run(code=1)["remedy"] == "git submodule update --recursive"


@BOTH_WAYS
def test_checks_that_need_an_edit_outside_the_workspace_fail_the_round(tmp_path, jobs):
    top = Project(tmp_path / "top")
    top.git("init", "-q")
    top.write("shared.txt", "old\n")
    project = Project(top.root / "shop")
    project.write(".agents/kyro/project.json", (repository(tmp_path / "model").home / "project.json").read_bytes())
    top.commit()
    crew = Crew(project, tmp_path / "crew")
    project.plan(job("T1", checks=["grep -q new ../shared.txt"]))
    crew.script(implementer("touch T1.txt; echo new > ../shared.txt"))
    assert "would lack: ../shared.txt" in crew.run("--jobs", jobs, code=1)["blocked"][0]["story"][0]
    kept = (
        (top.root / "shared.txt").read_text() if jobs == "1" else top.git("show", "kyro/shop/1-T1-outside:shared.txt")
    )
    assert kept.strip() == "new"


def test_a_worktree_tests_its_own_code_under_an_editable_install(project, crew, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "fees.pth").write_text(f"{project.root / 'src'}\n")
    project.write("src/fees.py", "def fee():\n    return 4\n")
    project.commit()
    python = f"{tmp_path}/venv/bin/python -B"
    project.plan(task("T1", kind="fix", checks=[f"{python} -m unittest discover -s tests"]))
    test = (
        "import unittest, fees\nclass Fees(unittest.TestCase):\n    def test_fee(self): self.assertEqual(fees.fee(), 5)"
    )
    seen = f"{python} -c 'import fees; print(fees.fee())' > {crew.folder}/seen"
    crew.script(implementer(f"sed -i s/4/5/ src/fees.py; mkdir tests; echo '{test}' > tests/test_fees.py; {seen}"))
    assert crew.run("--jobs", "2")["passed"][0]["grade"] == "proven"
    assert (len(crew.briefs("implementer T1")), (crew.folder / "seen").read_text()) == (1, "5\n")
