import hashlib
import io
import json
import random
import shutil

import pytest
from markdown_it import MarkdownIt

from kyro.proof.fingerprint import CHUNK_BYTES, stream_digest
from kyro.views.diff import COMMENT
from tests.support import ROOT, Project, sprint_plan, task

TABLE = ("table", "thead", "tbody", "tr", "th", "td")
CHECK = "git --version"


def picked(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


def close(project):
    project.ok("close-sprint", "--yes")


def test_sprints_planned_and_closed_between_the_revisions_keep_their_own_tasks(project):
    project.plan(task("T1", checks=[CHECK]), task("T2"), sprints=("first", "second"))
    project.write("a.py", "a\n")
    project.ok("record-evidence", "T1", "--summary", "Made.", "--by", "maker")
    project.ok("review", "T1", "--verdict", "pass", "--by", "checker", "--waive-criterion", "1::Later.")
    project.ok("record-evidence", "T2", "--summary", "No.", "--disposition", "deferred", "--reason", "No time.")
    project.ok("record-qa", "--verdict", "pass", "--by", "auditor")
    close(project)
    project.ok("plan", "--from", "-", stdin=json.dumps(sprint_plan(slug="second")))
    project.finish("T1")
    project.commit()
    for found in (project.ok("diff", "HEAD~", "HEAD"), project.ok("diff", "HEAD~")):
        assert picked(found["finished"], "sprint", "id", "proof") == [(1, "T1", "proven"), (2, "T1", "claimed")]
        assert picked(found["sprints"], "change", "outcome") == [("closed", "partial"), ("planned", None)]
        assert picked(found["tasks"], "id", "standing") == [("T2", "deferred")]
        assert picked(found["qa"], "by", "void") == [("auditor", False)]
        assert picked(found["records"], "kind", "title") == [("debt", "Do T2")]
        assert found["history"] == found["unreviewedFiles"] == found["changes"] == []
    text = project.text("diff", "HEAD~")
    assert all(words in text for words in (f"check: {CHECK}", "no names were given", "checker: Later.", "No time."))


def test_a_pass_from_before_the_base_is_not_news_when_its_sprint_closes(project):
    project.plan(task("T1"), task("T2"))
    project.finish("T1")
    project.commit()
    project.finish("T2")
    close(project)
    found = project.ok("diff", "HEAD")
    assert (picked(found["finished"], "id"), found["voided"]) == ([("T2",)], [])


def test_hand_edits_show_with_the_passes_that_they_void(project):
    project.plan(task("T1", checks=[CHECK]), task("T2"))
    project.finish("T1")
    project.finish("T2")
    project.ok("record-qa", "--verdict", "pass")
    project.commit()
    with project.editing() as state:
        tasks = state["activeSprint"]["phases"][0]["tasks"]
        tasks[0].update(checks=[], acceptance_criteria=["Anything."])
        del tasks[1]
    found = project.ok("diff", "HEAD")
    changed = [("task:T1", "acceptance_criteria"), ("task:T1", "checks"), ("task:T2", "removed")]
    assert picked(found["changes"], "target", "field") == changed
    assert picked(found["voided"], "id", "standing") == [("T1", "in_review")]
    assert picked(found["qa"], "void") == [(True,)]
    assert f"removed: {CHECK}" in project.text("diff", "HEAD")


def test_a_check_dropped_in_a_sprint_that_began_after_the_base_shows(project):
    project.plan(task("T1", checks=[CHECK]))
    project.finish("T1")
    project.amend(tasks=[{"id": "T1", "checks": []}])
    assert f"check removed from T1: {CHECK}" in project.text("diff", "HEAD")
    assert picked(project.ok("diff", "HEAD")["voided"], "id") == [("T1",)]


def test_project_checks_rules_and_a_deleted_policy_show(project):
    project.ok("check", "add", "--run", CHECK)
    project.policy(maker_checker={"requireProof": True})
    project.commit()
    project.ok("check", "remove", "check-1")
    project.ok("rule", "add", "--rule", "Keep cents.", "--global")
    (project.home / "policy.json").unlink()
    found = project.ok("diff", "HEAD")
    assert picked(found["changes"], "target", "field") == [("check:check-1", "removed"), ("policy", "requireProof")]
    assert picked(found["records"], "scope", "title") == [(None, "Keep cents.")]


def test_code_counts_as_reviewed_only_at_the_content_that_passed(project):
    project.write("gone.py", "x\n")
    project.commit()
    project.plan(task("T1"), task("T2"))
    for name in ("kept.py", "edited.py"):
        project.write(name, "a\n")
    (project.root / "gone.py").unlink()
    project.finish("T1")
    project.write("waiting.py", "")
    project.ok("record-evidence", "T2", "--summary", "Made.")
    project.write("kept.py", "a\r\n")
    project.write("README.md", "A shop.\r\n")
    project.write("edited.py", "b\n")
    assert project.ok("diff", "HEAD")["unreviewedFiles"] == ["edited.py", "waiting.py"]
    project.commit()
    project.write("edited.py", "a\n")
    assert project.ok("diff", "HEAD~", "HEAD")["unreviewedFiles"] == ["edited.py", "waiting.py"]


def test_edits_to_closed_history_show_whenever_the_sprint_closed(project):
    project.plan()
    project.finish("T1")
    close(project)
    project.commit()
    story = project.home / "scopes/shop/archive/sprint-001-first.md"
    story.write_bytes(story.read_bytes().replace(b"\n", b"\r\n"))
    assert "Nothing to report." in project.text("diff", "HEAD")
    story.write_text("All was well.")
    assert picked(project.ok("diff", "HEAD~")["history"], "detail") == [("the narrative was changed",)]
    story.with_suffix(".json").unlink()
    with project.editing() as state:
        state["ledger"][0]["outcome"] = "partial"
    assert [row["detail"] for row in project.ok("diff", "HEAD")["history"]] == [
        "the ledger entry was changed (outcome)",
        "archive/sprint-001-first.json was removed",
        "archive/sprint-001-first.md was changed",
    ]
    assert "sprint-001-first.json is missing" in project.text("diff", "HEAD~")


def test_every_scope_shows_unless_one_is_named(project):
    project.plan()
    project.commit()
    project.plan(scope="blog")
    shutil.rmtree(project.home / "scopes/shop")
    assert picked(project.ok("diff", "HEAD")["scopes"], "scope", "change") == [("blog", "added"), ("shop", "removed")]
    assert picked(project.ok("diff", "HEAD", "--scope", "shop")["scopes"], "scope") == [("shop",)]
    project.refused("SCOPE_NOT_FOUND", "diff", "HEAD", "--scope", "wiki")


def test_a_workspace_in_a_subdirectory_is_compared_with_a_base_that_lacks_it(tmp_path):
    top = Project(tmp_path)
    top.git("init", "-q")
    top.commit()
    inner = Project(tmp_path / "apps" / "my shop")
    inner.write(".agents/kyro/project.json", '{"schemaVersion": 4}')
    inner.plan()
    inner.write("a.py", "a\n")
    inner.finish("T1")
    inner.write("b.py", "b\n")
    top.write("outside.py", "c\n")
    top.commit()
    for found in (inner.ok("diff", "HEAD~"), inner.ok("diff", "HEAD~..HEAD")):
        assert (picked(found["finished"], "id"), found["unreviewedFiles"]) == ([("T1",)], ["b.py"])


def test_three_dots_leave_out_what_the_base_did_since_and_a_shallow_clone_says_how_to_deepen(project, tmp_path):
    project.git("branch", "work")
    project.write("theirs.py", "a\n")
    project.commit()
    project.git("switch", "-q", "work")
    project.write("ours.py", "b\n")
    project.commit()
    assert project.ok("diff", "main...HEAD")["unreviewedFiles"] == ["ours.py"]
    direct = project.ok("diff", "main", "HEAD")
    assert direct["unreviewedFiles"] == ["ours.py", "theirs.py"]
    assert "main...HEAD" in direct["warnings"][0]
    project.git("clone", "-q", "--depth=1", "--no-single-branch", project.root.as_uri(), tmp_path / "clone")
    for revisions in ("origin/main...HEAD", "HEAD~"):
        assert "--unshallow" in Project(tmp_path / "clone").refused("INVALID_INPUT", "diff", revisions)["remedy"]


@pytest.mark.parametrize("revision", ["nowhere", "", "--output=made", "^HEAD", "HEAD...-p", "HEAD:README.md"])
def test_a_bad_revision_is_refused(project, revision):
    result = project.run("diff", "--format", "json", "--", revision)
    assert (result.code, json.loads(result.out)["error"]["code"]) == (1, "INVALID_INPUT")
    assert project.git("status", "--porcelain") == ""


def test_damage_is_refused_with_its_revision_and_spares_other_scopes(project):
    project.plan()
    project.plan(scope="blog")
    whole = project.sprint_file().read_bytes()
    project.sprint_file().write_text("{")
    assert "shop/sprint.json" in project.refused("INVALID_JSON", "diff", "HEAD")["message"]
    project.commit()
    project.sprint_file().write_bytes(whole)
    assert project.git("rev-parse", "HEAD")[:7] in project.refused("INVALID_JSON", "diff", "HEAD")["message"]
    assert project.ok("diff", "HEAD~", "HEAD", "--scope", "blog")["scopes"][0]["change"] == "added"


def test_format_json_is_the_envelope_and_nothing_is_written(project):
    project.plan()
    project.write("README.md", "Changed.\n")
    before = project.snapshot(), (project.root / ".git/index").read_bytes()
    assert project.run("diff", "HEAD", "--format", "json") == project.run("diff", "HEAD", "--json")
    assert project.run("diff", "--format=json") == project.run("diff", "--json")
    assert (project.snapshot(), (project.root / ".git/index").read_bytes()) == before


@pytest.mark.parametrize(
    "words",
    [
        "@team &#64;all #12 https://example.invalid www\x01.example.invalid",
        "<img src=x> <!-- [a](b) ![c](d) **bold** _it_ ~~x~~",
        "a | b\n\n# Heading\n|-|-|\n```",
        "`a`@b ``@c \\`@d` `\x01` <b>`",
    ],
)
def test_users_text_stays_text_in_markdown(project, words):
    project.plan(task("T1", title=words, acceptance_criteria=[words]))
    project.ok("record-evidence", "T1", "--summary", "Made.", "--by", words)
    project.ok("review", "T1", "--verdict", "pass", "--by", words, "--waive-criterion", f"1::{words}")
    project.ok("debt", "add", "--title", words)
    page = project.text("diff", "HEAD", "--format", "markdown")
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(page)
    inline = [child for token in tokens for child in token.children or []]
    assert {token.tag for token in tokens} == {"", "h2", "h3", "p", "ul", "li", *TABLE}
    assert sum(token.type == "td_open" for token in tokens) == sum(token.type == "th_open" for token in tokens)
    assert {child.type for child in inline} == {"text", "code_inline"}
    prose = " ".join(child.content for child in inline if child.type == "text")
    assert not any(live in prose for live in ("@", "#1", "://", "www."))
    assert "waived:" in prose


def test_a_huge_change_fits_a_comment_and_keeps_every_section(project):
    project.plan()
    project.finish("T1")
    with project.editing() as state:
        state["debt"] = [{"id": f"debt-{n}", "title": "<é" * 400} for n in range(500)]
    page = project.text("diff", "HEAD", "--format", "markdown")
    assert 40_000 < len(page.encode()) < 65_536
    assert all(words in page for words in ("Do T1", "rules (500)", "more; `--format text`"))


def test_random_text_never_leaves_its_line_or_comes_alive():
    pieces = [*"`\\@*_<>[]()|~&!# \n\x01a1", "``", "www.", "://", "<b>", "&#64;", "\x1b[0m", "\u202e"]
    chance, parser = random.Random(5), MarkdownIt("commonmark").enable("strikethrough")
    for _ in range(3000):
        words, command = ("".join(chance.choices(pieces, k=chance.randrange(12))) for _ in range(2))
        line = f"a {COMMENT.text(words)}: {COMMENT.code(command)} {COMMENT.text(words)} z"
        children = parser.parseInline(line)[0].children
        assert {child.type for child in children} == {"text", "code_inline"}, line
        assert not any("@" in child.content for child in children if child.type == "text"), line


def test_a_line_ending_split_between_chunks_does_not_count():
    start = b"a" * (CHUNK_BYTES - 1)
    assert stream_digest(io.BytesIO(start + b"\r\nb\r").read) == hashlib.sha256(start + b"\nb\r").hexdigest()


@pytest.mark.parametrize(
    "source", sorted(ROOT.parent.glob("shared/data/states/*/.agents")), ids=lambda p: p.parent.name
)
def test_state_from_the_typescript_kyro_is_compared_without_false_alarms(project, source):
    shutil.copytree(source, project.root / ".agents", dirs_exist_ok=True, copy_function=shutil.copyfile)
    project.commit()
    found = project.ok("diff", "HEAD~", "HEAD")
    assert found["scopes"][0]["change"] == "added"
    assert found["history"] == []
    assert "### Scopes" in project.text("diff", "HEAD~", "--format", "markdown")
    assert "Nothing to report." in project.text("diff", "HEAD")


def test_the_comment_opens_with_what_needs_a_person_and_then_has_a_row_for_each_task(project):
    project.write("tests/test_a.py", "def test_one():\n    assert 1\n\n\ndef test_two():\n    assert 2\n")
    project.ok("gate", "--forbid-path", "*.js")
    project.commit()
    project.plan(task("T1", checks=["test -f a.py"]), task("T2"))
    project.write("a.py", "a\n")
    project.finish("T1")
    project.write("tests/test_a.py", "def test_one():\n    assert 1\n")
    project.write("a.js", "x")
    project.ok("record-evidence", "T2", "--summary", "Made.")
    excuses = ("--waive-criterion", "1::Later.", "--override", "architecture_validation::Vendored.")
    project.ok("review", "T2", "--verdict", "pass", *excuses)
    project.write("stray.py", "b\n")
    page = project.text("diff", "HEAD", "--format", "markdown")
    headings = [line[4:].rpartition(" (")[0] for line in page.splitlines() if line.startswith("### ")]
    assert headings[:5] == [
        "Work that is not proven",
        "Tests changed or dropped",
        "Criteria waived",
        "Gates overridden",
        "Changed files that no review covers",
    ]
    assert "loses 1 test" in page
    rows = [line.split(" | ") for line in page.splitlines() if line.startswith("| `shop`")]
    assert [(row[1], row[2] != "none") for row in rows] == [("proven", True), ("claimed", False)]


@pytest.mark.parametrize(
    ("names", "who"), [((), "no names were given"), (("ana", "bo"), "made by ana, reviewed by bo")]
)
def test_default_names_are_not_published_as_two_people(project, names, who):
    project.policy(maker_checker={"requireSeparateChecker": True})
    project.plan()
    maker, checker = [("--by", name) for name in names] or [(), ()]
    project.ok("record-evidence", "T1", "--summary", "Made.", *maker)
    review = project.ok("review", "T1", "--verdict", "pass", *checker)
    assert who in project.text("diff", "HEAD")
    for answer in (review, project.ok("diff", "HEAD")):
        assert ("requireSeparateChecker" in " ".join(answer["warnings"])) == (not names)
