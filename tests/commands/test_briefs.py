import json
import shlex

from tests.support import task

ORIGINAL_KEYS = """schemaVersion packMode verbosity scope status objective nextAction nextTaskId activeSprintSlug
activeSprintObjective openDebtCount taskId taskTitle taskDescription taskFiles taskContext taskAcceptanceCriteria
specRequirements specNonGoals specOpenQuestions taskScenarios handoffNote blockers reviewPending nextTaskReview
conventions adrs cliRecipes warnings routing budgetClass reasoningTier maxContextTokens budgetGuidance
delegationEnabled estimatedTokens"""


def test_a_brief_has_the_keys_that_wrappers_read_with_or_without_a_scope(project):
    assert set(ORIGINAL_KEYS.split()) <= set(project.ok("context-pack"))
    project.plan()
    assert set(ORIGINAL_KEYS.split()) <= set(project.ok("context-pack", "--task"))
    assert project.ok("next", "--task", "T9")["warnings"] == ["the sprint has no task T9"]


def test_each_answer_ends_with_a_short_brief_for_the_next_step(project):
    project.plan(task("T1"), task("T2", description="Add tax.", depends_on=["T1"], checks=["echo taxed"]))
    project.ok("rule", "add", "--rule", "Money is in cents.")
    project.ok("record-evidence", "T1", "--summary", "Made the cart.")
    execute = project.text("review", "T1", "--verdict", "pass")
    for text in ("Add tax.", "1. T2 works.", "echo taxed", "Made the cart.", "in cents", "record-evidence T2"):
        assert text in execute
    project.write("tax.py", "x")
    review = project.text("record-evidence", "T2", "--summary", "Taxed.")
    for text in ("Evidence (checked", "`echo taxed`: exit 0", "tax.py", "kyro review T2 --verdict pass"):
        assert text in review
    assert max(len(execute), len(review)) < 2000


def test_a_crowded_brief_keeps_the_definition_and_the_relevant_rule_within_its_budget(project):
    description = "Round the invoice. " * 150
    project.plan(task("T1", description=description), *(task(f"X{n}") for n in range(499)))
    settings = json.loads((project.home / "project.json").read_bytes())
    settings["principles"] = [{"id": f"p{n}", "rule": "é" * 100, "severity": "non-negotiable"} for n in range(200)]
    project.write(".agents/kyro/project.json", json.dumps(settings))
    with project.editing() as state:
        texts = ["An invoice is rounded once.", *(f"Habit number {n} is kept by all." for n in range(200))]
        state["conventions"] = [{"id": f"r-{n}", "rule": t, "tags": [], "addedSprint": 1} for n, t in enumerate(texts)]
    project.ok("record-evidence", "T1", "--summary", "Long. " * 5000)
    project.ok("review", "T1", "--verdict", "fail", *["--finding", "critical:" + "语" * 5000] * 50)
    brief = project.text("next")
    assert len(brief.encode()) <= 10_000
    for text in (description, "An invoice is rounded once.", "Left out: ", "critical: 语", "record-evidence T1"):
        assert text in brief


def test_the_commands_for_another_scope_lead_that_scope_to_its_end(project):
    project.plan()
    project.plan(scope="blog")
    blocked = project.ok("record-evidence", "T1", "--scope", "blog", "--summary", "Stuck.", "--status", "blocked")
    brief = blocked["next"]
    assert "--scope blog" in brief["blockers"][0]["remedyCommand"]
    for _ in range(4):
        brief = project.ok(*shlex.split(brief["nextCommand"])[1:])["next"]
    assert (brief["scope"], brief["nextAction"]) == ("blog", "done")
    assert project.route() == ("execute_task", "T1")


def test_a_damaged_neighbour_does_not_stop_a_named_scope(project):
    project.plan()
    project.write(".agents/kyro/scopes/blog/sprint.json", "{")
    (project.home / "local.json").unlink()
    assert "--scope shop" in project.ok("next", "--scope", "shop")["nextCommand"]


def test_a_saved_change_is_not_reported_as_refused_when_its_brief_cannot_be_built(project):
    project.plan()
    project.write(".agents/kyro/project.json", "{")
    assert "project.json" in project.ok("clarify", "--question", "Tax?")["warnings"][0]


def adr(number, title, decision, status="accepted", **more):
    fields = {"date": "2026-01-01", "context": "Why.", "consequences": [], "alternatives": []}
    return {"id": f"ADR-{number:04}", "title": title, "status": status, "decision": decision, **fields, **more}


def test_among_hundreds_a_brief_holds_the_few_rules_and_decisions_that_bear_on_its_task(project):
    work = {"title": "Refund an invoice", "description": "When it is cancelled.", "files_to_touch": ["ledger/post.py"]}
    project.plan(task("T1", **work))
    subjects = ["search", "avatars", "logging", "sessions", "emails", "uploads", "themes", "queues", "maps", "fonts"]
    rules = [
        ("Refunds go back to the card that paid.", "process"),
        ("Entries are only ever appended.", "ledger"),
        ("Refund invoices by hand.", "retired"),
        *((f"When {subjects[n % 10]} change, tell team {n}.", subjects[n % 10]) for n in range(197)),
    ]
    with project.editing() as state:
        state["conventions"] = [
            {"id": f"r-{n}", "rule": text, "tags": [tag], "addedSprint": 1, "retired": tag == "retired"}
            for n, (text, tag) in enumerate(rules)
        ]
        state["adrs"] = [
            adr(1, "Credit notes", "A refunded invoice gets a credit note."),
            adr(2, "Editing", "A refunded invoice is edited.", "superseded"),
            adr(3, "Clock", "Times are UTC.", links={"tasks": ["T1"]}),
            *(adr(n, subjects[n % 10], f"Keep {subjects[n % 10]} in service {n}.") for n in range(4, 201)),
        ]
    brief = project.ok("next")
    newest = "r-199"
    assert {rule["id"] for rule in brief["conventions"]} == {"r-0", "r-1", newest}
    assert {decision["id"] for decision in brief["adrs"]} == {"ADR-0001", "ADR-0003"}
    assert "Left out: 196 rules, 197 decisions. To search them: kyro recall" in project.text("next")


def test_non_negotiable_principles_outlast_a_definition_that_fills_the_brief(project):
    project.plan(task("T1", description="Long. " * 2000))
    settings = json.loads((project.home / "project.json").read_bytes())
    settings["principles"] = [{"id": "p1", "rule": "No card numbers in logs.", "severity": "non-negotiable"}]
    project.write(".agents/kyro/project.json", json.dumps(settings))
    assert "No card numbers in logs." in project.text("next")
