"""What the importers make of nested text, order, translations, and text that is no requirement."""

import pytest

from tests.importers.sources import SOURCES, imported, write


def waits(tasks):
    return {name: sorted(task["depends_on"]) for name, task in tasks.items() if task["depends_on"]}


def scenarios(state):
    return {one["id"]: (one["given"], one["when"], one["then"]) for one in state["spec"]["scenarios"]}


@pytest.mark.parametrize("path", [".", ".kiro", ".kiro/specs/fees", ".kiro/specs/fees/requirements.md"])
def test_kiro(project, path):
    write(project, SOURCES["kiro"])
    answer, state, tasks = imported(project, path)
    assert (answer["scope"], answer["source"]) == ("fees", {"format": "kiro", "tasks": 6, "done": 1})
    assert state["objective"] == "Buyers see what delivery costs."
    assert [need["priority"] for need in state["spec"]["requirements"]] == ["must", "must", "should"]
    assert state["spec"]["requirements"][1]["statement"].startswith("Free delivery: As an owner, I want")
    assert scenarios(state)["R1-S1"][1:] == ("the cart opens", "the shop SHALL show the fee")
    assert scenarios(state)["R1-S2"][2].endswith("estimates:\n- the lowest fee\n- the highest fee")
    assert {name: task["scenario_refs"] for name, task in tasks.items()} == {
        "T1": ["R1-S1"],
        "T2": ["R1-S2"],
        "T2.1": ["R1-S2"],
        "T2.2": ["R1-S1"],
        "T3": [],
        "T3.1": ["R2-S1", "R2-S2"],
    }
    assert waits(tasks) == {"T2": ["T2.1"], "T3": ["T3.1"], "T3.1": ["T2.1"]}
    assert (tasks["T1"]["title"], tasks["T2.1"]["status"]) == ("Add the fee table", "in_progress")
    assert "Ask the designer" in tasks["T2"]["description"]
    assert "optional" in tasks["T2.2"]["context"]
    assert {"task 3.1 cites the requirement 9.9, which is not in the source; link dropped", "not read: design.md"} < {
        *answer["notes"]
    }


def test_kiro_in_chinese_with_waves(project):
    story = "**用户故事\uff1a** 作为买家\uff0c我想看到运费。"
    project.write(".kiro/specs/a/requirements.md", f"### 需求 1\uff1a运费\n\n{story}\n\n1. 应显示运费\n3. 应显示总价\n")
    graph = '```json\n{"waves": [{"id": 0, "tasks": ["2"]}, {"id": 1, "tasks": ["1"]}]}\n```\n'
    project.write(
        ".kiro/specs/a/tasks.md", f"- [ ] 1. 显示\n  - _需求\uff1a1.3_\n- [ ] 2. 建表\n  - _依赖: 1.1_\n\n{graph}"
    )
    _, state, tasks = imported(project)
    assert state["spec"]["requirements"][0]["statement"] == "运费: 作为买家\uff0c我想看到运费。"
    assert [scenarios(state)[name][2] for name in tasks["T1"]["scenario_refs"]] == ["应显示总价"]
    assert (tasks["T2"]["scenario_refs"], waits(tasks)) == ([], {"T1": ["T2"]})


def test_two_kiro_specs_make_two_scopes(project):
    for name in ("a", "b"):
        project.write(f".kiro/specs/{name}/requirements.md", "## Requirements\n\n- It must sell.\n")
    assert ".kiro/specs/a, .kiro/specs/b" in project.refused("INVALID_INPUT", "import", ".")["message"]
    answers = [project.ok("import", f".kiro/specs/{name}") for name in ("a", "b")]
    assert [(answer["scope"], answer["added"]) for answer in answers] == [("a", ["R1"]), ("b", ["R1"])]


def test_spec_kit_keeps_lists_tasks_in_headings_and_order_and_asks_nothing_of_the_template(project):
    write(project, SOURCES["speckit"])
    answer, state, tasks = imported(project)
    assert state["spec"]["requirements"][2]["statement"].endswith("- 4 euros within the city\n- 9 euros elsewhere")
    assert scenarios(state)["US1-S1"][2] == "it shows the fee the total"
    keys = ("acceptance_criteria", "files_to_touch", "parallel", "scenario_refs")
    assert [tasks["T003"][key] for key in keys] == [["The cart shows it"], ["src/cart.py"], True, ["US1-S1"]]
    assert waits(tasks) == {
        "T003": ["T001", "T002"],
        "T004": ["T001", "T002"],
        "T005": ["T001", "T002", "T004"],
        "T006": ["T003", "T004", "T005"],
    }
    assert answer["nextAction"] == "execute_task"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Tests (T001-T002) before code (T003)", {"T003": ["T001", "T002"]}),
        ("T001 \u2192 T002 -> T003", {"T002": ["T001"], "T003": ["T002"]}),
        ("**T002**: Depends on T003 - BLOCKS T001", {"T001": ["T002"], "T002": ["T003"]}),
        ("T003 requires T001 (can run in parallel with T002)", {"T003": ["T001"]}),
        ("T003 does not depend on T001", {}),
        ("T001 and T002 can run in parallel", {}),
    ],
)
def test_order_in_a_section_of_its_own(project, line, expected):
    project.write("specs/1/tasks.md", f"- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C\n\n## Order\n\n- {line}\n")
    answer, _, tasks = imported(project)
    assert waits(tasks) == expected
    assert answer["notes"][0].startswith("only order and links" if expected else "not imported")


