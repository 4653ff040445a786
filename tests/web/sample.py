"""An invented shop in its third sprint, built through Kyro's verbs, with something for every view to show."""

import itertools
import json
import time
from unittest import mock

from kyro.app.session import now
from kyro.domain.sprint import cost
from kyro.store import trace
from kyro.store.workspace import Workspace
from tests.support import repository, scope_plan

REQUIREMENTS = {
    "A cart's total is exact to the cent.": ("a cart of three items", "it is totalled", "no cent is lost"),
    "A card is charged at most once for an order.": ("a timed-out charge", "it is retried", "one charge is made"),
    "A paid order can be refunded in whole or in part.": ("a paid order", "a line is refunded", "its share returns"),
    "A customer is told of every refund.": ("a refund", "it settles", "the customer gets a receipt"),
}
CART = ["Store prices in cents", "Add and remove cart lines", "Apply discount codes", "Round tax once, at the total"]
CARDS = ["Tokenise card details", "Charge with an idempotency key", "Verify webhook signatures", "Retry on timeout"]
# Each task's title, and the numbers of those that it waits for.
REFUNDS = {
    "Ledger": [
        ("Model refunds as ledger entries", []),
        ("Split a discount across refunded lines", [1]),
        ("Refuse refunds above the amount paid", [1]),
        ("Document the refund policy", []),
    ],
    "Provider": [
        ("Send partial refunds to the provider", [2, 3]),
        ("Handle the refund webhook", [1]),
        ("Retry failed refunds with back-off", [5]),
        ("Reconcile the daily settlement file", [6]),
    ],
    "Customer": [
        ("Show refund status on the order page", [3]),
        ("Email a receipt for each refund", [5, 6]),
        ("Export refunds for the accountant", [1]),
        ("Translate the refund receipt", [10]),
        ("Word the help page on refunds", [4]),
    ],
}
UNPROVEN = {
    "Tokenise card details": "The provider's own form takes the card.",
    "Handle the refund webhook": "Only the provider can sign a webhook.",
}


def sample_project(root):
    step = 5 * 3600 * 10**9
    with mock.patch("kyro.app.session.time", wraps=time) as clock:
        clock.time_ns.side_effect = itertools.count(time.time_ns() - 110 * step, step).__next__
        project = repository(root)
        project.write("check.sh", "exit 0\n")
        project.commit()
        _first_sprints(project)
        _refunds(project)
    return project


def record_worker(project, task_id, sprint=1, scope="shop", **figures):
    """The event that `kyro run` leaves for each worker."""
    event = {"type": cost.EVENT, "actor": "maker", "role": "implementer", "sprint": sprint, "taskId": task_id}
    trace.append(Workspace(project.root), scope, now(), [event | figures])


def _task(number, title, scenario, after=(), checked=True):
    return {
        "id": f"T{number}",
        "title": title,
        "description": f"{title}, behind the existing checkout interface.",
        "context": "Amounts are whole cents. The provider may deliver an event twice.",
        "files_to_touch": [f"shop/{title.split()[-1].lower()}.py"],
        "acceptance_criteria": ["The amounts add up to what was paid.", "A repeated request changes nothing."],
        "checks": ["sh check.sh"] if checked else [],
        "depends_on": [f"T{earlier}" for earlier in after],
        "scenario_refs": [scenario],
    }


def _plan(project, title, objective, phases, /, **more):
    plan = {
        "sprint": {"slug": title.lower(), "title": title, "objective": objective},
        "phases": [{"id": f"P{n}", "title": name, "tasks": tasks} for n, (name, tasks) in enumerate(phases.items(), 1)],
        "definitionOfDone": ["Every task has passed review.", "The ledger balances after each test."],
    }
    project.ok("plan", "--from", "-", stdin=json.dumps(more | plan))


def _make(project, number):
    summary = "Implemented it, with tests for rounding and for repeated requests."
    project.ok("record-evidence", f"T{number}", "--summary", summary, "--by", "maker")
    task = project.task(f"T{number}", "checkout")
    if task.get("checks"):
        project.set_result(f"T{number}", "checkout", **_result(task))


