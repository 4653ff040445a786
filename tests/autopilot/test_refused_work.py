"""The experiment's refusals and reasons, as `kyro run`, the SDK and MCP pass them on."""

import json
import shlex
import sys

import pytest

from kyro import CheckFailedError, Kyro
from tests.mcp_client import connected
from tests.proof.shop import OPTIONS
from tests.running import BOTH_WAYS, job
from tests.support import scope_plan, sprint_plan, task

pytestmark = pytest.mark.slow

PYTEST = f"{shlex.quote(sys.executable)} -B -m pytest {OPTIONS}"
TEST = "test_cart.py::test_total"
ADD_TAX = "echo 'def tax(): return 7' >> cart.py"
TEST_TAX = "printf 'import cart\\ndef test_tax(): assert cart.tax() == 7\\n' > test_tax.py"
CHANGE_TOTAL = "sed -i s/10/250/ cart.py test_cart.py"


@pytest.fixture
def cart(project):
    project.write("cart.py", "def total():\n    return 10\n")
    project.write("test_cart.py", "import cart\n\n\ndef test_total():\n    assert cart.total() == 10\n")
    project.commit()
    return project


def turn(shell=":", **more):
    return {"shell": shell, "say": {"status": "done", "summary": "Made.", **more}}


@BOTH_WAYS
def test_a_feature_without_a_test_goes_back_until_it_has_one(cart, crew, jobs):
    cart.plan(task("T1", kind="feature", checks=[PYTEST]))
    crew.script({"implementer T1": [turn(ADD_TAX), turn(TEST_TAX, proves=["1=test_tax.py::test_tax"])]})
    [passed] = crew.run("--jobs", jobs)["passed"]
    again = crew.briefs("implementer T1")[1]
    assert "T1 is not proven" in again and 'add "unproven"' in again and "--unproven" not in again
    assert "1. test_tax.py::test_tax (fails without the change)" in crew.briefs("checker T1")[0]
    assert passed["grade"] == "proven"
    assert "Kyro-Grade: proven" in cart.git("show", "-s", passed["commit"])
    crew.assert_tidy()


@BOTH_WAYS
def test_a_broken_test_goes_back_and_the_checker_reads_the_reason(cart, crew, jobs):
    cart.plan(task("T1", kind="fix", checks=[PYTEST]))
    crew.script({"implementer T1": [turn(CHANGE_TOTAL), turn(changedTests="Prices rose.")]})
    ended = crew.run("--jobs", jobs)
    assert all(text in crew.briefs("implementer T1")[1] for text in (TEST, 'add "changedTests"'))
    assert "# The task\n\nWeigh first:\n  Tests changed, says its maker: Prices rose." in crew.briefs("checker T1")[0]
    assert ended["details"].startswith("T1: Tests changed, says its maker: Prices rose.")


@BOTH_WAYS
def test_work_below_the_minimum_grade_goes_back_and_a_reason_lets_it_pass(cart, crew, jobs):
    cart.policy(maker_checker={"minimumGrade": "proven"})
    cart.plan(task("T1", checks=[PYTEST]))
    crew.script({"implementer T1": [turn(ADD_TAX), turn(unproven="It is a constant.")]})
    [passed] = crew.run("--jobs", jobs)["passed"]
    assert "minimumGrade is proven" in crew.briefs("implementer T1")[1]
    assert (passed["proof"], passed["grade"], len(crew.briefs("checker T1"))) == ("proven", "checked", 1)
    assert "Kyro-Proof: proven\nKyro-Grade: checked" in cart.git("show", "-s", "--format=%B", passed["commit"])
    crew.assert_tidy()


def test_a_task_with_no_check_stops_the_run_since_only_a_person_can_add_one(project, crew):
    project.policy(maker_checker={"minimumGrade": "checked"})
    project.plan(task("T1"), job("T2"))
    assert "minimumGrade is checked" in crew.run(code=1)["message"]
    assert len(crew.briefs("implementer T1")) == 1


def test_a_test_name_that_a_worker_got_wrong_costs_no_round(cart, crew):
    cart.plan(task("T1", kind="feature", checks=[PYTEST]))
    crew.script({"implementer T1": [turn(f"{ADD_TAX}; {TEST_TAX}", proves=["1=test_guessed"])]})
    ended = crew.run()
    assert (ended["passed"][0]["grade"], len(crew.briefs("implementer T1"))) == ("proven", 1)
    assert any("test_guessed" in warning for warning in ended["warnings"])


@pytest.mark.parametrize("second", [{"kind": "fix"}, {}], ids=["given", "never given"])
def test_a_drafted_plan_without_a_kind_goes_back_once(project, crew, second):
    project.write("scope.json", json.dumps(scope_plan()))
    project.ok("plan", "--from", "scope.json")
    project.commit()
    drafts = [{"say": sprint_plan(job("T1"))}, {"say": sprint_plan(job("T1", **second))}]
    crew.script({"product-manager": drafts, "architect": [{"say": {"decisions": []}}]})
    waiting = crew.run()
    assert "have no kind" in crew.briefs("product-manager")[1]
    assert ("(fix, medium risk)" in waiting["details"]) == bool(second)
    assert any("have no kind" in warning for warning in waiting["warnings"]) != bool(second)


def test_the_sdk_raises_both_refusals_and_takes_both_reasons(cart):
    sdk = Kyro(cart.root)
    sdk.quick("Raise the total", checks=[PYTEST], kind="fix")
    with pytest.raises(CheckFailedError, match="NOT_PROVEN"):
        sdk.record_evidence("T1", "Nothing.")
    assert sdk.record_evidence("T1", "Nothing.", unproven="It holds already.")["grade"] == "checked"
    for name in ("cart.py", "test_cart.py"):
        cart.write(name, (cart.root / name).read_text().replace("10", "250"))
    with pytest.raises(CheckFailedError, match="TESTS_BROKEN"):
        sdk.record_evidence("T1", "Raised.")
    done = sdk.record_evidence("T1", "Raised.", changed_tests="Prices rose.", proves=[f"1={TEST}"])
    assert (done["grade"], done["evidence"]["proves"][0]["test"]) == ("proven", TEST)
    added = sdk.add_emergent("Tidy", acceptance=["It is tidy."], kind="chore")
    assert sdk.context_pack(added["taskId"])["taskKind"] == "chore"


def test_mcp_takes_a_kind_and_the_reasons(cart):
    cart.plan()
    with connected(cart.root) as server:
        added = {"title": "Tax", "acceptance": ["It taxes."], "checks": [PYTEST]}
        server.refused("INVALID_INPUT", "add_emergent", kind="errand", **added)
        work = {"task_id": server.ok("add_emergent", kind="feature", **added)["taskId"], "summary": "Made."}
        server.refused("NOT_PROVEN", "record_evidence", **work)
        done = server.ok("record_evidence", unproven="It holds.", changed_tests="None.", proves=[f"1={TEST}"], **work)
    evidence = done["evidence"]
    assert (evidence["unproven"], evidence["changedTests"], len(evidence["proves"])) == ("It holds.", "None.", 1)
