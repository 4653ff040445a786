"""What `kyro import` does with any backlog: claims, mending, importing again, and refusals."""

import json

import pytest

from tests.support import Project

FILE = ".taskmaster/tasks/tasks.json"
SCOPE = "taskmaster"


def row(number, status="pending", *dependencies, **fields):
    return {"id": number, "title": f"Step {number}", "status": status, "dependencies": list(dependencies), **fields}


def bring(project, *rows, more=()):
    project.write(FILE, json.dumps({"master": {"tasks": list(rows)}}))
    return project.ok("import", ".", *more)


def test_done_work_is_claimed_and_stops_nothing_even_with_a_separate_checker(project):
    project.policy(maker_checker={"requireSeparateChecker": True})
    answer = bring(project, row(1, "done", description="Use [NEEDS CLARIFICATION: which store?]"), row(2, "done", 1))
    assert answer["source"] == {"format": "taskmaster", "tasks": 2, "done": 2}
    assert answer["nextAction"] == "qa_or_close"
    assert [task["result"] for task in project.ok("verify")["tasks"]] == ["claimed", "claimed"]
    project.ok("analyze")
    project.ok("doctor")
    project.ok("close-sprint", "--yes")
    assert project.route() == ("done", None)


def test_a_policy_that_requires_proof_says_how_to_prove_a_claim(project):
    project.policy(maker_checker={"requireProof": True})
    project.ok("check", "add", "--run", "git --version")
    assert "kyro record-evidence T1" in " ".join(bring(project, row(1, "done"))["warnings"])
    assert project.run("close-sprint", "--yes").code == 1
    project.finish("T1")
    project.ok("close-sprint", "--yes")


def test_imported_text_is_never_run(project):
    bring(project, row(1, testStrategy="touch ran", checks=["touch ran"]))
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    assert not (project.root / "ran").exists()


def test_links_that_cannot_hold_are_dropped_and_reported(project):
    rows = [row(1, "pending", 2, 9), row(2, "pending", 1, 2), row(2, title="Twin"), row(3, "cancelled")]
    notes = "\n".join(bring(project, *rows, row(4, "pending", 3))["notes"])
    for fact in ("9, which is not in", "2 depends on itself", "id 2 is used again", "each other", "was cancelled"):
        assert fact in notes
    for name in ("T2", "T1", "T2-2", "T4"):
        assert project.route() == ("execute_task", name)
        project.finish(name)
    project.ok("close-sprint", "--yes")


def test_deferred_work_becomes_debt_unless_open_work_needs_it(project):
    bring(project, row(1, "deferred"), row(2, "deferred"), row(3, "pending", 2))
    assert [item["title"] for item in project.state(SCOPE)["debt"]] == ["Step 1"]
    assert project.route() == ("execute_task", "T2")


def test_a_great_many_deferred_tasks_share_one_debt_item(project):
    assert bring(project, *(row(n, "deferred") for n in range(51)))["nextAction"] == "qa_or_close"
    assert len(project.state(SCOPE)["debt"]) == 1


def test_a_dry_run_writes_nothing_and_a_real_one_sets_kyro_up(tmp_path):
    project = Project(tmp_path / "bare")
    assert bring(project, row(1), more=["--dry-run"])["added"] == ["T1"]
    assert not project.snapshot()
    assert bring(project, row(1), more=["--kyro-scope", "mine"])["scope"] == "mine"
    assert project.ok("import", FILE)["scope"] == "mine"


def test_importing_the_same_again_changes_nothing(project):
    rows = [row(1, "done"), row(2, "deferred"), row(3, "pending", 4), row(4, "pending", 3), row(4, "cancelled")]
    bring(project, *rows)
    before = project.snapshot()
    bring(project, *rows)
    assert project.snapshot() == before


def test_importing_again_keeps_progress_and_takes_what_changed(project):
    bring(project, row(1), row(2), row(3), row(4, "done"), row(5))
    project.finish("T1")
    passed = project.task("T1", SCOPE)
    project.amend(tasks=[{"id": "T2", "checks": ["git --version"]}])
    answer = bring(project, row(1, details="New"), row(2, details="New"), row(3, "done"), row(4), row(6, "pending", 1))
    assert (answer["added"], answer["updated"]) == (["T6"], ["T2", "T3", "T4"])
    assert project.task("T1", SCOPE) == passed
    changed = project.task("T2", SCOPE)
    assert (changed["context"], changed["checks"]) == (f"Imported from {FILE}.\n\nNew", ["git --version"])
    assert [project.task(name, SCOPE)["status"] for name in ("T3", "T4")] == ["done", "pending"]
    assert "kept: T5" in " ".join(answer["notes"])