def _result(task):
    """The shop has no code, so what the experiment would find is invented too."""
    if task["title"] in UNPROVEN:
        why = "Every test passes on the old code too."
        return {"grade": "checked", "why": why, "unproven": UNPROVEN[task["title"]]}
    tests = [f"tests/test_{task['title'].split()[-1].lower()}.py::test_{name}" for name in ("adds_up", "repeated")]
    ties = [{"criterion": number, "test": test, "failedBefore": True} for number, test in enumerate(tests, 1)]
    return {"grade": "proven", "failedBefore": tests, "failedBeforeCount": len(tests), "proves": ties}


def _finish(project, *numbers):
    for number in numbers:
        _make(project, number)
        project.ok("review", f"T{number}", "--verdict", "pass")


def _first_sprints(project):
    scope = scope_plan("checkout", ("cart", "cards", "refunds", "subscriptions"), objective="Take payments reliably.")
    scope["spec"] = {"requirements": [{"id": f"R{n}", "statement": text} for n, text in enumerate(REQUIREMENTS, 1)]}
    scope["scenarios"] = [
        {"id": f"S{n}", "requirement": f"R{n}", "given": given, "when": when, "then": then}
        for n, (given, when, then) in enumerate(REQUIREMENTS.values(), 1)
    ]
    tasks = [_task(n, title, "S1") for n, title in enumerate(CART, 1)]
    _plan(project, "Cart", "Total a cart exactly.", {"Cart": tasks}, **scope)
    _finish(project, 1, 2, 3, 4)
    project.ok("debt", "add", "--title", "Tax rates are fixed in the code", "--priority", "high", "--target", 4)
    project.ok("rule", "add", "--rule", "Money is whole cents, never a float.", "--tag", "money")
    project.ok("close-sprint", "--summary", "Carts total to the cent, with discounts and tax.", "--yes")
    tasks = [_task(n, title, "S2") for n, title in enumerate(CARDS, 1)]
    _plan(project, "Cards", "Charge a card once.", {"Cards": tasks})
    _finish(project, 1, 2, 3, 4)
    project.ok("debt", "add", "--title", "Webhook replays have no load test", "--note", "Needs a staging account.")
    project.ok("close-sprint", "--summary", "Cards are charged once.", "--learning", "Events arrive twice.", "--yes")


def _refunds(project):
    numbers = itertools.count(1)
    phases = {phase: [] for phase in REFUNDS}
    for phase, rows in REFUNDS.items():
        for (title, after), number in zip(rows, numbers, strict=False):
            scenario = "S4" if phase == "Customer" else "S3"
            phases[phase].append(_task(number, title, scenario, after, checked=number not in (4, 13)))
    _plan(project, "Refunds", "Refund an order in whole or in part, and tell the customer.", phases)
    _finish(project, 1, 3, 4)
    _make(project, 2)
    project.ok("review", "T2", "--verdict", "fail", "--finding", "critical:A three-way split loses one cent.")
    _finish(project, 2, 6)
    _make(project, 9)
    project.ok("review", "T9", "--verdict", "fail", "--finding", "warning:A pending refund shows as settled.")
    for number in (8, 9):
        project.ok("start", f"T{number}")
    spent = {"inputTokens": 48_200, "outputTokens": 3_150, "costUsd": 0.62, "durationMs": 94_000}
    for number in (5, 13):
        record_worker(project, f"T{number}", 3, "checkout", **spent)
        _make(project, number)
    project.ok("debt", "add", "--title", "Refunds in a second currency are refused", "--priority", "low")
    project.ok(
        *("adr", "add", "--title", "Keep an append-only ledger", "--context", "A refund must be auditable."),
        *("--decision", "Never change an entry; add its reverse.", "--consequence", "Balances are sums."),
        *("--alternative", "Update the order's total in place."),
    )
    project.ok("decision", "add", "--decision", "The last line takes the odd cent", "--rationale", "Refunds add up.")
