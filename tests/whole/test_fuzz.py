"""Kyro's own parsers on seeded, mangled input: an answer or a refusal, and never a crash or a search without end."""

import json
import random
import re
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from kyro.domain import moments
from kyro.domain.errors import KyroError
from kyro.domain.model import Act
from kyro.domain.plan.questions import markers_in
from kyro.domain.records import decision_log, decisions
from kyro.domain.sprint import review, rounds
from kyro.hooks.guard import decide
from kyro.hooks.tool_call import ToolCall
from kyro.hosts.runners.answers import last_object
from kyro.store import conflicts
from kyro.views import markdown
from tests import calls
from tests.faults import in_child, needs_fork
from tests.importers.test_import_formats import DOCUMENT, SPEC, TASKS
from tests.support import Project, task

ODD_TEXT = [
    *"\n\t\r\0 :;|&<>()[]{}`'\"\\#*-./,%$=²٣İ\ufeff\u2028😀",
    "::",
    "<<E\n",
    "9" * 30,
    "9" * 5000,
    "---\n",
    "- [ ] ",
]
ODD_VALUES = [None, True, 0, -1, 1.5, 2**70, "", "²", "T1", "../x", "\ud800", [], [None], [[]], {}, {"id": 1}]
NOW = datetime(2026, 1, 31, tzinfo=UTC)


def mangled(rng, text):
    for _ in range(rng.randint(1, 4)):
        at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
        piece = rng.choice([rng.choice(ODD_TEXT), text[other : other + 20], ""])
        text = text[:at] + piece + text[at + rng.choice([0, 1, 8]) :]
    return text


def places(value):
    for key, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(child, dict | list):
            yield from places(child)


def mangled_json(rng, text):
    value = json.loads(text)
    parent, key = rng.choice(list(places(value)))
    if rng.random() < 0.2:
        del parent[key]
    elif isinstance(parent[key], str) and rng.random() < 0.6:
        parent[key] = mangled(rng, parent[key])
    elif isinstance(parent[key], list) and rng.random() < 0.6:
        parent[key] *= 2
    else:
        parent[key] = rng.choice(ODD_VALUES)
    return json.dumps(value)


def shell(command):
    return decide(ToolCall({"tool_name": "Bash", "tool_input": {"command": command}}))


def verdict(text):
    given = task("T1", acceptance_criteria=["Uses std::io.", "Works."], description="", context="")
    given |= {key: [] for key in ("files_to_touch", "depends_on", "scenario_refs")} | {"evidence": None}
    return review.draft_verdict(given, "pass", [], [text], [], Act("checker", "2026-01-31"))


PARSERS = {
    "shell": (shell, ["cd .agents/kyro && cat <<E > project.json\nx\nE\nsh -c 'kyro unblock T1' | tee archive"]),
    "time": (
        lambda text: moments.parse_span(text, NOW),
        ["2026-01-31 14:30:05.5+01:00", "3 days ago", "1st Jan 2026 2pm"],
    ),
    "finding": (review.parse_finding, ["critical: It fails."]),
    "waiver": (verdict, ["2::Not here.", "uses std::io.::Not here."]),
    "confidence": (decision_log.parse_confidence, ["0.85", "85 %", "high"]),
    "date": (decisions.parse_date, ["2026-01-31T10:00"]),
    "answer": (last_object, ['Done.\n```json\n{"status": "done", "files": [1]}\n```']),
    "marker": (markers_in, ["Ship [NEEDS CLARIFICATION: when?] it"]),
    "conflict": (
        lambda text: conflicts.unmarked(text.encode()),
        ["<<<<<<< a\n1\n||||||| b\n2\n=======\n3\n>>>>>>> c\n"],
    ),
    "comment": (markdown.comment_text, ["See `code` and @name #1"]),
    "failure": (lambda text: re.sub(rounds.INCIDENTAL, "", text), ["failed in 1.5 s at /tmp/a"]),
}
RUNS = ["a", "1", " ", "`a", "::", "<<a\n", "<<<<<<< a\n=======\n", "python;", "tmp", "{\n", "[NEEDS CLARIFICATION:"]


