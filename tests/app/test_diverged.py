"""A verb that judged one state must not write to another."""

import json
import shlex
import sys

import pytest

from tests.calls import CLOSE, PASS, RECORD
from tests.support import KYRO, sprint_plan, task

FAIL = "review T1 --verdict fail"
# Both a check and a plugin. It takes the calls from the queue first, so that they are made only once.
SCRIPT = """
import json, subprocess
from pathlib import Path

def interrupt(context=None):
    queue = Path(__file__).with_name("queue.json")
    if queue.exists():
        calls = json.loads(queue.read_text())
        queue.unlink()
        for call in calls:
            subprocess.run(call, check=True, capture_output=True)
        Path(__file__).with_name("made").touch()
    return []

def kyro_gates():
    from kyro.plugins.api import Gate
    return [Gate("meanwhile", ("review",), "block", interrupt)]

if __name__ == "__main__":
    interrupt()
"""


class Meanwhile:
    """Another writer, who calls Kyro while a verb's checks or gates run."""

    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        folder.mkdir()
        (folder / "meanwhile.py").write_text(SCRIPT)
        self.check = f'"{sys.executable}" "{folder / "meanwhile.py"}"'

    def file(self, content):
        """A JSON file outside the repository, as a word of a command line."""
        path = self.folder / "given.json"
        path.write_text(json.dumps(content))
        return shlex.quote(str(path))

    def amendment(self, **fields):
        given = self.file({"reason": "We learned more.", "tasks": [{"id": "T1", **fields}]})
        line = f"plan --update-active --from {given}"
        return f"{line} --digest {self.project.ok(*shlex.split(line))['digest']} --yes"

    def during(self, line, *others):
        """The answer to `line`, when the other calls are made in the middle of it."""
        (self.folder / "queue.json").write_text(json.dumps([[KYRO, *shlex.split(other)] for other in others]))
        answer = json.loads(self.project.run(*shlex.split(line), "--json").out)
        assert (self.folder / "made").exists(), answer
        return answer


def assert_diverged(answer, what):
    error = answer.get("error", {})
    assert (error.get("code"), error.get("message")) == ("STATE_DIVERGED", f"{what} changed while the checks ran")


@pytest.fixture
def meanwhile(project, tmp_path):
    return Meanwhile(project, tmp_path / "meanwhile")


@pytest.fixture
def shop(project, meanwhile):
    project.plan(task("T1", checks=[meanwhile.check]), sprints=("first", "second"))
    return project


@pytest.fixture
def gated(shop, meanwhile, monkeypatch):
    """T1 awaits its review, at which a plugin's gate runs."""
    shop.ok(*shlex.split(RECORD))
    (about := meanwhile.folder / "meanwhile-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: meanwhile\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[kyro]\nmeanwhile = meanwhile\n")
    monkeypatch.syspath_prepend(meanwhile.folder)
    monkeypatch.setenv("PYTHONPATH", str(meanwhile.folder))
    shop.ok("plugin", "enable", "meanwhile")
    yield shop
    sys.modules.pop("meanwhile", None)


def test_evidence_is_refused_when_the_task_was_amended_meanwhile(shop, meanwhile):
    assert_diverged(meanwhile.during(RECORD, meanwhile.amendment(acceptance_criteria=["It flies."])), "T1")
    assert shop.task("T1")["evidence"] is None


def test_evidence_does_not_replace_what_another_maker_recorded_meanwhile(shop, meanwhile):
    assert_diverged(meanwhile.during(RECORD, "record-evidence T1 --summary Theirs"), "T1")
    assert shop.task("T1")["evidence"]["summary"] == "Theirs"


def test_evidence_does_not_answer_a_verdict_that_came_meanwhile(shop, meanwhile):
    shop.ok(*shlex.split(RECORD))
    assert_diverged(meanwhile.during(RECORD, FAIL), "T1")
    assert shop.route() == ("execute_task", "T1")


def test_evidence_does_not_land_on_the_same_task_of_the_next_sprint(shop, meanwhile):
    plan = meanwhile.file(sprint_plan(task("T1", checks=[meanwhile.check]), slug="second"))
    cancel = "record-evidence T1 --disposition cancelled --reason Later"
    assert_diverged(meanwhile.during(RECORD, cancel, CLOSE, f"plan --from {plan}"), "T1")
    assert (shop.state()["activeSprint"]["n"], shop.task("T1")["evidence"]) == (2, None)


def test_evidence_is_refused_when_a_check_that_it_did_not_run_was_added_meanwhile(shop, meanwhile):
    assert_diverged(meanwhile.during(RECORD, "check add lint --run 'exit 1' --yes"), "the project's checks")
    assert shop.task("T1")["evidence"] is None


def test_a_pass_does_not_cover_evidence_that_was_recorded_while_its_gates_ran(gated, meanwhile):
    assert_diverged(meanwhile.during(PASS, "record-evidence T1 --summary Unseen"), "T1")
    assert gated.task("T1")["verdict"] is None


@pytest.mark.parametrize("other", [FAIL, "check add lint --run 'exit 1' --on close --yes"], ids=["verdict", "check"])
def test_a_close_is_refused_when_what_it_rests_on_changed_meanwhile(shop, meanwhile, other):
    shop.finish("T1")
    assert_diverged(meanwhile.during(CLOSE, other), "the sprint")
    assert shop.state()["ledger"] == []


def test_a_close_does_not_archive_an_audit_that_came_meanwhile(shop, meanwhile):
    shop.finish("T1")
    assert_diverged(meanwhile.during(CLOSE, "record-qa --verdict pass"), "the sprint")
    assert shop.state()["ledger"] == []


@pytest.mark.parametrize("line", [RECORD, PASS, CLOSE])
def test_an_unrelated_write_meanwhile_stops_nothing_and_is_kept(gated, meanwhile, line):
    if line == CLOSE:
        gated.ok(*shlex.split(PASS))
    assert meanwhile.during(line, "debt add --title Slow")["ok"]
    assert [item["title"] for item in gated.state()["debt"]] == ["Slow"]


def test_failures_are_not_tolerated_for_a_check_that_was_replaced_meanwhile(project, meanwhile):
    project.write("failed.txt", "<testsuite><testcase name='old'><failure/></testcase></testsuite>")
    project.write(".gitignore", "junit.xml\n")
    project.ok(
        "check", "add", "suite", "--run", f"{meanwhile.check} && cp failed.txt junit.xml", "--report", "junit.xml"
    )
    project.commit()
    replace = ("check remove suite --yes", "check add suite --run 'exit 0' --yes")
    assert_diverged(meanwhile.during("check tolerate suite --yes", *replace), "the check suite")
    assert "tolerated" not in json.loads((project.home / "project.json").read_bytes())["checks"][0]


def test_a_preview_is_void_once_the_project_has_changed(shop, meanwhile):
    line = meanwhile.amendment(title="New")
    shop.ok("check", "add", "lint", "--run", "exit 0")
    shop.refused("STATE_DIVERGED", *shlex.split(line))