def test_the_source_cannot_overrule_a_failed_review(project):
    bring(project, row(1))
    project.ok("record-evidence", "T1", "--summary", "Made.")
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:broken")
    assert "stays pending" in bring(project, row(1, "done"))["notes"][0]
    assert project.route() == ("execute_task", "T1")


def test_after_a_close_only_new_work_makes_a_sprint(project):
    bring(project, row(1, "done"))
    project.ok("close-sprint", "--yes")
    assert bring(project, row(1, "done"))["nextAction"] == "done"
    assert bring(project, row(1, "done"), row(2, "pending", 1))["added"] == ["T2"]
    assert project.state(SCOPE)["activeSprint"]["n"] == 2
    assert project.route() == ("execute_task", "T2")


def test_an_answered_question_is_not_asked_again(project):
    asked = row(1, description="Keep it [NEEDS CLARIFICATION: how long?]")
    assert bring(project, asked)["nextAction"] == "clarify"
    project.ok("clarify", "--question", "1", "--answer", "a week")
    assert bring(project, asked | {"details": "More."})["nextAction"] == "execute_task"
    assert project.task("T1", SCOPE)["description"] == "Keep it a week"


def test_a_policy_that_blocks_amendments_blocks_a_changed_import(project):
    bring(project, row(1))
    project.policy(operations={"amend_plan": {"level": "blocked"}})
    project.write(FILE, json.dumps({"tasks": [row(1, "done")]}))
    project.refused("POLICY_BLOCKED", "import", FILE)


def test_a_scope_from_elsewhere_is_not_imported_into(project):
    project.plan()
    project.write(FILE, json.dumps({"tasks": [row(1)]}))
    assert "not imported" in project.refused("INVALID_INPUT", "import", FILE, "--scope", "shop")["message"]


def test_several_backlogs_are_named(project):
    project.write(FILE, json.dumps({"tasks": [row(1)]}))
    project.write(".beads/issues.jsonl", '{"id": "b-1", "title": "One"}')
    error = project.refused("INVALID_INPUT", "import", ".")
    assert error["message"].endswith(".beads, .taskmaster")
    assert project.ok(*error["remedy"].split()[1:])["source"]["format"] == "beads"


@pytest.mark.parametrize(
    ("name", "content", "fact"),
    [
        ("needs.md", "", "is empty"),
        ("needs.md", b"- It must be caf\xe9", "line 1 is not UTF-8"),
        ("needs.md", "x" * (4 * 2**20 + 1), "larger than 4 MB"),
        ("needs.md", "> " * 200 + "It must nest.", "nested"),
        ("needs.md", "<<<<<<< ours\n- It must merge.\n", "conflict markers"),
        ("needs.pdf", "%PDF", "nothing to import"),
        ("tasks.json", '{"tasks": [3]}', "list of objects"),
        ("tasks.json", '{"tasks": [{"id": 1, "title": {}}]}', "task 1: title"),
        ("tasks.json", '{"tasks": []}', "no tasks"),
        ("issues.jsonl", "{}\n" * 20_001, "more than 20000"),
        ("backlog/tasks/task-1 - A.md", "---\na: &a [x]\nb: [*a, *a]\n---\n", "alias"),
        ("backlog/tasks/task-1 - A.md", "---\na: " + "[" * 50 + "]" * 50 + "\n---\n", "nests deeper"),
        ("backlog/tasks/task-1 - A.md", "---\ntitle: a: b\n---\n", "not valid YAML"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_refused_with_its_cause(project, name, content, fact):
    project.write(name, content)
    assert fact in project.refused("INVALID_INPUT", "import", name)["message"]


def test_a_requirement_without_an_id_does_not_take_the_id_of_a_later_one(project):
    project.write("needs.md", "# Shop\n\nIt should say what is due.\n\n- R1. Shares must add up.\n")
    project.ok("import", "needs.md", "--scope", "shop")
    assert [need["id"] for need in project.state()["spec"]["requirements"]] == ["R2", "R1"]
