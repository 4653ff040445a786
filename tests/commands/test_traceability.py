import json

import pytest
from markdown_it import MarkdownIt

from kyro.domain.plan.graph import critical_path, layers
from tests.support import sprint_plan, task

SPEC = {
    "requirements": [{"id": f"R{n}", "statement": f"Need {n}."} for n in (1, 2, 3, 4)],
    "scenarios": [{"id": f"S{n}", "requirement": f"R{n}", "given": "g", "when": "w", "then": "t"} for n in (1, 2, 3)],
}
ADR = ("adr", "add", "--context=c", "--decision=d", "--consequence=c", "--alternative=a", "--task=T1")


@pytest.fixture
def shop(project):
    """Two sprints on one day, each with a T1 and an ADR about it."""
    project.plan(task("T1", scenario_refs=["S1"], checks=["exit 0"]), sprints=("first", "second"), spec=SPEC)
    for name in ("src/cart.py", "src/tax.py", "tests/test_cart.py"):
        project.write(name, "x = 1\n")
    project.ok(*ADR, "--title=Early")
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    project.commit()
    second = sprint_plan(task("T1", scenario_refs=["S2"]), task("T2", files_to_touch=["src/pay.py"]), slug="second")
    project.ok("plan", "--from", "-", stdin=json.dumps(second))
    project.ok(*ADR, "--title=Late")
    project.ok("decision", "add", "--decision=Cents", "--rationale=Floats round", "--task=T1")
    project.write("src/cart.py", "x = 2\n")
    project.finish("T1")
    return project


def names(records):
    return [record.get("key", record["id"]) for record in records]


def test_the_matrix_spans_closed_sprints_and_shows_the_gaps(shop):
    data = shop.ok("analyze", "--matrix")
    matrix = data.pop("matrix")
    assert data == shop.ok("analyze")
    assert [r["status"] for r in matrix["requirements"]] == ["proven", "claimed", "uncovered", "uncovered"]
    assert [t["decisions"] for t in matrix["tasks"]] == [["ADR-0001"], ["ADR-0002", "D1"], []]
    assert [(gap["kind"], gap["subject"]) for gap in matrix["gaps"]] == [
        ("no_scenario", "R4"),
        ("no_task", "S3"),
        ("no_proof", "T1@2"),
        ("no_requirement", "T2@2"),
    ]
    assert "shop: 4 requirements, 1 checked, 1 claimed, 2 uncovered" in shop.text("analyze", "--matrix")


def test_a_dropped_task_delivers_nothing(shop):
    shop.ok("scenario", "link", "--task=T2", "--scenario=S3")
    assert shop.ok("why", "R3")["scopes"][0]["requirements"][0]["status"] == "open"
    shop.ok("record-evidence", "T2", "--disposition=cancelled", "--reason=Not needed", "--yes")
    assert "every task for S3 was dropped" in shop.text("why", "R3")


def test_what_proves_a_requirement(shop):
    [chain] = shop.ok("why", "r1")["scopes"]
    [proving] = chain["tasks"]
    assert (proving["key"], proving["checks"], proving["testFiles"]) == ("T1@1", ["exit 0"], ["tests/test_cart.py"])
    assert (names(chain["stories"]), names(chain["decisions"]), chain["gaps"]) == (["P1@1"], ["ADR-0001"], [])


@pytest.mark.parametrize(
    ("name", "tasks"),
    [
        ("T1", ["T1@2"]),
        ("t1@1", ["T1@1"]),
        ("P1", ["T1@2", "T2@2"]),
        ("D1", ["T1@2"]),
        ("BD-7", ["T2@2"]),
        ("exit 0", ["T1@1"]),
        ("./src\\cart.py:12", ["T1@1", "T1@2"]),
        ("src/", ["T1@1", "T1@2", "T2@2"]),
        ("src/pay.py", ["T2@2"]),
    ],
)
def test_why_starts_from_anything(shop, name, tasks):
    with shop.editing() as state:
        state["activeSprint"]["phases"][0]["tasks"][1]["source"] = {"id": "bd-7", "format": "beads"}
    assert names(shop.ok("why", name)["scopes"][0]["tasks"]) == tasks


def test_a_path_is_followed_through_every_scope(shop):
    shop.plan(task("T9", files_to_touch=["src/"]), scope="admin")
    admin, chain = shop.ok("why", "cart.py", cwd=shop.root / "src")["scopes"]
    assert (names(admin["tasks"]), names(chain["requirements"])) == (["T9@1"], ["R1", "R2"])
    assert chain["tasks"][0]["files"] == ["src/cart.py"]
    assert len(shop.ok("why", "src/cart.py", "--scope=shop")["scopes"]) == 1
    assert shop.ok("why", "S3")["scopes"][0]["scope"] == "shop"
    assert "No task's plan or evidence names README.md" in shop.text("why", "README.md")
    shop.refused("INVALID_INPUT", "why", "R9")


def test_the_critical_path_is_the_longest_chain_of_unfinished_work(project):
    waits = {"A": [], "B": ["A"], "C": ["B"], "D": [], "E": ["D"]}
    project.plan(*(task(name, depends_on=earlier) for name, earlier in waits.items()))
    assert "Critical path (3 tasks, 3 to go): A > B > C" in project.text("graph")
    project.finish("A")
    project.finish("B")
    data = project.ok("graph")
    assert [(n["layer"], n["critical"]) for n in data["nodes"]] == [(0, 0), (1, 0), (2, 0), (0, 1), (1, 1)]
    assert "n3 ==> n4" in project.text("graph", "--format=mermaid")
    project.refused("INVALID_INPUT", "graph", "--sprint=2")


def test_a_closed_sprint_and_a_broken_one_are_still_drawn(shop):
    assert shop.ok("graph", "--sprint=1")["criticalPath"] == ["T1"]
    with shop.editing() as state:
        state["activeSprint"]["phases"][0]["tasks"][1]["depends_on"] = ["T2", "T7"]
    assert "each other: T2 > T2\nT2 depends on unknown T7" in shop.text("graph")


def test_a_long_chain_needs_no_recursion():
    chain = {str(n): [str(n + 1)] for n in range(5000)}
    assert (layers(chain)["0"], len(critical_path(chain, ()))) == (4999, 5000)


def test_a_title_stays_text_in_markdown_and_mermaid(project):
    project.plan(task("end", title='a"] | <b>x</b>\n``` [y](z) direction TB %%'))
    page = MarkdownIt().enable("table").render(project.text("why", "end", "--format=markdown"))
    assert "| &lt;b&gt;x&lt;/b&gt; ``` [y](z) direction TB %%</td>" in page
    node = project.text("graph", "--format=mermaid").splitlines()[1]
    assert node.startswith('  n0["end #40;pending#41; a#34;#93; #124; #60;b#62;')
    assert node.endswith('direction#32;TB #37;#37;"]')
