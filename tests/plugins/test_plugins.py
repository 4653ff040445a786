import json
import re
import shutil
import sys

import pytest

from kyro.domain.errors import KyroError
from kyro.hosts.runners.runner import Job, Printed
from kyro.plugins import in_force
from kyro.store.workspace import Workspace
from tests.cli.test_startup import imported
from tests.support import scope_plan, sprint_plan, task

RECORD = ("record-evidence", "T1", "--summary", "Made.")
PASS = ("review", "T1", "--verdict", "pass")
HASH = r"\[([0-9a-f]{8})\]"
GATE = """
    def kyro_gates():
        return [Gate("mine", ("review",), "block", inspect)]

    def inspect(context):
        if Path(context.root, "crash").exists():
            sys.exit(0)
        context.task["title"] = "Changed"
        context.changes.paths.clear()
        return [Item("all")]
"""


def row(project):
    return next(row for row in project.ok("plugin", "list")["plugins"] if row["name"] == "probe")


def test_the_example_installs_and_holds_a_close_until_the_changelog_has_an_entry(project, example):
    assert "changelog [disabled] kyro-changelog 1.0.0" in project.text("plugin", "list")
    project.ok("plugin", "enable", "Changelog")
    project.plan()
    project.write("shop.py", "price = 1\n")
    project.write("CHANGELOG.md", "# Changes\n")
    project.finish("T1")
    assert "shop.py changed" in project.refused("GATE_FAILED", "close-sprint", "--yes")["message"]
    project.write("CHANGELOG.md", "# Changes\r\n\r\n- Things have prices.\r\n")
    project.ok("close-sprint", "--yes")


def test_a_plugin_that_is_not_enabled_is_never_imported_and_costs_nothing(project, install):
    install("raise SystemExit")
    project.plan()
    assert row(project)["status"] == "disabled"
    for words in (["status"], ["next"], ["debt", "add", "--title", "Slow"], RECORD, PASS):
        assert not imported(project, *words) & {"probe", "pluggy", "importlib.metadata"}, words


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("def kyro_gate(): return []", "expected hooks among kyro_gates"),
        ("", "and found none"),
        ("def kyro_gates(config): return []", "kyro_gates.*no parameters"),
        ("def kyro_gates(): return Gate('a', ('plan',), 'warn', list)", "a list of Gate"),
        ("def kyro_gates(): return [Gate('a', ('plan',), 'warn', 3)]", "Gate.inspect to be a function"),
        ("def kyro_gates(): return [Gate('a', ('ship',), 'warn', list)]", "among plan, review"),
        ("def kyro_gates(): return [Gate('coverage', ('plan',), 'off', list)]", "coverage is taken"),
        ("def kyro_listeners(): return [Listener('a', [int], print)]", "among ChangeCommitted"),
        ("def kyro_settings(): return [Setting('a', {'type': 'text'})]", "a JSON Schema for a"),
        ("def kyro_settings(): return [Setting('a', {'type': 'string', 'default': 1})]", "1 is not of type"),
        ("def kyro_settings(): return [Setting('a', {'items': {'$ref': '#'}})]", "holds a .ref"),
        ("def kyro_settings(): return [Setting('a_b', {}), Setting('aB', {})]", "ab twice"),
        ("def kyro_gates(): return setting('mode')", "not in a hook"),
        ("import absent_library", "No module named 'absent_library'"),
        ("sys.exit(0)", "SystemExit"),
    ],
)
def test_a_bad_plugin_is_rejected_with_what_was_expected(project, install, source, said):
    install(source)
    assert re.search(f"probe.*{HASH}.*{said}", project.refused("PLUGIN_FAILED", "plugin", "enable", "probe")["message"])