@pytest.mark.parametrize("name", PARSERS)
def test_mangled_text_is_read_or_refused(name):
    parse, samples = PARSERS[name]
    rng = random.Random(name)
    for sample in samples:
        parse(sample)
        for _ in range(300):
            with suppress(KyroError):
                parse(mangled(rng, sample))


@needs_fork
@pytest.mark.parametrize("name", PARSERS)
def test_a_long_run_of_one_thing_does_not_blow_up(name):
    """At this length, a search that starts again at each character outlasts the child's limit."""

    def work():
        for run in RUNS:
            with suppress(KyroError):
                PARSERS[name][0](run * (100_000 // len(run)) + "!.agents" * (name == "shell") + "!")
        return "ended"

    assert in_child(work) == "ended"


ISSUE = {"id": "b-1", "title": "One", "status": "closed", "priority": 1, "labels": ["a"], "close_reason": "Done"}
SUBTASKS = [{"id": 1, "title": "A", "status": "done"}, {"id": 2, "title": "B", "dependencies": [1]}]
SOURCES = {
    "specs/001-a/tasks.md": TASKS,
    "specs/001-a/spec.md": SPEC,
    "needs.md": DOCUMENT,
    "openspec/changes/a/tasks.md": "## 1. Core\n- [ ] 1.1 Index\n  - [x] 1.1.1 Stem\n",
    "backlog/tasks/task-1 - A.md": "---\nid: task-1\ntitle: A\ncreated_date: 2026-01-31\ndependencies: [task-2]\n---\n"
    "## Acceptance Criteria\n- [x] #1 Works\n",
    "tasks/tasks.json": json.dumps({"master": {"tasks": [{"id": 1, "title": "One", "subtasks": SUBTASKS}]}}),
    ".beads/issues.jsonl": json.dumps(ISSUE | {"dependencies": [{"type": "blocks", "depends_on_id": "b-2"}]}),
}
ROUNDS = 25


def assert_no_crash(project, name, sample, *words):
    rng, codes = random.Random(name), set()
    for _ in range(ROUNDS):
        given = mangled_json(rng, sample) if ".json" in name else mangled(rng, sample)
        project.write(name, given)
        result = project.run(*words)
        assert result.code in (0, 1), (given[:3000], result.err)
        codes.add(result.code)
    assert 0 in codes


@pytest.mark.parametrize("name", SOURCES)
def test_a_mangled_source_is_imported_or_refused(tmp_path, name):
    assert_no_crash(Project(tmp_path), name, SOURCES[name], "import", name.partition("/")[0], "--dry-run")


def test_mangled_answers_are_applied_or_refused(tmp_path):
    project = calls.furnish(Project(tmp_path))
    project.ok("clarify", "--question", "Units?")
    answer = {"target": {"text": "Units?"}, "answer": "Grams.", "requirements": [{"id": "R2", "statement": "Grams."}]}
    assert_no_crash(
        project, "a.json", json.dumps({"resolutions": [answer]}), "clarify", "--from", "a.json", "--dry-run"
    )


@pytest.mark.parametrize("side", ["base.json", "theirs.json"])
def test_a_mangled_side_is_merged_or_refused(tmp_path, side):
    project = calls.furnish(Project(tmp_path))
    project.write("base.json", project.sprint_file().read_bytes())
    project.finish("T1")
    ours = project.sprint_file().read_text()
    project.ok("add-emergent", "--title", "More", "--acceptance", "Works.")
    sample = project.write("theirs.json", project.sprint_file().read_bytes()).with_name(side).read_text()
    rng = random.Random(side)
    for _ in range(ROUNDS * 2):
        project.write(side, mangled_json(rng, sample))
        merged = project.write("ours.json", ours)
        result = project.run("merge-driver", "base.json", "ours.json", "theirs.json")
        assert result.code in (0, 1), result.err
        assert (result.code == 1) == (b"<<<<<<<" in merged.read_bytes()), result.err
