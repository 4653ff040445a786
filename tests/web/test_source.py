"""A task's page shows its diff and its checks' output, and nothing else of the user's files."""

import pytest
from playwright.sync_api import expect

from tests.support import task

pytestmark = pytest.mark.slow

KEY = "ghp_" + "a1B2" * 9


def record(project, check="true"):
    project.plan(task("T1", checks=[check]))
    return lambda: project.ok("record-evidence", "T1", "--summary", "Made.")


def test_the_diff_and_the_output_stand_beside_the_criteria_as_text(project, visit):
    done = record(project, "cat README.md")
    project.write("README.md", "A <script>shop</script>.\n")
    done()
    page = visit("task", "T1@1")
    expect(page.locator(".diff .removed")).to_contain_text("A shop.")
    expect(page.locator(".diff .added")).to_contain_text("A <script>shop</script>.")
    expect(page.locator(".printed")).to_have_text("A <script>shop</script>.")
    criteria, diff = (page.locator(part).bounding_box() for part in (".criteria", ".diff"))
    assert criteria["x"] + criteria["width"] < diff["x"]


def test_the_diff_is_of_the_recorded_work_after_later_edits_and_the_close(project, server):
    done = record(project)
    project.write("README.md", "A bakery.\n")
    done()
    project.ok("review", "T1", "--verdict", "pass")
    project.commit()
    project.ok("close-sprint", "--yes")
    project.write("README.md", "A garage.\n")
    page = server.view("task", "T1@1")
    assert "A bakery." in page
    assert "A garage." not in page


def test_secrets_are_masked_in_the_diff_and_the_output(project, server):
    project.write("settings.txt", f"the key is {KEY}\n")
    project.commit()
    done = record(project, "git show HEAD:settings.txt")
    project.write("settings.txt", "It is in the environment now.\n")
    done()
    page = server.view("task", "T1@1")
    assert page.count("the key is") == 2
    assert KEY not in page


@pytest.mark.parametrize("path", [".env", "link", "folder/private", "../private", "{outside}/private", ".git/private"])
def test_evidence_cannot_make_the_board_show_another_file(project, server, tmp_path, path):
    project.write(".gitignore", ".env\n")
    record(project)()
    for file in (
        tmp_path / "private",
        project.root.parent / "private",
        project.root / ".git/private",
        project.root / ".env",
    ):
        file.write_text("Not for the board.\n")
    (project.root / "link").symlink_to(tmp_path / "private")
    (project.root / "folder").symlink_to(tmp_path)
    with project.editing() as state:
        state["activeSprint"]["phases"][0]["tasks"][0]["evidence"]["files_changed"] = [path.format(outside=tmp_path)]
    page = server.view("task", "T1@1")
    assert "Not for the board." not in page
    assert "git ignores it" in page or "not among the workspace" in page


def test_no_diff_program_of_the_repository_is_run(project, server):
    project.write(".gitattributes", "* diff=own\n")
    project.commit()
    done = record(project)
    project.write("README.md", "A bakery.\n")
    done()
    for setting in ("diff.own.textconv", "diff.own.command", "diff.external"):
        project.git("config", setting, "touch ran; cat")
    assert "A bakery." in server.view("task", "T1@1")
    assert not (project.root / "ran").exists()


@pytest.mark.parametrize(("flags", "copies"), [((), 0), (("--source",), 2)])
def test_a_report_holds_source_and_output_only_when_asked(project, flags, copies):
    done = record(project, "cat README.md")
    project.write("README.md", "A bakery.\n")
    done()
    project.ok("report", "--html", "out.html", *flags)
    assert (project.root / "out.html").read_text().count("A bakery.") == copies


def test_a_deleted_file_is_told_from_an_emptied_one(project, server):
    done = record(project)
    (project.root / "README.md").unlink()
    done()
    assert "The file was deleted." in server.view("task", "T1@1")