def test_three_failures_in_a_row_suspend_and_the_gate_still_blocks(project, enable):
    enable(GATE)
    project.plan()
    project.write("shop.py", "price = 1\n")
    project.ok(*RECORD)
    crash = project.write("crash", "")
    marks = {re.search(HASH, project.refused("GATE_FAILED", *PASS)["message"])[1] for _ in range(2)}
    assert "SystemExit" in (project.home / f".cache/plugins/{marks.pop()}.log").read_text()
    assert (marks, row(project)["failures"]) == (set(), 2)
    crash.unlink()
    project.ok(*RECORD)
    assert (row(project)["failures"], project.task("T1")["title"]) == (0, "Do T1")
    project.commit()
    crash.touch()
    for _ in range(3):
        project.refused("GATE_FAILED", *PASS)
    crash.unlink()
    assert (row(project)["status"], project.git("status", "--porcelain")) == ("suspended", "")
    assert "kyro plugin enable probe" in project.refused("GATE_FAILED", *PASS)["remedy"]
    project.policy(operations={"change_checks": {"level": "blocked"}})
    project.refused("POLICY_BLOCKED", "plugin", "disable", "probe")
    assert "Resumed" in project.text("plugin", "enable", "probe")
    project.ok(*PASS)


@pytest.mark.parametrize("fate", ["missing", "broken", "gateless"])
def test_a_blocking_gate_outlives_its_plugin_until_it_is_disabled(project, enable, install, fate):
    from kyro.commands.plugins import diagnoses

    site = enable(GATE)
    project.plan()
    if fate == "missing":
        shutil.rmtree(site)
    else:
        install("1 / 0" if fate == "broken" else "def kyro_gates(): return []")
    project.ok(*RECORD)
    assert "the plugin probe" in project.refused("GATE_FAILED", *PASS)["message"]
    assert row(project)["failures"] == (fate == "broken")
    assert [found[0] for found in diagnoses(Workspace(project.root))] == ["WARN" if fate == "gateless" else "FAIL"]
    project.ok(*PASS, "--override", "mine::Checked by hand.", "--dry-run")
    project.ok("plugin", "disable", "probe")
    project.ok(*PASS)


def test_the_policy_is_asked_before_any_of_its_code_runs(project, install):
    install("1 / 0")
    project.policy(operations={"change_checks": {"level": "confirm"}})
    project.refused("CONFIRMATION_REQUIRED", "plugin", "enable", "probe")
    assert "probe" in project.refused("INVALID_INPUT", "plugin", "enable", "prob")["message"]


def test_listeners_hear_typed_events_after_the_lock_is_free(project, enable):
    enable("""
        from filelock import FileLock
        from kyro.plugins.events import EVENTS
        heard = []

        def notify(event):
            with FileLock(Path(event.root, ".agents/kyro/.local/writer.lock"), timeout=0):
                heard.append(event)

        def kyro_listeners():
            return [Listener("all", EVENTS[1:], notify)]
    """)
    project.plan()
    project.ok("debt", "add", "--title", "Never", "--dry-run")
    project.ok("debt", "resolve", project.ok("debt", "add", "--title", "Slow")["id"])
    project.ok("adr", "add", "--title=Queue", "--context=c", "--decision=d", "--consequence=c", "--alternative=a")
    project.ok(*RECORD, "--status", "blocked")
    project.finish("T1")
    project.ok("gate", "coverage", "--mode", "block")
    project.ok("close-sprint", "--yes", "--override", "coverage::No tests.")
    heard = sys.modules["probe"].heard
    assert " ".join(type(event).__name__ for event in heard) == (
        "SprintPlanned DebtAdded DebtResolved AdrAdded TaskBlocked EvidenceRecorded TaskReviewed "
        "GateOverridden SprintClosed"
    )
    assert (heard[6].scope, heard[6].task_id, heard[6].verdict) == ("shop", "T1", "pass")
    assert (heard[5].proof, heard[5].grade) == ("claimed", "claimed")


