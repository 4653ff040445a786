import json

import pytest
from markdown_it import MarkdownIt

from kyro.views import markdown
from tests.support import task

HOSTILE = ["<img src=x>", "[a](b) ![c](d)", "# a", "__a__ *b* ~~c~~", "1. a", "---", "a\n\n> b", "a | b", "&lt; \\"]


def test_a_close_runs_each_command_once_and_archives_the_sprint(project):
    project.ok("check", "add", "--run", "echo final", "--on", "close")
    project.plan(task("T1", checks=["true"]), task("T2", checks=["true"]))
    project.finish("T1")
    project.finish("T2")
    sprint, before = project.state()["activeSprint"], project.snapshot()
    project.ok("close-sprint", "--dry-run")
    assert project.snapshot() == before
    data = project.ok("close-sprint", "--yes")
    assert [run["command"] for run in data["runs"]] == ["true", "echo final"]
    assert json.loads((project.root / data["snapshot"]).read_bytes()) == sprint
    assert (data["outcome"], data["nextAction"]) == ("shipped", "done")
    project.refused("NO_ACTIVE_SPRINT", "close-sprint", "--yes")


def test_a_close_lists_what_no_review_saw_but_not_what_a_check_wrote(project):
    project.ok("check", "add", "--run", "echo x >> report.txt", "--on", "close")
    project.plan()
    project.finish("T1")
    project.write("late.py", "x")
    assert project.ok("close-sprint", "--yes")["unreviewedFiles"] == ["late.py"]


def test_the_narrative_tells_what_was_checked_sent_back_and_learned(project):
    project.plan(task("T1", checks=["true"]), task("T2"))
    project.write("cart.py", "x")
    project.ok("record-evidence", "T1", "--summary", "A first try.")
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:It loses <b>items</b>.")
    project.finish("T1", "--run", "echo mine")
    project.finish("T2")
    project.ok("debt", "add", "--title", "No | refunds")
    data = project.ok("close-sprint", "--yes", "--learning", "Test early!")
    story = (project.root / data["narrative"]).read_text()
    for text in ("1 checked, 1 claimed", "**Checked** by `true`.", r"\<b\>", r"No \| refunds", "Test early!"):
        assert text in story
    assert "Sent back by checker in review 1" in story
    assert data["nextAction"] == "await_scope_completion"


@pytest.mark.parametrize("text", HOSTILE)
def test_markdown_in_a_users_text_stays_text(text):
    opening, inline, _ = MarkdownIt().enable(["table", "strikethrough"]).parse(markdown.text(text))
    assert opening.type == "paragraph_open"
    assert [(token.type, token.content) for token in inline.children] == [("text", " ".join(text.split()))]
