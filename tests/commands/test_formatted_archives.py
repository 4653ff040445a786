"""A formatter may change an archive's layout, but nothing may change what it says."""

import hashlib
import json

import pytest

from kyro.domain.versions.archive_content import markdown_digest, narrative_matches, same_content
from tests.following import diagnoses
from tests.support import task

ARCHIVE = ".agents/kyro/scopes/shop/archive/sprint-001-first"


@pytest.fixture
def closed(project):
    project.plan(task("T1", title="Crème 日本語", checks=["true"]))
    project.ok("debt", "add", "--title", "Slow | *very*")
    project.finish("T1")
    project.ok("close-sprint", "--summary", "Sold the lot.", "--yes")
    project.commit()
    return project


def replace(project, suffix, old, new):
    path = project.root / f"{ARCHIVE}{suffix}"
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def reformat(project, indent=4):
    for path in project.home.glob("scopes/shop/**/*.json"):
        path.write_text(json.dumps(json.loads(path.read_bytes()), indent=indent, sort_keys=True))
    replace(project, ".md", "|---|---|---|---|---|", f"| {'-' * indent} | ----- | --- | --- | --- |")
    replace(project, ".md", "| debt-1 |", "| debt-1    |")


def without_content_digest(project):
    path = project.root / f"{ARCHIVE}.checkpoint.json"
    checkpoint = json.loads(path.read_bytes())
    del checkpoint["digests"]["narrativeContent"]
    path.write_text(json.dumps(checkpoint))
    project.git("commit", "-qa", "--amend", "--no-edit")


@pytest.mark.parametrize("is_older", [False, True])
def test_a_change_of_layout_is_no_change(closed, is_older):
    if is_older:
        without_content_digest(closed)
    else:
        replace(closed, ".md", "Sold the lot.", "Sold\nthe lot.")
        replace(closed, ".md", "**shipped**", "__shipped__")
        replace(closed, ".md", "\n- ", "\n\n* ")
    reformat(closed)
    assert diagnoses(closed) == []
    for base in ("HEAD", "HEAD~1"):
        closed.ok("verify", "--base", base)
        assert closed.ok("diff", base)["history"] == []


@pytest.mark.parametrize("is_older", [False, True])
@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        (".md", "Sold the lot.", "Sold a lot."),
        (".md", "[x]", "[ ]"),
        (".md", "| open |", "| resolved |"),
        (".md", "## Debt", "[note]: hidden\n\n## Debt"),
        (".json", '"n": 1', '"n": true'),
        (".json", '"n": 1', '"n": 2, "n": 1'),
        (".checkpoint.json", "Sold the lot.", "Sold a lot."),
    ],
)
def test_a_change_of_content_is_caught_among_changes_of_layout(closed, is_older, suffix, old, new):
    if is_older:
        without_content_digest(closed)
    reformat(closed)
    replace(closed, suffix, old, new)
    assert "CORRUPT" in "\n".join(diagnoses(closed))
    assert f"sprint-001-first{suffix} was changed or removed" in closed.run("verify", "--base", "HEAD").out
    assert [row["detail"] for row in closed.ok("diff", "HEAD")["history"]] == [
        f"archive/sprint-001-first{suffix} was changed"
    ]


def test_an_archive_that_two_branches_formatted_differently_can_be_resolved(closed):
    for branch, indent in (("one", 4), ("other", 8)):
        closed.git("switch", "-qc", branch, "main")
        reformat(closed, indent)
        closed.commit()
    closed.git("merge", "one", check=False)
    assert closed.ok("resolve")["files"]
    assert diagnoses(closed) == []


def test_a_narrative_of_the_typescript_kyro_is_known_after_prettier():
    written = (
        b"---\ntitle: 'Ann''s'\nsprint: 1\n---\n\n# One\n\n**Evidence**:\n- Made.\n\n---\n#### T2\n\n---\n\n## End\n"
    )
    formatted = written.replace(b"'Ann''s'", b'"Ann\'s"').replace(b":\n-", b":\n\n-").replace(b"-\n####", b"-\n\n####")
    digests = {"narrative": hashlib.sha256(written).hexdigest()}
    assert narrative_matches(formatted, digests)
    for edited in (formatted.replace(b"Ann", b"Bea"), formatted.replace(b"Made", b"Lost")):
        assert not narrative_matches(edited, digests)
        assert not same_content("story.md", written, edited)


def test_the_digest_of_a_narrative_is_the_same_in_every_release():
    story = b"# One\n\n- [x] `a` \\*b\\* **c**\n\n| d |\n|---|\n| e |\n"
    assert markdown_digest(story) == "6ad2750d118c9cb33c19ba1c782286f5fa31e4e9acecd8b10b31505acd6f2b48"