def test_a_listener_that_prints_and_fails_spoils_neither_the_json_nor_the_write(project, enable):
    enable("""
        print("noise")

        def notify(event):
            print("noise", file=sys.__stdout__)
            subprocess.run("echo noise", shell=True)
            raise OSError("refused ghp_" + "a1B2" * 9)

        def kyro_listeners():
            return [Listener("loud", [EvidenceRecorded], notify)]
    """)
    project.plan()
    result = project.spawn(*RECORD, "--json")
    assert re.search(f"probe failed in the listener loud {HASH}", json.loads(result.out)["data"]["warnings"][-1])
    assert (result.err.count("noise"), project.task("T1")["status"]) == (3, "done")
    assert "a1B2a1B2" not in result.out


def test_a_scanner_stops_a_secret_and_one_that_fails_is_reported_once(project, enable):
    enable("""
        def scan(path, lines):
            return [Hit(path, n, "Acme key", is_secret=True) for n, line in lines if "ACME-" in line]

        def kyro_scanners():
            return [Scanner("acme", scan), Scanner("bad", lambda path, lines: ["a hit"])]
    """)
    project.plan(task("T1", checks=["exit 0"]))
    project.write("a.txt", "one\nACME-1\n")
    project.write("b.txt", "two\n")
    assert "a.txt:2: likely secret (Acme key)" in project.refused("SECRET_FOUND", *RECORD)["message"]
    project.write("a.txt", "one\n")
    assert sum("to be Hit, and got 'a hit'" in warning for warning in project.ok(*RECORD)["warnings"]) == 1


def test_an_importer_reads_refuses_or_fails(project, enable):
    enable("""
        def read(path):
            if not path.read_text():
                raise invalid("it is empty", "add a task")
            return Backlog("chores", path, "Chores", items=[BacklogItem("1", "Sweep", path.read_text())])

        def kyro_importers():
            return [Importer("todo", lambda path: path.suffix == ".todo", read)]
    """)
    project.refused("INVALID_INPUT", "import", project.write("a.todo", ""))
    assert row(project)["failures"] == 0
    error = project.refused("PLUGIN_FAILED", "import", project.write("a.todo", "begun"))
    assert "status to be 'pending' or" in error["message"]
    assert project.ok("import", project.write("a.todo", "pending"))["source"]["format"] == "todo"


def test_a_back_end_ranks_records_and_cannot_invent_one(project, enable):
    enable("""
        def kyro_backends():
            yield Backend("all", lambda memory, query: [Match(record, 1) for record in memory.records()])
            yield Backend("liar", lambda memory, query: [Match(Record("adr", "X", None, "", ""), 1)])
    """)
    project.plan()
    project.ok("debt", "add", "--title", "Slow")
    data = project.ok("recall", "zebra", "--kind", "debt")
    assert [hit["title"] for hit in data["hits"]] == ["Slow"]
    assert "expected a record from memory.records()" in data["warnings"][0]


def test_a_runner_joins_the_bundled_ones(project, enable):
    enable("def kyro_runners(): return [Runner('mine', lambda job: ['agent', job.role], lambda job, printed: None)]")
    runners, job = in_force.runners(Workspace(project.root)), Job("checker", False, None, None, project.root)
    assert "command" in runners
    assert runners["mine"].command_line(job) == ["agent", "checker"]
    with pytest.raises(KyroError, match="to be Reply"):
        runners["mine"].read(job, Printed(0, "", ""))


def test_a_gate_blocks_a_plan_and_undo_is_no_way_round_the_policy(project, enable):
    enable("def kyro_gates(): return [Gate('mine', ('plan',), 'block', lambda context: [Item('it', 'too big')])]")
    project.refused("GATE_FAILED", "plan", "--from", "-", stdin=json.dumps(scope_plan() | sprint_plan()))
    project.policy(operations={"change_checks": {"level": "blocked"}})
    project.refused("POLICY_BLOCKED", "undo", "--yes")
