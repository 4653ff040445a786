import shutil

import pytest
from playwright.sync_api import expect

from tests.support import Project, repository, task
from tests.web.browsing import CHROMIUM, chromium, open_page, serving


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="package")
def server(folder):
    """One for all the tests: it keeps no state, and starting it takes longer than most of them."""
    with serving(Project(folder)) as running:
        yield running


@pytest.fixture
def bare(folder):
    """The served folder, emptied."""
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    return Project(folder)


@pytest.fixture
def project(bare):
    return repository(bare.root)


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Open a view of the board, or another address. A script error or a breach of the policy fails the test."""
    opened = []

    def open_view(view="sprint", item="", *, url=None, **looks):
        opened.append(open_page(browser, url or f"{server.url}&view={view}&item={item}", **looks))
        return opened[-1]

    yield open_view
    for page in opened:
        page.context.close()
        assert page.problems == []


@pytest.fixture
def review(project, visit):
    project.plan(task("T1", acceptance_criteria=["It adds.", "It prints."]))
    project.ok("record-evidence", "T1", "--summary", "Made.")
    return visit("task", "T1@1")


@pytest.fixture
def debt(project, visit):
    project.plan(sprints=("first", "second", "third"))
    project.ok("debt", "add", "--title", "Slow", "--note", "Seen at noon.")
    page = visit("debt")
    page.locator("summary", has_text="Slow").click()
    return page
