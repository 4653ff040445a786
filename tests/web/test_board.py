import pytest
from playwright.sync_api import expect

from kyro.web.pages import MENU
from tests.support import task
from tests.web.browsing import CHROMIUM, chromium, open_page, serving

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with chromium() as running:
        yield running


def test_a_person_answers_reviews_and_triages_while_the_cli_writes(project, browser):
    project.plan(task("T1", title=MARKUP))
    project.ok("record-evidence", "T1", "--summary", "Made.")
    project.ok("clarify", "--question", "Which units?")
    with serving(project) as server:
        page = open_page(browser, server.url)
        assert server.token not in page.url
        page.get_by_label("Your answer").fill("Met")
        project.ok("debt", "add", "--title", "Slow")
        expect(page.locator("nav .count")).to_have_text("1")
        page.keyboard.type("ric\n")
        expect(page.get_by_label("Your answer")).to_have_count(0)
        page.locator(".card", has_text=MARKUP).click()
        page.get_by_role("button", name="Pass").click()
        expect(page.locator(".verdict")).to_contain_text("user")
        page.keyboard.press("4")
        page.locator("summary", has_text="Slow").click()
        page.get_by_role("button", name="Resolve").click()
        expect(page.get_by_text("Nothing is owed")).to_be_visible()
        assert page.problems == []
    assert project.state()["clarifications"][0]["a"] == "Metric"
    assert project.task("T1")["verdict"]["result"] == "pass"


def test_the_report_shows_every_view_without_a_server(project, browser):
    project.plan(task("T1", title=MARKUP))
    project.ok("report", "--html", "out.html")
    project.refused("INVALID_INPUT", "report", "--html", "README.md")
    page = open_page(browser, (project.root / "out.html").as_uri())
    page.locator(".card", has_text=MARKUP).click()
    expect(page.locator("h1:visible")).to_contain_text(MARKUP)
    for number, view in enumerate(MENU, 1):
        page.keyboard.press(str(number))
        expect(page.locator(".view:visible")).to_have_attribute("data-view", view)
    assert "cannot be shown" not in page.content()
    assert page.problems == []
