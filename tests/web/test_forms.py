"""The board's forms act on what the person saw, once, and keep what was typed."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import another_tab, press

pytestmark = pytest.mark.slow

CHANGED = "changed while you were reviewing"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def go_to(page, view):
    page.locator(f"nav [data-view={view}]").click()
    expect(page.locator(".view")).to_have_attribute("data-view", view)


def waive(page, label, reason):
    page.get_by_text("Waive a criterion").click()
    page.get_by_label(label).fill(reason)


def click_twice(page, target, between):
    """Double-click so slowly that the page changes under the pointer."""
    box = target.bounding_box()
    page.mouse.click(box["x"] + 8, box["y"] + 8)
    between()
    page.mouse.click(box["x"] + 8, box["y"] + 8)


@pytest.mark.parametrize("typed", ["", "Neat."])
def test_new_evidence_cannot_be_passed_until_it_is_seen(project, review, typed):
    review.get_by_label("Finding").fill(typed)
    project.ok("record-evidence", "T1", "--summary", "Made again.")
    expect(review.get_by_text(CHANGED)).to_be_visible()
    button(review, "Pass").dblclick(force=True)
    project.ok("debt", "add", "--title", "Slow")
    expect(review.locator("nav .count")).to_have_text("1")
    assert project.task("T1")["verdict"] is None
    press(review, "I have read it")
    press(review, "Pass")
    expect(review.locator(".verdict")).to_contain_text(typed or "pass")


def test_a_pass_that_is_sent_before_the_page_learns_of_new_evidence_is_refused(project, review):
    old = review.evaluate("shownRevision")
    review.route("**/board/revision", lambda route: route.fulfill(body=old))
    project.ok("record-evidence", "T1", "--summary", "Made again.")
    with review.expect_response("**/api/v1/review") as answer:
        press(review, "Pass")
    assert answer.value.json()["error"]["code"] == "REVIEW_REQUEST_DIVERGED"
    review.unroute("**/board/revision")
    expect(review.get_by_text(CHANGED)).to_be_visible()
    assert project.task("T1")["verdict"] is None


def test_a_draft_review_remembers_which_evidence_it_was_for(project, review):
    review.get_by_label("Finding").fill("Neat.")
    go_to(review, "debt")
    project.ok("record-evidence", "T1", "--summary", "Made again.")
    review.go_back()
    expect(button(review, "Pass")).to_be_disabled()


@pytest.mark.parametrize(("removed", "waived"), [("1", ["It prints."]), ("2", [])])
def test_a_waiver_stays_with_its_criterion_or_is_cleared(project, review, removed, waived):
    waive(review, "2. It prints.", "No printer.")
    project.apply("task", "edit", "T1", "--remove-acceptance", removed, "--acceptance", "It saves.", "--reason", "New.")
    project.ok("record-evidence", "T1", "--summary", "Made again.")
    expect(review.get_by_text("Made again.")).to_be_visible()
    press(review, "I have read it")
    press(review, "Pass")
    expect(review.locator(".verdict")).to_be_visible()
    assert [waiver["criterion"] for waiver in project.task("T1")["verdict"].get("waived_criteria", [])] == waived


def test_a_review_takes_several_findings_and_keeps_them_through_a_reload(project, review):
    review.get_by_label("Finding").fill("Rename it.")
    press(review, "Add a finding")
    review.keyboard.type("It loses a cent.")
    review.get_by_label("Severity").last.select_option("Critical")
    review.reload()
    press(review, "Send back")
    expect(review.locator(".verdict")).to_be_visible()
    found = [(finding["severity"], finding["detail"]) for finding in project.task("T1")["verdict"]["findings"]]
    assert found == [("suggestion", "Rename it."), ("critical", "It loses a cent.")]


def test_sending_back_asks_for_a_finding(project, review):
    press(review, "Send back")
    expect(review.locator("output")).to_contain_text("Write a finding")
    expect(review.get_by_label("Finding")).to_be_focused()
    assert project.task("T1")["verdict"] is None


def test_a_tab_stays_with_its_scope_when_another_becomes_active(project, debt):
    project.plan(scope="blog")
    project.ok("debt", "add", "--title", "Ugly", "--scope", "blog")
    project.ok("scope", "set-active", "blog", "--yes")
    project.ok("debt", "add", "--title", "Big", "--scope", "shop")
    expect(debt.locator("summary", has_text="Big")).to_be_visible()
    debt.locator("details[open]").get_by_role("button", name="Resolve").click()
    expect(debt.locator("nav .count")).to_have_text("1")
    assert [project.state(scope)["debt"][0]["status"] for scope in ("shop", "blog")] == ["resolved", "open"]


def test_a_paused_view_keeps_the_text_and_sends_nothing(project, debt):
    debt.get_by_label("How it was settled").fill("Cached.")
    project.ok("debt", "resolve", "debt-1")
    expect(debt.locator("#notice")).to_contain_text("paused")
    expect(debt.get_by_label("How it was settled")).to_have_value("Cached.")
    expect(debt.locator("form[data-verb] button:enabled")).to_have_count(0)


def test_each_tab_acts_under_the_name_that_it_shows(project, server, review):
    review.get_by_label("Acting as").fill("first")
    other = another_tab(review, server.url)
    other.get_by_label("Acting as").fill("second")
    review.reload()
    expect(review.get_by_label("Acting as")).to_have_value("first")
    press(review, "Pass")
    expect(review.locator(".verdict")).to_contain_text("first")


def test_debt_keeps_every_note(project, debt):
    debt.get_by_label("Why it can wait").fill("Few users.")
    press(debt, "Defer")
    expect(debt.locator("summary")).to_contain_text("deferred")
    debt.get_by_label("How it was settled").fill("Cached.")
    press(debt, "Resolve")
    for note in ("Seen at noon.", "Few users.", "Cached."):
        expect(debt.locator(".prose")).to_contain_text(note)


def test_a_double_click_on_start_is_one_action(project, debt):
    sent = []
    debt.on("request", lambda request: request.method == "POST" and sent.append(request.url.split("/")[-1]))
    # A busy machine could take longer than a double click does, so the clicks get one time.
    debt.evaluate("Object.defineProperty(Event.prototype, 'timeStamp', { get: () => 0 })")
    click_twice(debt, button(debt, "Start"), lambda: expect(button(debt, "Start")).to_have_count(0))
    press(debt, "Resolve")
    expect(debt.get_by_text("Nothing is owed")).to_be_visible()
    assert sent == ["start", "resolve"]


def test_typed_text_is_there_after_a_visit_to_another_view_but_not_after_it_is_sent(debt):
    debt.get_by_label("What is owed").fill("Ugly")
    go_to(debt, "roadmap")
    go_to(debt, "debt")
    expect(debt.get_by_label("What is owed")).to_have_value("Ugly")
    press(debt, "Add")
    expect(debt.locator("nav .count")).to_have_text("2")
    expect(debt.get_by_label("What is owed")).to_have_value("")


def test_an_address_with_an_old_token_locks_no_tab_out(project, server, debt):
    another_tab(debt, server.url.replace(server.token, "from-an-earlier-start"))
    debt.reload()
    project.ok("debt", "add", "--title", "Ugly")
    expect(debt.locator("nav .count")).to_have_text("2")


def test_keys_typed_right_after_a_slash_are_text(project, visit):
    project.plan()
    page, held = visit(), []
    page.route("**/board/page*", lambda route: held.append(route))
    page.keyboard.type("/t1 jk")
    page.wait_for_timeout(100)
    for route in held:
        route.continue_()
    page.unroute("**/board/page*")
    expect(page.locator(".view")).to_have_attribute("data-view", "search")
    page.keyboard.type("!")
    expect(page.get_by_role("searchbox")).to_have_value("t1 jk!")
    assert page.locator("html").get_attribute("data-theme") is None


def test_new_evidence_is_announced_after_the_task_has_been_out_of_review(project, review):
    project.ok("review", "T1", "--verdict", "fail", "--finding", "critical:It loses a cent.")
    expect(button(review, "Pass")).to_have_count(0)
    project.ok("record-evidence", "T1", "--summary", "Made again.")
    expect(button(review, "Pass")).to_be_disabled()


def test_a_record_that_the_address_names_stays_open_through_an_update(project, debt, visit):
    page = visit("debt", "debt-1")
    page.get_by_label("Why it can wait").fill("Few")
    project.ok("debt", "add", "--title", "Ugly")
    expect(page.locator("nav .count")).to_have_text("2")
    page.keyboard.type(" users.")
    expect(page.locator("details[open]").get_by_label("Why it can wait")).to_have_value("Few users.")


def test_the_persons_own_action_does_not_pause_the_view(debt):
    debt.get_by_label("Why it can wait").fill("Few users.")
    press(debt, "Resolve")
    expect(debt.get_by_text("Nothing is owed")).to_be_visible()


def test_a_new_search_replaces_one_that_was_not_sent(debt):
    debt.keyboard.type("/tax")
    expect(debt.locator(".view")).to_have_attribute("data-view", "search")
    go_to(debt, "graph")
    debt.keyboard.type("/cents")
    expect(debt.locator(".view")).to_have_attribute("data-view", "search")
    expect(debt.get_by_role("searchbox")).to_have_value("cents")
