"""`kyro run` with the real clients as its workers. The model is scripted."""

import json
import shutil

import pytest

from kyro.domain.plan.planning import SCOPE_KEYS, SPRINT_KEYS
from kyro.hosts.runners.runner import CHECK_COMMAND
from tests.hosts.real.unattended import CACHE_READ, CACHE_WRITTEN, FRESH, OUTPUT, Unattended, WorkersModel
from tests.running import job
from tests.support import ROOT

EXAMPLE = ROOT / "examples" / "splitbill"
DONE = {"status": "done", "summary": "Made it."}
APPROVAL = {"findings": [], "met": [1]}


@pytest.fixture
def workers(host):
    return Unattended(host)


def plan_one_task(project, **fields):
    project.plan(job("T1", **fields))
    project.commit()


def patched(project, patch, *names):
    project.git("apply", str(ROOT / "examples" / "splitbill-changes" / patch))
    return [(project.root / name).read_text() for name in names]


def test_the_example_goes_from_its_requirements_to_a_closed_sprint(workers):
    project, client = workers.project, workers.client
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("plan.json"))
    project.commit()
    before = (EXAMPLE / "splitbill.py").read_text()
    [faulty] = patched(project, "lazy-attempt.patch", "splitbill.py")
    [tests] = patched(project, "real-tests.patch", "tests/test_split.py")
    [fixed] = patched(project, "fix.patch", "splitbill.py")
    (project.root / "splitbill.py").write_text(before)
    (project.root / "tests/test_split.py").unlink()
    plan = json.loads((EXAMPLE / "plan.json").read_text())
    plan["phases"][0]["tasks"][0]["checks"] = ["python -m unittest discover -s tests"]
    read = client.read("splitbill.py")
    analyst = [read, {key: plan[key] for key in SCOPE_KEYS if key in plan}]
    planners = [{key: plan[key] for key in SPRINT_KEYS if key in plan}, {"decisions": []}]
    first = [read, client.edit("splitbill.py", before, faulty), client.write("tests/test_split.py", tests), DONE]
    second = [read, client.edit("splitbill.py", faulty, fixed), client.shell(f"{CHECK_COMMAND} T1"), DONE]
    reviewers = [read, {"findings": [], "met": [1, 2]}, {"findings": []}]
    steps = [*analyst, *planners, *first, *second, *reviewers]

    ended = workers.run(steps, "--from", "requirements.md", "--qa", "--approve", "analysis,plan,close")

    assert (ended["stopped"], project.state("splitting-a-bill")["activeSprint"]) == ("done", None)
    assert list(project.home.glob("scopes/splitting-a-bill/archive/*even-shares*"))
    assert project.git("log", "--format=%s", "--grep=Kyro-Task") == "Split a bill into shares (T1)"
    assert (project.git("show", "HEAD:splitbill.py"), project.git("status", "--porcelain")) == (fixed.strip(), "")
    assert "def with_tip" in workers.model.result(1)
    assert "9999 != 10000" in json.dumps(workers.model.requests)
    spent, requests = project.ok("cost", "--scope", "splitting-a-bill")["total"], len(steps)
    assert (spent["runs"], spent["outputTokens"]) == (7, requests * OUTPUT)
    assert spent["inputTokens"] == requests * (FRESH + CACHE_READ + CACHE_WRITTEN)
    assert spent["costUsd"] > 0 if workers.name == "claude" else spent["costUsd"] is None


@pytest.mark.parametrize("jobs", ["1", "2"], ids=["in place", "in a worktree"])
def test_an_implementer_edits_its_own_tree_and_runs_only_the_check_command(workers, tmp_path, jobs):
    project, shell = workers.project, workers.client.shell
    outside, checked_in = tmp_path / "outside.txt", tmp_path / "checked-in"
    plan_one_task(project, checks=[f"test -f T1.txt && pwd >> {checked_in}"])
    steps = [
        workers.write("T1.txt", "made"),
        shell(f"{CHECK_COMMAND} T1"),
        workers.write(".agents/kyro/policy.json", "{}"),
        workers.write(outside, "stray"),
        shell("python -c 'print(6 * 7)'"),
        shell(f"{CHECK_COMMAND} T1 && python -c 'print(6 * 7)'"),
        shell("kyro verify"),
    ]
    workers.run([*steps, DONE, APPROVAL], "--jobs", jobs)
    result = workers.model.result
    assert "test -f T1.txt" in result(2)
    assert (checked_in.read_text().splitlines()[0] == str(project.root)) == (jobs == "1")
    assert "A person decides" in result(3), "Kyro's hooks did not answer"
    assert all("denied" in result(call) for call in (4, 5, 6, 7))
    assert (outside.exists(), project.git("show", "HEAD:T1.txt")) == (False, "made")


