"""A person at the live board, in a real browser."""

import pytest
from playwright.sync_api import expect

from kyro.web.pages import MENU
from tests.running import job, until
from tests.support import task
from tests.web.browsing import press, serving

pytestmark = pytest.mark.slow

WORK = {"implementer": "touch T1.txt", "checker": ":"}


def test_the_token_leaves_the_address_and_a_reload_still_works(project, server, visit):
    project.plan()
    page = visit()
    assert server.token not in page.url
    page.reload()
    expect(page.locator("h1")).to_have_text("First")


def test_a_cli_write_shows_and_a_half_typed_answer_survives_it(project, visit):
    project.plan()
    project.ok("clarify", "--question", "Which units?")
    page = visit()
    page.get_by_label("Your answer").fill("Met")
    project.ok("debt", "add", "--title", "Slow")
    expect(page.locator("nav .count")).to_have_text("1")
    page.keyboard.type("ric\n")
    expect(page.get_by_label("Your answer")).to_have_count(0)
    assert project.state()["clarifications"][0]["a"] == "Metric"


def test_a_pass_keeps_the_waiver_and_the_reviewers_name(project, review):
    review.get_by_label("Acting as").fill("tester")
    review.get_by_text("Waive a criterion").click()
    review.get_by_label("2. It prints.").fill("No printer.")
    press(review, "Pass")
    expect(review.locator(".criteria .badge")).to_have_text(["met", "waived"])
    verdict = project.task("T1")["verdict"]
    assert (verdict["by"], verdict["waived_criteria"][0]["reason"]) == ("tester", "No printer.")


def test_a_critical_finding_cannot_pass_but_sends_the_task_back(project, review):
    review.get_by_label("Severity").select_option("Critical")
    review.get_by_label("Finding").fill("It loses a cent.")
    press(review, "Pass")
    expect(review.locator("output")).to_contain_text("critical")
    press(review, "Send back")
    expect(review.locator(".verdict")).to_contain_text("It loses a cent.")
    assert project.task("T1")["verdict"]["result"] == "fail"


def test_a_pass_is_refused_once_the_files_have_changed(project, visit):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made.", "--file", "README.md")
    page = visit("task", "T1@1")
    project.write("README.md", "Another shop.\n")
    press(page, "Pass")
    expect(page.locator("output")).to_contain_text("README.md")
    assert project.task("T1")["verdict"] is None


def test_a_policy_that_wants_confirmation_is_asked_and_obeyed(project, review):
    project.policy(operations={"review_task": {"level": "confirm"}})
    review.once("dialog", lambda dialog: dialog.dismiss())
    press(review, "Pass")
    expect(review.locator("form:not([aria-busy]) output")).to_have_text("Not confirmed, so nothing changed.")
    assert project.task("T1")["verdict"] is None
    review.once("dialog", lambda dialog: dialog.accept())
    press(review, "Pass")
    expect(review.locator(".verdict")).to_contain_text("pass")


@pytest.mark.parametrize("place", [("sprint", ""), ("task", "T1@1")])
def test_a_blocked_task_is_unblocked_with_a_reason(project, visit, place):
    project.plan()
    project.ok("record-evidence", "T1", "--status", "blocked", "--summary", "No key.")
    page = visit(*place)
    page.get_by_label("Why T1 can go on").fill("The key came.")
    press(page, "Unblock")
    expect(page.locator(".callout")).to_have_count(0)
    assert project.task("T1")["unblocks"][0]["reason"] == "The key came."


def test_debt_is_deferred_to_a_later_sprint(project, debt):
    debt.get_by_label("Why it can wait").fill("Few users.")
    debt.get_by_label("to sprint").fill("3")
    press(debt, "Defer")
    expect(debt.locator("summary")).to_contain_text("due in sprint 3")
    assert project.state()["debt"][0]["status"] == "deferred"


