"""`kyro run` among a repository's git hooks, commit style and old failures."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.running import BOTH_WAYS, SETTLE_CONFLICTS, hook, job
from tests.support import task

pytestmark = pytest.mark.slow

TOOLS = Path(sys.executable).parent
TRIM = "grep -q ' $' T1.txt || exit 0; sed -i 's/ *$//' T1.txt"
NEEDS_A_TYPE = (
    """head -1 "$1" | grep -qE '^(feat|fix|chore): [a-z].{0,64}$' || { echo the subject needs a type; exit 1; }"""
)


def test_hooks_see_the_environment_that_they_see_by_hand(project, crew):
    project.plan(job("T1"))
    hook(project, "pre-commit", f"env | cut -d= -f1 | sort > {crew.folder}/seen")
    project.git("commit", "--allow-empty", "-qm", "By hand")
    by_hand = (crew.folder / "seen").read_text()
    crew.run()
    assert (crew.folder / "seen").read_text() == by_hand


@BOTH_WAYS
@pytest.mark.parametrize("ending", ["exit 1", "git add T1.txt", "exit 0"])
def test_work_that_a_hook_changes_is_checked_and_reviewed_again(project, crew, jobs, ending):
    project.plan(job("T1", checks=[f"cat T1.txt >> {crew.folder}/checked"]))
    hook(project, "pre-commit", f"{TRIM}; {ending}")
    crew.script({"implementer T1": [{"shell": "echo 'text  ' > T1.txt"}]})
    crew.run("--jobs", jobs)
    assert (project.git("cat-file", "-s", "HEAD:T1.txt"), crew.subjects()) == ("5", ["Do T1 (T1)"])
    assert "text" in (crew.folder / "checked").read_text().splitlines()
    assert [len(crew.briefs(f"{role} T1")) for role in ("implementer", "checker")] == [1, 2]
    assert project.git("status", "--porcelain") == ""
    project.ok("verify", "--base", "HEAD~")


@BOTH_WAYS
def test_a_hook_that_breaks_the_work_fails_the_round(project, crew, jobs):
    project.plan(job("T1", checks=["grep -q good T1.txt"], risk="low"))
    hook(project, "pre-commit", "sed -i s/good/bad/ T1.txt; git add T1.txt")
    crew.script({"implementer T1": [{"shell": "echo good > T1.txt"}] * 3})
    assert crew.run("--jobs", jobs, code=1)["stopped"] == "blocked"
    assert (crew.subjects(), project.task("T1")["verdict"]) == ([], None)
    crew.assert_tidy()


@BOTH_WAYS
def test_a_hook_that_faults_the_tasks_file_sends_it_back(project, crew, jobs):
    project.plan(job("T1"))
    hook(project, "pre-commit", "! git grep --cached -n DO_NOT_SHIP -- '*.txt'")
    crew.script({"implementer T1": [{"shell": "echo DO_NOT_SHIP > T1.txt"}]})
    crew.run("--jobs", jobs)
    assert "a git hook refused the commit" in crew.briefs("implementer T1")[1]
    assert project.git("show", "HEAD:T1.txt") == "1"


@pytest.mark.parametrize("ending", ["exit 1", "git add .agents"])
def test_a_hook_may_lay_the_state_out_differently(project, crew, ending):
    project.plan(job("T1"))
    state = project.sprint_file()
    reformat = f"{sys.executable} -m json.tool --tab {state} {crew.folder}/neat; cp {crew.folder}/neat {state}"
    hook(project, "pre-commit", f"grep -q '^  ' {state} || exit 0; {reformat}; {ending}")
    assert crew.run("--approve", "close")["warnings"] == []
    assert project.git("status", "--porcelain") == ""


def test_the_subject_follows_the_history_or_a_setting(project, crew):
    project.git("commit", "--amend", "-qm", "chore(setup): start")
    project.plan(job("T1", title="Mend the API client.", kind="chore"), job("T2", depends_on=["T1"]))
    crew.run("--max-steps", "2", code=1)
    project.ok("config", "set", "run.commitSubject", "[{scope}] {tsk}")
    assert "has no field tsk" in crew.run(code=1)["message"]
    project.ok("config", "set", "run.commitSubject", "[{scope}] {task}: {title}")
    crew.run("--approve", "close")
    assert project.git("log", "-3", "--format=%s").splitlines() == [
        "[shop] sprint-1: Close sprint 1 of shop",
        "[shop] T2: Do T2",
        "chore: mend the API client (T1)",
    ]


@pytest.mark.parametrize("jobs", ["1", "3"])
def test_a_sprint_closes_under_the_pre_commit_framework_with_a_formatter(project, crew, jobs):
    formatter = {"id": "format", "name": "format", "entry": f"{TOOLS}/ruff format --no-cache", "types": ["python"]}
    hooks = [formatter | {"language": "system"}]
    project.write(".pre-commit-config.yaml", json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    project.git("add", "-A")
    project.git("commit", "--amend", "-qm", "chore: start")
    subprocess.run([TOOLS / "pre-commit", "install"], cwd=project.root, check=True, capture_output=True)
    hook(project, "commit-msg", NEEDS_A_TYPE)
    names = ("T1", "T2", "T3")
    project.plan(*(task(name, kind="feature", checks=[f"grep -q VALUE {name}.py"]) for name in names))
    crew.script({f"implementer {name}": [{"shell": f"echo \"VALUE='{name}'\" > {name}.py"}] for name in names})
    ended = crew.run("--jobs", jobs, "--approve", "close")
    assert (ended["stopped"], sorted(crew.subjects())) == ("done", [f"feat: do {name} ({name})" for name in names])
    assert [project.git("show", f"HEAD:{name}.py") for name in names] == [f'VALUE = "{name}"' for name in names]
    assert project.git("status", "--porcelain") == project.git("branch", "--list", "kyro/*") == ""


@pytest.fixture
def linted(project):
    project.ok("check", "add", "lint", "--run", "echo read $(ls | wc -l) files; ! grep -n TODO *.txt")
    return project


@BOTH_WAYS
def test_a_project_check_that_failed_before_stops_the_run_and_keeps_the_work(linted, crew, jobs):
    linted.write("legacy.txt", "TODO\n")
    linted.write("other.txt", "")
    linted.commit()
    linted.plan(job("T1"), job("T2", depends_on=["T1"]))
    ended = crew.run("--jobs", jobs, code=1)
    assert "the project check lint fails in the same way without the work on T1" in ended["message"]
    assert (ended["cost"]["runs"], ended["blocked"], ended["unfinishedBranches"]) == (1, [], ["kyro/shop/1-T1"])
    linted.write("legacy.txt", "")
    linted.commit()
    assert len(crew.run("--jobs", jobs)["passed"]) == 2


def test_a_new_fault_beside_an_old_one_goes_back_to_the_implementer(linted, crew):
    linted.write("legacy.txt", "TODO\n")
    linted.write("other.txt", "")
    linted.commit()
    linted.plan(job("T1"))
    crew.script({"implementer T1": [{"shell": "echo TODO > T1.txt"}, {"shell": ": > T1.txt; : > legacy.txt"}]})
    assert len(crew.run()["passed"]) == 1


def test_a_conflict_that_is_settled_costs_no_round(project, crew):
    project.write("CHANGES", "base\n")
    project.commit()
    names = ("T1", "T2", "T3", "T4")
    project.plan(*(job(name, risk="low") for name in names))
    all_began = (
        f"touch {crew.folder}/began-$KYRO_TASK; until test $(ls {crew.folder}/began-* | wc -l) = 4; do sleep 0.1; done"
    )
    add = f"T=$KYRO_TASK; touch $T.txt; {SETTLE_CONFLICTS} CHANGES; grep -q $T CHANGES || echo $T >> CHANGES"
    crew.script({f"implementer {name}": [{"shell": f"{add}; {all_began}"}] * 4 for name in names})
    crew.run("--jobs", "4")
    assert sorted(project.git("show", "HEAD:CHANGES").split()) == [*names, "base"]
    assert not any("Round 1" in brief for name in names for brief in crew.briefs(f"implementer {name}"))
