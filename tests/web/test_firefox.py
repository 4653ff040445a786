"""The board in Firefox. Playwright drives only its own build of it, so these tests use Selenium."""

import shutil

import pytest
from selenium.common import StaleElementReferenceException
from selenium.webdriver import ActionChains, Firefox, FirefoxOptions, FirefoxService, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from kyro.web.pages import MENU
from tests.support import task

pytestmark = pytest.mark.slow

FIREFOX, DRIVER = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")


@pytest.fixture(scope="module")
def firefox():
    if not (FIREFOX and DRIVER):
        pytest.skip("Firefox and geckodriver are not both on PATH")
    options = FirefoxOptions()
    options.binary_location = FIREFOX
    options.add_argument("--headless")
    with Firefox(options, FirefoxService(DRIVER)) as running:
        yield running


def shown(firefox, selector, text=""):
    """Wait for a visible element that holds the text, and return it."""

    def found(_):
        matches = firefox.find_elements(By.CSS_SELECTOR, selector)
        return next((match for match in matches if match.is_displayed() and text in match.text), False)

    return WebDriverWait(firefox, 20, 0.05, [StaleElementReferenceException]).until(found, f"no {selector} {text}")


def type_keys(firefox, keys):
    ActionChains(firefox).send_keys(keys).perform()


def test_a_review_survives_new_evidence_and_is_sent(project, server, firefox):
    project.plan()
    project.write("README.md", "A bakery.\n")
    project.ok("record-evidence", "T1", "--summary", "Made.")
    firefox.get(f"{server.url}&view=task&item=T1@1")
    shown(firefox, ".diff .added", "A bakery.")
    shown(firefox, "textarea").send_keys("It loses")
    project.ok("record-evidence", "T1", "--summary", "Made again.")
    seen = shown(firefox, "[data-acknowledge]")
    type_keys(firefox, " a cent.")
    seen.click()
    shown(firefox, "button", "Send back").click()
    shown(firefox, ".verdict")
    assert project.task("T1")["verdict"]["findings"][0]["detail"] == "It loses a cent."


@pytest.mark.parametrize("is_live", [True, False])
def test_keys_reach_every_view_and_a_search_hit_opens_its_record(project, server, firefox, is_live):
    project.plan(task("T1"), task("T2", depends_on=["T1"]))
    project.ok("debt", "add", "--title", "Slow start", "--note", "Seen at noon.")
    project.ok("report", "--html", "out.html")
    firefox.get("about:blank")
    firefox.get(server.url if is_live else (project.root / "out.html").as_uri())
    shown(firefox, "h1")
    for number, view in enumerate(list(MENU)[:-1], 1):
        type_keys(firefox, str(number))
        shown(firefox, f".view[data-view={view}]")
    type_keys(firefox, f"/start{Keys.ENTER}")
    shown(firefox, "a.hit", "Slow start").click()
    assert shown(firefox, ".named .prose").text == "Seen at noon."
