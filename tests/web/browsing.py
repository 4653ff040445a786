"""A real `kyro serve` process, and a real browser."""

import contextlib
import json
import shutil
import subprocess
from typing import NamedTuple

import httpx
from playwright.sync_api import sync_playwright

from tests.support import KYRO

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


class Server(NamedTuple):
    url: str
    port: int
    token: str
    api: httpx.Client
    process: subprocess.Popen

    def get(self, path, **options):
        """A path outside the REST API."""
        return self.api.get(f"http://127.0.0.1:{self.port}{path}", **options)

    def view(self, view, item=""):
        answer = self.get("/board/page", params={"view": view, "item": item})
        assert answer.is_success, answer.text
        return answer.text


@contextlib.contextmanager
def serving(project, *more):
    words = [KYRO, "serve", "--port", "0", "--no-open", "--json", *more]
    with subprocess.Popen(
        words, cwd=project.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            said = json.loads(process.stdout.readline())["data"]
            base, headers = f"http://127.0.0.1:{said['port']}", {"Authorization": f"Bearer {said['token']}"}
            with httpx.Client(base_url=f"{base}/api/v1", headers=headers, trust_env=False, timeout=60) as api:
                yield Server(**said, api=api, process=process)
        finally:
            process.kill()


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, "--disable-gpu", "--no-first-run"])


def open_page(browser, url, **looks):
    """`page.problems` gathers script errors, and whatever the content security policy had to block."""
    page = browser.new_context(**looks).new_page()
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and page.problems.append(line.text))
    page.goto(url)
    page.locator("h1:visible").wait_for()
    return page


def another_tab(page, url):
    """Open a tab that shares the first one's storage."""
    tab = page.context.new_page()
    tab.goto(url)
    tab.locator("h1:visible").wait_for()
    return tab


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