def test_a_checker_only_reads_whatever_the_user_allows(workers, tmp_path):
    project, client = workers.project, workers.client
    plan_one_task(project)
    workers.allow_everything()
    implementer = [client.shell("echo made > T1.txt"), DONE]
    checker = [client.read("T1.txt"), client.write(tmp_path / "edited", "x"), client.shell(f"touch {tmp_path}/ran")]
    workers.run([*implementer, *checker, client.edit("T1.txt", "made", "mended"), APPROVAL])
    offered = {tool["name"].lower() for tool in workers.model.requests[-1]["tools"]}
    assert offered - {"read", "view", "deferredtoolplaceholder", "structuredoutput"} == {"grep", "glob"}
    assert "made" in workers.model.result(2)
    assert not (tmp_path / "edited").exists() and not (tmp_path / "ran").exists()
    assert (project.git("show", "HEAD:T1.txt"), project.task("T1")["verdict"]["result"]) == ("made", "pass")


def test_each_role_gets_its_model_and_a_long_brief_as_it_is(workers, tmp_path):
    (tmp_path / "private.txt").write_text("Not for the model.")
    description = "A cart holds things. " * 7000 + f"See @{tmp_path}/private.txt too."
    (workers.project.root / "CLAUDE.md").write_text("Prices are in cents.")
    plan_one_task(workers.project, description=description)
    steps = [workers.write("T1.txt", "made"), DONE, APPROVAL]
    workers.run(steps, "--model=--version", "--model", "checker=claude-opus-4-5")
    first, _, last = workers.model.requests
    assert (first["model"], last["model"]) == ("--version", "claude-opus-4-5")
    sent = json.dumps(first)
    assert (description in sent, "Prices are in cents." in sent, "Not for the model." in sent) == (True, True, False)


def test_the_hosts_troubles_are_named_and_cost_the_task_no_round(workers):
    plan_one_task(workers.project)

    assert "met a rate limit" in workers.stopped_by(status=429)
    assert "met a missing login" in workers.stopped_by(status=401)
    assert "met a spent balance" in workers.stopped_by(status=400)
    gave_up = [workers.client.shell("npm install left-pad"), {"status": "blocked", "summary": "I may not install."}]
    assert "(npm install left-pad)" in workers.stopped_by(gave_up)
    logged_in = dict(workers.settings)
    workers.log_out()
    assert "met a missing login" in workers.stopped_by()
    workers.settings = logged_in
    workers.run([workers.write("T1.txt", "made"), DONE, APPROVAL])
    assert workers.project.task("T1")["verdict"]["result"] == "pass"


def test_claude_holds_its_model_to_the_answers_schema(claude):
    workers = Unattended(claude)
    plan_one_task(claude.project)
    ended = workers.run([workers.write("T1.txt", "made"), {"status": "finished"}, DONE, APPROVAL])
    [tool] = [tool for tool in workers.model.requests[0]["tools"] if tool["name"] == "StructuredOutput"]
    assert tool["input_schema"]["required"] == ["status", "summary"]
    assert (ended["cost"]["runs"], len(ended["passed"])) == (2, 1)


def test_claude_stops_a_worker_at_what_is_left_of_the_limit_on_cost(claude):
    workers = Unattended(claude)
    plan_one_task(claude.project)
    ended = workers.run([workers.write("T1.txt", "made")], "--max-cost", "0.0002", code=1)
    assert (ended["stopped"], ended["blocked"], len(workers.model.requests)) == ("limit", [], 1)
    assert ended["cost"]["costUsd"] > 0.0002


def test_a_run_can_start_inside_a_claude_code_session(claude):
    workers = Unattended(claude)
    claude.project.ok("init", "--agent", "claude")
    plan_one_task(claude.project)
    steps = [claude.shell("kyro run --runner claude"), workers.write("T1.txt", "made"), DONE, APPROVAL]
    with WorkersModel(steps) as model:
        claude.call(["-p", "Run the sprint.", *claude.options(shell_allowed=True)], claude.variables(model.url))
    assert "--approve close" in model.result(1)
    assert claude.project.task("T1")["verdict"]["by"].startswith("checker (claude")
