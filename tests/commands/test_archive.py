import hashlib
import json
from copy import deepcopy

import pytest

from kyro.domain.versions.archive_content import markdown_digest
from tests.following import diagnoses
from tests.support import Project, task

STEM = ".agents/kyro/scopes/shop/archive/sprint-001-first"
MEMBERS = ("beforeClose", "intendedAfterClose", "projectScopeBefore", "projectScopeAfter")


def sha(data):
    return hashlib.sha256(data).hexdigest()


def canonical(value):
    return sha(json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode())


def on_disk(value):
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode()


def close(root, sprints=("first", "second")):
    project = Project(root)
    project.ok("init")
    project.plan(task("T1", title="Crème 日本語 🧺"), sprints=sprints)
    project.finish("T1")
    project.ok("close-sprint", "--summary", "Sold.", "--recommendation", "Sell more.", "--yes")
    return project


@pytest.fixture
def closed(tmp_path):
    return close(tmp_path)


def archived(project, suffix):
    return project.root / f"{STEM}{suffix}"


def edit_checkpoint(project, change):
    path = archived(project, ".checkpoint.json")
    checkpoint = json.loads(path.read_bytes())
    change(checkpoint)
    path.write_bytes(on_disk(checkpoint))


def test_every_digest_of_a_checkpoint_can_be_computed_from_the_format(closed):
    data, snapshot, story = (archived(closed, suffix).read_bytes() for suffix in (".checkpoint.json", ".json", ".md"))
    checkpoint = json.loads(data)
    assert data == on_disk(checkpoint)
    assert list(checkpoint) == [
        *("schemaVersion", "kind", "checkpointId", "createdAt", "identity", "close", "paths", *MEMBERS, "digests")
    ]
    assert checkpoint["checkpointId"] == sha(b"shop\x001\x00first")
    assert checkpoint["identity"] == {"scope": "shop", "sprintN": 1, "sprintSlug": "first"}
    assert checkpoint["paths"] == {"legacySnapshot": f"{STEM}.json", "narrative": f"{STEM}.md"}
    assert closed.sprint_file().read_bytes() == on_disk(checkpoint["intendedAfterClose"])
    assert snapshot == on_disk(checkpoint["beforeClose"]["activeSprint"])
    assert "# Sprint 1: First" in story.decode().splitlines()
    assert story.decode().split("## Objective")[1].split()[0] == "Deliver"
    members = {member: canonical(checkpoint[member]) for member in MEMBERS}
    assert checkpoint["digests"].pop("narrativeContent") == markdown_digest(story)
    assert checkpoint.pop("digests") == members | {"legacySnapshot": sha(snapshot), "narrative": sha(story)}
    commitment = checkpoint["intendedAfterClose"]["ledger"][-1].pop("checkpointSha256")
    assert commitment == canonical(checkpoint)


@pytest.mark.parametrize(("sprints", "route"), [(("first", "second"), "plan_sprint"), (("first",), "done")])
def test_the_state_after_a_close_can_be_rebuilt_from_the_state_before(tmp_path, sprints, route):
    checkpoint = json.loads(archived(close(tmp_path, sprints), ".checkpoint.json").read_bytes())
    after, rebuilt = checkpoint["intendedAfterClose"], deepcopy(checkpoint["beforeClose"])
    date, stem = checkpoint["createdAt"][:10], "archive/sprint-001-first"
    sprint = {"n": 1, "slug": "first", "outcome": "shipped"}
    files = {"archive": f"{stem}.md", "snapshot": f"{stem}.json", "checkpoint": f"{stem}.checkpoint.json"}
    commitment = {"checkpointSha256": after["ledger"][-1]["checkpointSha256"]}
    rebuilt["ledger"].append({**sprint, "closedAt": date, **files, "recommendations": ["Sell more."], **commitment})
    rebuilt["roadmap"]["sprints"][0]["state"] = "closed"
    rebuilt |= {"previousSprint": {**sprint, "summary": "Sold."}, "activeSprint": None}
    rebuilt |= {"status": "completed"} if route == "done" else {}
    assert checkpoint["close"]["note"]
    rebuilt["handoff"] |= {"nextAction": route, "lastUpdated": date, "note": checkpoint["close"]["note"]}
    assert rebuilt == after
    assert checkpoint["projectScopeAfter"] == {"id": "shop", "title": "Shop", "status": after["status"]}


def assert_corrupt(project, cause):
    assert project.run("doctor", "--artifacts").code == 1
    assert cause in "\n".join(diagnoses(project))


@pytest.mark.parametrize("suffix", [".md", ".json", ".checkpoint.json"])
@pytest.mark.parametrize("harm", ["edited", "emptied", "deleted"])
def test_doctor_fails_on_a_harmed_archive_file(closed, suffix, harm):
    path = archived(closed, suffix)
    assert diagnoses(closed) == []
    if harm == "deleted":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes().replace(b"T1", b"T9") if harm == "edited" else b"")
    assert_corrupt(closed, "CORRUPT")


@pytest.mark.parametrize("member", [*MEMBERS, "close", "identity", "paths"])
def test_doctor_fails_on_a_changed_checkpoint_member_even_with_a_matching_digest(closed, member):
    def change(checkpoint):
        checkpoint[member]["added"] = True
        checkpoint["digests"][member] = canonical(checkpoint[member])

    edit_checkpoint(closed, change)
    assert_corrupt(closed, "not the one that the ledger names")


def test_doctor_fails_on_a_changed_snapshot_even_with_a_matching_digest(closed):
    changed = archived(closed, ".json").read_bytes().replace(b"T1", b"T9")
    archived(closed, ".json").write_bytes(changed)
    edit_checkpoint(closed, lambda checkpoint: checkpoint["digests"].update(legacySnapshot=sha(changed)))
    assert_corrupt(closed, "snapshot")


@pytest.mark.parametrize("key", ["checkpoint", "checkpointSha256", "snapshot", "archive", "recommendations"])
def test_doctor_fails_on_a_ledger_entry_that_lost_a_key(closed, key):
    with closed.editing() as state:
        del state["ledger"][0][key]
    assert_corrupt(closed, "ledger entry")


def test_doctor_fails_on_a_rewritten_outcome(closed):
    with closed.editing() as state:
        state["ledger"][0]["outcome"] = "abandoned"
    assert_corrupt(closed, "ledger entry")


def test_doctor_names_the_archive_of_a_sprint_that_left_the_ledger(closed):
    with closed.editing() as state:
        state["ledger"].clear()
    assert "sprint-001-first.md" in "\n".join(diagnoses(closed))