def test_stated_order_outranks_that_of_the_phases(project):
    phases = "## Phase 1: A\n\n**Depends on**: Phase 2\n\n- [ ] T001 A\n\n## Phase 2: B\n\n- [ ] T002 B\n"
    project.write("specs/1/tasks.md", f"# Tasks\n\n{phases}")
    assert waits(imported(project)[2]) == {"T001": ["T002"]}


@pytest.mark.parametrize(
    ("story", "steps", "colon"),
    [
        ("Historia de usuario 1 - Ver (Prioridad: P2)", "**Dado** a, **Cuando** b, **Entonces** c", ": "),
        ("用户故事1\uff1aVer\uff08优先级\uff1aP2\uff09", "**假设** a\uff0c**当** b\uff0c**那么** c", "\uff1a"),
    ],
)
def test_a_translated_spec_kit_feature(project, story, steps, colon):
    needs = f"- **FR-001**{colon}系统SHOULD显示\n- **FR-002**{colon}Cobra\n"
    project.write("specs/1/spec.md", f"# Envío\n\n## Uno\n\n### {story}\n\nTexto.\n\n1. {steps}\n\n## Dos\n\n{needs}")
    listed = "- [ ] T001 Uno\n- [ ] T002 Dos\uff08依赖 T001\uff09\n\n## Fase 2: Fin\n\n- [ ] T003 Tres\n"
    project.write("specs/1/tasks.md", f"# Tareas\n\n## Fase 1: {story}\n\n{listed}")
    _, state, tasks = imported(project)
    assert [(need["id"], need["statement"], need["priority"]) for need in state["spec"]["requirements"]] == [
        ("US1", "Ver: Texto.", "should"),
        ("FR-001", "系统SHOULD显示", "should"),
        ("FR-002", "Cobra", "must"),
    ]
    assert (scenarios(state), tasks["T001"]["scenario_refs"]) == ({"US1-S1": ("a", "b", "c")}, ["US1-S1"])
    assert waits(tasks) == {"T002": ["T001"], "T003": ["T001", "T002"]}


def test_a_translated_openspec_change(project):
    change = "openspec/changes/a"
    project.write(f"{change}/proposal.md", "## 为什么\n\n买家想知道。\n\n## 变更内容\n\n- 显示运费\n")
    project.write(
        f"{change}/specs/b/spec.md", "### 需求\uff1a运费\n应显示。\n#### 场景\uff1a市内\n- **当** a\n- **那么** b\n"
    )
    project.write(f"{change}/tasks.md", "- [ ] 1.1 显示\n")
    _, state, tasks = imported(project)
    assert (state["objective"], state["successCriteria"]) == ("买家想知道。", ["显示运费"])
    assert [scenarios(state)[name] for name in tasks["T1.1"]["scenario_refs"]] == [("市内", "a", "b")]


def test_history_problems_and_advice_are_no_requirements(project):
    write(project, SOURCES["document"])
    _, state, _ = imported(project)
    statements = [need["statement"] for need in state["spec"]["requirements"]]
    assert statements == ["The shop must show the fee.\n- in euros", "As a buyer, I want to pay by card."]
    assert not [question for question in state["spec"]["openQuestions"] if "lines" in question]


@pytest.mark.parametrize(
    ("name", "facts"),
    [
        ("kiro", [".kiro/specs/fees/tasks.md", "Show the fee", "Keep to the cart's style", "the lowest fee"]),
        ("speckit", ["specs/001-fees/tasks.md", "Lay the ground.", "MUST log each fee"]),
        ("openspec", ["openspec/changes/fees/tasks.md", "1. Fee display", "it shows 4 euros"]),
        ("taskmaster", [".taskmaster/tasks/tasks.json", "Export invoices", "semicolon"]),
        ("backlog", ["backlog/tasks/task-1 - Fee.md", "1. The cart shows the fee", "Rounding may differ"]),
        ("beads", [".beads/issues.jsonl", "Only with a coupon."]),
    ],
)
def test_the_first_brief_has_the_file_the_parent_and_the_requirement(project, name, facts):
    write(project, SOURCES[name])
    project.ok("import", ".")
    brief = project.text("next")
    assert [fact for fact in facts if fact not in brief] == []


def test_order_that_needs_too_many_links_is_named_and_the_tasks_are_kept(project):
    phases = (f"## Phase {p}\n\n" + "".join(f"- [ ] T{p}{n:03} Do\n" for n in range(350)) for p in (1, 2))
    project.write("specs/1/tasks.md", "# Tasks\n\n" + "\n".join(phases))
    answer = project.ok("import", ".", "--dry-run")
    assert (answer["source"]["tasks"], "more than 100000 links" in answer["notes"][0]) == (700, True)
