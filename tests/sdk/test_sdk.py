import inspect
import json
import pickle
import re
import subprocess
import sys
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import UnionType

import pytest

import kyro
from kyro import CheckFailedError, InvalidInputError, Kyro, NotFoundError, RefusedError, StateError
from kyro.app.calling import FOR_THE_SESSION
from kyro.commands import find
from tests.support import ROOT, Project, scope_plan, sprint_plan, task

METHODS = {name for name in dir(Kyro) if not name.startswith("_")}


def conforms(value, kind):
    origin, parts = typing.get_origin(kind), typing.get_args(kind)
    if typing.is_typeddict(kind):
        hints = typing.get_type_hints(kind)
        present = isinstance(value, dict) and kind.__required_keys__ <= value.keys()
        return present and all(conforms(value[key], hints[key]) for key in hints.keys() & value.keys())
    if origin in (typing.Union, UnionType):
        return any(conforms(value, part) for part in parts)
    if origin is typing.Literal:
        return value in parts
    if origin is list:
        return isinstance(value, list) and all(conforms(item, parts[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(conforms(item, parts[1]) for item in value.values())
    return kind is typing.Any or isinstance(value, int | float if kind is float else kind)


class Typed:
    """A `Kyro` whose every result is held to its method's annotation."""

    def __init__(self, client):
        self.client, self.called = client, set()

    def __getattr__(self, name):
        def method(*arguments, **named):
            result = getattr(self.client, name)(*arguments, **named)
            assert conforms(result, typing.get_type_hints(getattr(Kyro, name))["return"]), (name, result)
            self.called |= {name} if result else set()
            return result

        return method


def test_every_method_works_silently_and_returns_what_its_type_says(tmp_path, capfd):
    project = Project(tmp_path)
    project.git("init", "-q")
    sdk, folder = Typed(Kyro(tmp_path)), Path.cwd()
    sdk.status(), sdk.context_pack(), sdk.init()
    project.write("till.py", "".join(f"def ring_up_{n}():\n    pass\n" for n in range(10)))
    project.commit()
    sdk.plan(scope_plan(sprints=("first", "second")) | sprint_plan(task("T1"), task("T2")))
    sdk.analyze(), sdk.clarify("Which money?"), sdk.context_pack(), sdk.clarify(1, "Euros.")
    sdk.add_check("tests", "exit 0"), sdk.checks()
    sdk.link_scenario("T1", sdk.add_scenario("R1", given="a shop", when="it opens", then="it sells")["id"])
    change = {"reason": "Clearer.", "tasks": [{"id": "T1", "title": "Open"}]}
    sdk.update_plan(change, digest=sdk.update_plan(change)["digest"], confirm=True)
    sdk.update_roadmap({"reason": "Shorter.", "cancel": [2]})
    sdk.start("T1"), sdk.record_evidence("T1", "No key.", status="blocked"), sdk.unblock("T1", reason="Found.")
    sdk.record_evidence("T1", "Made.", files=[project.write("shop.txt", "open\n")])
    sdk.status(), sdk.context_pack("T1"), sdk.tasks(), sdk.scopes(), sdk.review("T1", "pass")
    sdk.dispose("T2", "cancelled", reason="Not needed.")
    sdk.add_emergent("Sweep", acceptance=["It is clean."]), sdk.undo(), sdk.undo(confirm=True)
    debt = sdk.add_debt("No till", priority="low")["id"]
    sdk.escalate_debt(debt, "high"), sdk.defer_debt(debt, target=2, note="Later."), sdk.start_debt(debt)
    sdk.resolve_debt(debt), sdk.debt()
    rule = sdk.add_rule("Count twice.")["id"]
    sdk.rules(), sdk.remove_rule(rule)
    sdk.add_adr("Cents", context="Floats round.", decision="Cents.", consequences=["Exact."], alternatives=["Floats"])
    sdk.adrs(), sdk.add_decision("Blue sign", rationale="It shows."), sdk.add_learning("Open early.")
    sdk.handoff("Half way.", assumptions=["One shop."]), sdk.repair(confirm=True)
    sdk.recall("cents"), sdk.trace(), sdk.doctor(), sdk.verify(), sdk.qa(), sdk.record_qa("pass")
    sdk.why("T1"), sdk.graph(), sdk.diff("HEAD"), sdk.gate(), sdk.patterns(), sdk.cost(), sdk.prove()
    sdk.close_sprint("Open.", confirm=True), sdk.remove_check("tests")
    sdk.complete_scope(confirm=True), sdk.reopen_scope(reason="More.", confirm=True)
    sdk.quick("Fix the sign"), sdk.set_active_scope("shop", confirm=True)
    sdk.retire_scope(reason="Sold.", digest=sdk.retire_scope(reason="Sold.")["digest"], confirm=True)
    sdk.import_backlog(project.write("specs/001-till/tasks.md", "# Tasks: Till\n\n- [ ] T001 Buy a till\n").parent)
    assert sdk.called == METHODS
    assert (capfd.readouterr(), Path.cwd()) == (("", ""), folder)


def test_add_emergent_takes_all_that_the_verb_does(project):
    declared = find("add-emergent").parameters.keys() - set(FOR_THE_SESSION)
    assert inspect.signature(Kyro.add_emergent).parameters.keys() - {"self"} == declared
    project.plan()
    Kyro(project.root).add_emergent("Sweep", acceptance=["It is clean."], context="Mind the till.")
    assert Kyro(project.root).context_pack("E1")["taskContext"] == "Mind the till."


def test_a_plan_is_a_dict_that_is_left_alone_or_a_file_but_never_standard_input(project):
    plan = scope_plan() | sprint_plan()
    project.write("-", "\ufeff" + json.dumps(plan))
    previews = [Kyro(project.root, dry_run=True).plan(given) for given in (plan, "-", project.root / "-")]
    assert [(preview["phase"], preview["taskIds"]) for preview in previews] == [("preview", ["T1"])] * 3
    assert (plan, project.sprint_file().exists()) == (scope_plan() | sprint_plan(), False)


@pytest.mark.parametrize(
    ("attempt", "kind", "code"),
    [
        (lambda sdk: sdk.record_evidence("T1", "Made."), CheckFailedError, "CHECK_FAILED"),
        (lambda sdk: sdk.start("T9"), NotFoundError, "TASK_NOT_FOUND"),
        (lambda sdk: sdk.repair(), RefusedError, "CONFIRMATION_REQUIRED"),
        (lambda sdk: sdk.record_evidence("T1", "Made.", files="shop.txt"), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: sdk.record_evidence("T1", "Made.", files=[None]), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: sdk.graph(sprint=7), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: sdk.plan({"title": object()}), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: sdk.plan([]), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: sdk.handoff(" "), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: sdk.handoff(note=0), InvalidInputError, "INVALID_INPUT"),
        (lambda sdk: Kyro("no/such/folder"), InvalidInputError, "INVALID_INPUT"),
    ],
)
def test_a_refusal_is_an_exception_with_the_code_that_survives_pickling(project, attempt, kind, code):
    project.plan(task("T1", checks=["exit 1"]))
    with pytest.raises(kind) as raised:
        attempt(Kyro(project.root))
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), copy.code, str(copy)) == (kind, code, str(raised.value))


def test_a_report_with_bad_news_raises_and_carries_the_report(project):
    project.plan()
    project.sprint_file().write_text("{")
    with pytest.raises(StateError) as raised:
        Kyro(project.root).doctor()
    assert "FAIL" in [check["status"] for check in raised.value.data["checks"]]


def test_reports_are_those_of_the_command_line(project):
    project.plan(task("T1"), task("T2", depends_on=["T1"]))
    project.write("shop.txt", "open\n")
    project.finish("T1", "--file", "shop.txt")
    sdk = Kyro(project.root)
    assert sdk.why(project.root / "shop.txt") == project.ok("why", "shop.txt")
    assert sdk.graph(sprint=1) == project.ok("graph", "--sprint", "1")
    assert sdk.diff("HEAD", "HEAD") == project.ok("diff", "HEAD", "HEAD") != sdk.diff("HEAD")
    assert sdk.gate("coverage") == project.ok("gate", "coverage")["gates"]
    assert sdk.cost(sprint=1) == project.ok("cost", "--sprint", "1")


def test_scope_actor_and_progress_are_the_clients_own(project):
    project.plan(task("T1", checks=["exit 0"]))
    project.plan(scope="till")
    lines = []
    done = Kyro(project.root, scope="shop", actor="robot", on_progress=lines.append).record_evidence("T1", "Made.")
    assert (done["scope"], done["evidence"]["by"], "exit 0" in lines[0]) == ("shop", "robot", True)


def test_threads_that_share_a_client_lose_nothing(project):
    project.plan()
    sdk, titles = Kyro(project.root), [f"Debt {n}" for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        ids = {added["id"] for added in pool.map(sdk.add_debt, titles)}
    assert (len(ids), {item["title"] for item in sdk.debt()}) == (16, set(titles))


def test_importing_kyro_loads_nothing_else():
    script = "import sys; before = set(sys.modules); import kyro; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["kyro"]
    assert all(hasattr(kyro, name) for name in kyro.__all__)
    assert not hasattr(kyro, "Kiro")


def test_the_manual_names_every_method_and_its_example_runs_and_type_checks(project):
    manual = (ROOT / "docs" / "sdk.md").read_text(encoding="utf-8")
    assert set(re.findall(r"`(\w+)`", manual)) >= METHODS
    example = re.search(r"(?s)```python\n(.*?)```", manual)[1]
    project.write("plan.json", json.dumps(scope_plan() | sprint_plan(task("T1", checks=["exit 0"]))))
    subprocess.run([sys.executable, "-c", example], cwd=project.root, check=True)
    assert project.state()["ledger"][0]["outcome"] == "shipped"
    script = project.write("script.py", example + 'project.status()["nextActoin"]\nproject.review("T1", "ok")\n')
    checked = subprocess.run([sys.executable, "-m", "mypy", script], cwd=ROOT, capture_output=True, text=True).stdout
    assert re.findall(r"script\.py:\d+: error: .*\[(\S+)\]", checked) == ["typeddict-item", "arg-type"], checked
