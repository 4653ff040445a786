"""A damaged file is an error that names the file and the place. It is never taken for an empty or default one."""

import json

import pytest

from tests.support import Project, find

FILES = ["scopes/shop/sprint.json", "project.json", "local.json", "policy.json"]
REVIEW = ("review", "T1", "--verdict", "pass")


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path)
    project.ok("init")
    project.plan()
    project.policy()
    project.ok("record-evidence", "T1", "--summary", "Made.")
    return project


def assert_named(project, code, name, place):
    message = project.refused(code, *REVIEW)["message"]
    assert f".agents/kyro/{name}" in message
    assert place in message
    doctor = project.run("doctor")
    assert doctor.code == 1
    assert place in doctor.out


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b"", "empty"),
        (b'{\n  "schemaVersion": 4,\n  "a', "line 3"),
        (b"{\n<<<<<<< HEAD\n=======\n>>>>>>> other\n}", "conflict markers"),
        (b'{\n"title": "cr\xe8me"}', "line 2"),
        (b'{"title": 1, "title": 2}', '"title" twice'),
        (b"```json\n{}\n```", "code fence"),
        (b"// Ours\n{}", "no comments"),
        (b'{"title": 1,\n}', "trailing comma"),
        (b'{"title": NaN}', "NaN"),
        (b'{"title": 1e999}', "1e999"),
        (b"\0" * 64, "line 1"),
        (b"[" * 100_000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_not_json_is_named(project, name, content, place):
    project.write(f".agents/kyro/{name}", content)
    assert_named(project, "INVALID_JSON", name, place)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("content", ["null", "[]"])
def test_a_file_that_holds_no_object_is_named(project, name, content):
    project.write(f".agents/kyro/{name}", content)
    assert_named(project, "INVALID_SPRINT_SHAPE" if "sprint" in name else "INVALID_PROJECT_STATE", name, "top level")


@pytest.mark.parametrize(
    ("name", "fields", "place"),
    [
        ("project.json", {"checks": [{"id": "tests", "on": ["task"]}]}, "checks[0].run"),
        ("project.json", {"schemaVersion": 5}, "schemaVersion: must be 4, not 5"),
        ("local.json", {"execution": {"delegationEnabled": "yes"}}, "execution.delegationEnabled"),
        ("policy.json", {"operations": {"review_task": {"level": "never"}}}, "operations.review_task.level"),
        ("policy.json", {"maker_checker": {"requireProve": True}}, "requireProve"),
        ("policy.json", {"makerChecker": {"requireProof": True}}, "makerChecker"),
    ],
)
def test_a_malformed_setting_is_named_by_its_place(project, name, fields, place):
    path = project.home / name
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))
    assert_named(project, "INVALID_PROJECT_STATE", name, place)


def test_a_malformed_task_is_named_by_its_place(project):
    with project.editing() as state:
        find(state, "T1")["status"] = "finished"
    assert_named(project, "INVALID_SPRINT_SHAPE", FILES[0], "activeSprint.phases[0].tasks[0].status")


@pytest.mark.parametrize("name", FILES)
def test_a_link_to_a_file_that_is_gone_is_not_taken_for_no_file(project, name):
    (project.home / name).unlink()
    (project.home / name).symlink_to("gone.json")
    assert_named(project, "INVALID_INPUT", name, "cannot read")


def test_half_a_trace_line_costs_only_that_line(project):
    with (project.home / "trace" / "shop" / "events.ndjson").open("ab") as trace:
        trace.write(b'{"v":1,"ts":"20')
    project.ok("debt", "add", "--title", "After the tear")
    assert "debt" in project.text("trace", "--tail", "1")
    assert "1 unreadable line" in project.text("doctor", "--artifacts")
