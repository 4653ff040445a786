"""What holds for every format: the way to a closed sprint, and the ways in which people save files."""

import json
import re

import pytest

from tests.importers.sources import SOURCES, imported, matrix, write
from tests.support import Project, sprint_plan, task

MATRICES = {
    "kiro": {"R1": ("claimed", ["T1", "T2", "T2.1", "T2.2"]), "R2": ("proven", ["T3.1"]), "R3": ("uncovered", [])},
    "speckit": {
        "US1": ("proven", ["T003"]),
        "US2": ("proven", ["T004", "T005"]),
        "FR-001": ("claimed", ["T001"]),
        "FR-002": ("proven", ["T002"]),
        "FR-003": ("uncovered", []),
    },
    "openspec": {"R1": ("proven", ["T1.1"]), "R2": ("uncovered", [])},
    "document": {"FR-1": ("proven", ["T1"]), "R1": ("uncovered", [])},
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_format_goes_to_a_closed_sprint_whose_matrix_is_true(project, name):
    write(project, SOURCES[name])
    project.ok("check", "add", "--run", "git --version")
    answer, _, tasks = imported(project)
    if name == "document":
        project.ok("clarify", "--question", "1", "--answer", "A could.")
        steps = ("--given", "a cart", "--when", "it opens", "--then", "it shows the fee")
        scenario = project.ok("scenario", "add", "--requirement", "FR-1", *steps)["id"]
        plan = sprint_plan(task("T1", scenario_refs=[scenario]), slug="prd")
        answer, tasks = project.ok("plan", "--from", "-", stdin=json.dumps(plan)), ["T1"]
    project.commit()
    assert "proven" not in {status for status, _ in matrix(project).values()}
    while answer["nextAction"] == "execute_task":
        answer = project.finish(answer["nextTaskId"])
    project.ok("close-sprint", "--yes")
    assert matrix(project) == MATRICES.get(name, {})
    closed = project.ok("analyze", "--matrix")["matrix"]["tasks"]
    assert {one["id"]: one["standing"] for one in closed} == dict.fromkeys(tasks, "passed")


SAVED = {
    "windows": lambda name, text: (name, "\ufeff" + text.replace("\n", "\r\n")),
    "blank lines": lambda name, text: (name, re.sub(r"\n(?= *(- |\d\. |#))", "\n\n\n", text) + "\n\n"),
    "capital file names": lambda name, text: (re.sub(r"\w+(?=\.(md|jsonl?)$)", lambda m: m[0].title(), name), text),
    "other case": lambda name, text: (name, re.sub(r"\[x\]|\] T0|\[US|\*\*(FR|Given|When|Then)", swapped, text)),
}


def swapped(match):
    return match[0].swapcase()


@pytest.mark.parametrize("name", SOURCES)
def test_files_as_people_save_them_give_the_same_plan(tmp_path, name):
    def plan(folder, files):
        project = Project(tmp_path / folder)
        write(project, files)
        _, state, tasks = imported(project)
        keys = ("title", "status", "description", "acceptance_criteria", "depends_on", "scenario_refs")
        return state["spec"], {name: [task[key] for key in keys] for name, task in tasks.items()}

    expected = plan("plain", SOURCES[name])
    for way, save in SAVED.items():
        assert plan(way, dict(save(*file) for file in SOURCES[name].items())) == expected, way