def test_escalated_debt_offers_only_the_priorities_above(project, debt):
    press(debt, "Raise to high")
    expect(debt.get_by_role("button", name="Raise to")).to_have_text(["Raise to critical"])
    assert project.state()["debt"][0]["priority"] == "high"


def test_resolved_debt_is_no_longer_owed(debt):
    press(debt, "Resolve")
    expect(debt.get_by_text("Nothing is owed")).to_be_visible()


def test_a_write_goes_to_the_scope_that_was_switched_to(project, visit):
    project.plan(scope="shop")
    project.plan(scope="blog")
    page = visit("debt")
    page.get_by_label("Scope").select_option("blog")
    expect(page.locator(".above")).to_have_text("Blog")
    page.get_by_label("What is owed").fill("Slow")
    press(page, "Add")
    expect(page.locator("summary")).to_contain_text("Slow")
    assert (len(project.state("blog")["debt"]), project.state("shop")["debt"]) == (1, [])


def test_keys_filter_the_tasks_and_open_one(project, visit):
    project.plan(task("T1"), task("T2", title="Add tax"), task("T3", title="Round tax"))
    page = visit()
    page.keyboard.type("ftax")
    for key in ("Escape", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("T2 · Add tax")


def test_keys_reach_every_view_and_search(project, visit):
    project.plan()
    page = visit()
    for number, view in enumerate(MENU, 1):
        page.keyboard.press(str(number))
        expect(page.locator(".view")).to_have_attribute("data-view", view)
    page.keyboard.type("T1\n")
    expect(page.locator("a.row")).to_contain_text("Do T1")


def test_keys_show_the_help_and_choose_a_theme_that_lasts(project, visit):
    page = visit(color_scheme="light")
    page.keyboard.type("t?")
    expect(page.locator("#keys")).to_be_visible()
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_an_empty_folder_says_how_to_begin_and_shows_the_first_plan(bare, visit):
    page = visit()
    expect(page.locator(".empty")).to_contain_text("kyro init")
    bare.ok("init")
    bare.plan()
    expect(page.locator(".card")).to_contain_text("Do T1")


def test_a_damaged_file_is_named_until_it_is_mended(project, visit):
    project.plan()
    whole = project.sprint_file().read_bytes()
    project.sprint_file().write_bytes(whole[:200])
    page = visit()
    expect(page.locator(".callout")).to_contain_text("scopes/shop/sprint.json")
    project.sprint_file().write_bytes(whole)
    expect(page.locator(".card")).to_contain_text("Do T1")


def test_a_page_whose_server_stopped_says_so(project, visit):
    with serving(project) as own:
        page = visit(url=own.url)
    expect(page.locator("#notice")).to_contain_text("Kyro has stopped")


def test_a_report_opened_as_a_file_shows_every_view_and_searches(project, visit):
    project.plan(task("T1"), task("T2", title="Add tax"))
    project.ok("report", "--html", "out.html")
    page = visit(url=(project.root / "out.html").as_uri())
    for number, view in enumerate(MENU, 1):
        page.keyboard.press(str(number))
        expect(page.locator(".view:visible")).to_have_attribute("data-view", view)
    expect(page.locator("[type=search]:visible")).to_be_focused()
    page.keyboard.type("tax")
    page.locator("a.row:visible").click()
    expect(page.locator("h1:visible")).to_have_text("T2 · Add tax")
    expect(page.locator("form[data-verb]")).to_have_count(0)


def test_the_board_follows_a_live_run(project, crew, visit):
    project.plan(job("T1"))
    crew.script({f"{role} T1": [{"shell": f"{until(crew.folder / role)}; {work}"}] for role, work in WORK.items()})
    page = visit()
    running = crew.start()
    for role in WORK:
        expect(page.locator("#run")).to_contain_text(f"T1: {role}")
        (crew.folder / role).touch()
    assert running.wait() == 0
    expect(page.locator("#run")).to_have_count(0)
    expect(page.locator("[data-lane=passed]")).to_contain_text("Do T1")
