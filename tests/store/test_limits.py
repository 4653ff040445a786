"""Input past a stated limit is refused under a memory cap, and text from state never steers a terminal."""

import json
import os
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from kyro.commands import every_command
from kyro.domain.errors import KyroError
from kyro.store import jsonfile
from tests import calls, faults
from tests.faults import in_child, needs_fork
from tests.support import Project, scope_plan, sprint_plan, task

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    project.ok("init")
    return project


def capped_refusal(project, *words):
    def work():
        faults.cap_memory(300)
        return project.run(*words)

    result = in_child(work)
    assert result.code == 1, result
    assert len(result.err) < 20_000
    return result.err


def planned(*tasks):
    return json.dumps(scope_plan() | sprint_plan(*tasks))


@needs_fork
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b" " * (64 * 2**20 + 1), "larger than 64 MB"),
        (lambda: b'{"x":[' + b"[]," * 5_000_000 + b"0]}", "more than 2,000,000 values"),
        (lambda: b'{"x":[' + rb'"\\\"",[],{},' * 5_000_000 + b"0]}", "more than 2,000,000 values"),
        (lambda: ('["\u2022",' + "0," * 2_000_000 + "0]").encode("utf-16"), "more than 2,000,000 values"),
        (lambda: b'{"x":' * 101 + b"0" + b"}" * 101, "more than 100 levels"),
        (lambda: b"[" * 1_000_000, "more than 100 levels"),
        (lambda: b'{"x":' + b"9" * 100_000 + b"}", "digits"),
        (lambda: json.dumps(scope_plan(successCriteria=[0] * 1_000_000)), "successCriteria[0]"),
        (lambda: planned(*[task("T1")] * 20_001), "more than 20000"),
        (lambda: planned(task("T1", checks=["true"] * 51)), "more than 50"),
        (lambda: planned(task("T1", acceptance_criteria=["It works."] * 201)), "more than 200"),
        (lambda: planned(task("T" * 101)), "tasks[0].id"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_plan_past_a_limit_is_refused(project, content, cause):
    file = project.write("plan.json", content())
    assert cause in capped_refusal(project, "plan", "--from", "plan.json")
    file.unlink()


@needs_fork
@pytest.mark.parametrize("verb", ["plan --from", "import"])
def test_an_input_that_never_ends_is_refused(project, verb):
    (project.root / "endless.md").symlink_to("/dev/zero")
    assert "endless.md" in capped_refusal(project, *verb.split(), "endless.md")


@needs_fork
def test_a_plan_may_come_through_a_pipe_that_the_caller_names(project):
    reading, writing = os.pipe()
    os.write(writing, planned().encode())
    os.close(writing)
    assert project.ok("plan", "--from", f"/dev/fd/{reading}")["nextTaskId"] == "T1"
    os.close(reading)


def test_state_nested_to_the_limit_survives_a_write(project):
    project.plan()
    nested = json.loads("[" * 99 + "]" * 99)
    with project.editing() as state:
        state["theirs"] = nested
    project.ok("debt", "add", "--title", "New")
    assert project.state()["theirs"] == nested


TRICKY_TEXT = st.text('\\",[]{}a', max_size=6)
VALUES = st.recursive(
    st.integers(0, 9) | TRICKY_TEXT, lambda inner: st.lists(inner) | st.dictionaries(TRICKY_TEXT, inner), max_leaves=12
)


@settings(max_examples=50, derandomize=True, deadline=None, database=None)
@given(st.dictionaries(TRICKY_TEXT, VALUES, min_size=1), st.integers(1, 9))
@example({"": [0] * 99}, 9)
def test_a_write_and_a_read_refuse_at_the_same_count_of_values(document, piece_bytes):
    count, data = sum(len(one) for level in jsonfile.levels(document) for one in level), jsonfile.encode(document)
    for shortest in (jsonfile.SHORTEST_VALUE, jsonfile.SHORTEST_ENCODED_VALUE):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(jsonfile, "PIECE_BYTES", piece_bytes)
            patch.setattr(jsonfile, "MAX_VALUES", count)
            jsonfile.require_within_limits(data, "it", shortest)
            patch.setattr(jsonfile, "MAX_VALUES", count - 1)
            with pytest.raises(KyroError, match="holds more than"):
                jsonfile.require_within_limits(data, "it", shortest)


def test_commas_in_text_are_not_values(project):
    project.plan()
    with project.editing() as state:
        state["theirs"] = "1," * (jsonfile.MAX_VALUES + 1)
    project.ok("debt", "add", "--title", "New")
    project.ok("doctor")


def test_a_long_chain_of_tasks_is_planned_and_drawn(project):
    project.plan(task("T0"), *(task(f"T{n + 1}", depends_on=[f"T{n}"]) for n in range(1500)))
    assert "T1500" in project.text("why", "T1500")
    assert project.ok("graph")


def test_no_output_passes_on_a_terminal_escape(tmp_path):
    project = calls.furnish(Project(tmp_path / "marked"), "Old\x1b]0;title\x07\x1b[2J\x9b1A\r\x08\u202e text")
    lines = [line.split() for line in (*calls.READS, "undo", "qa", "verify", "start T1 -v", "review T1 --verdict pass")]
    for name, command in every_command().items():
        lines += [[name, *(["T1"] * (name == "why")), "--format", view] for view in command.formats if name != "diff"]
    lines += [line.split() for line in (calls.RECORD, f"{calls.PASS} --checked-criterion 9", calls.PASS, calls.CLOSE)]
    said = "".join("".join(project.run(*words, *more)[1:]) for words in lines for more in ([], ["--json"]))
    said += project.spawn("hook", "SessionStart", stdin="{}").out
    assert said.count("title") > 20
    assert not re.findall(r".{0,40}[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", said)
    [narrative] = project.home.glob("scopes/shop/archive/*.md")
    assert not re.findall(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", narrative.read_text(encoding="utf-8"))
