"""The manual's examples are run as a reader would run them.

In a `console` block, a line that starts with `$ ` is a command. The lines after it must appear in its output, in that
order, and `...` stands for any text. A block after "Save this as `NAME`:" is written to that file.
"""

import re
import shutil
import subprocess

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow

STEP = r"Save\s+this\s+as\s+`([^`]+)`:\n\n```\w*\n(.*?)^```|^```console\n(.*?)^```"
GUIDES_START = "<!-- The guides start here. -->"
INDEX = (ROOT / "README.md").read_text(encoding="utf-8")
GUIDES = re.findall(r"\(docs/([\w-]+\.md)\)", INDEX.partition("### Guides")[2].partition("### Reference")[0])
TUTORIAL = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
OTHERS = [page.name for page in sorted(ROOT.glob("docs/*.md")) if "```console" in page.read_text(encoding="utf-8")]


def follow(text, folder):
    """Returns the folder in which the reader ends up."""
    for name, content, session in re.findall(STEP, text, re.DOTALL | re.MULTILINE):
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, encoding="utf-8")
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
            folder = run(command, shown, folder)
    return folder


def run(command, shown, folder):
    script = f"exec 2>&1\n{command}\nstatus=$?\necho\npwd\nexit $status"
    done = subprocess.run(["sh", "-c", script], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    printed, _, ended_in = done.stdout.rstrip("\n").rpartition("\n")
    assert bool(done.returncode) == ("error[" in shown), f"$ {command}\n{printed}"
    rest = " ".join(printed.split())
    for piece in (" ".join(piece.split()) for line in shown.splitlines() for piece in line.split("...")):
        assert piece in rest, f"$ {command}\ndid not print: {piece}\n{printed}"
        rest = rest[rest.index(piece) + len(piece) :]
    return folder / ended_in


@pytest.fixture(scope="module")
def planned(tmp_path_factory):
    return follow(TUTORIAL.partition(GUIDES_START)[0], tmp_path_factory.mktemp("tutorial"))


@pytest.fixture
def slugs(planned, tmp_path, home):
    return shutil.copytree(planned, tmp_path / "slugs", symlinks=True)


def test_the_tutorial_ends_with_both_scopes_done(slugs):
    follow(TUTORIAL.partition(GUIDES_START)[2], slugs)
    assert len(list(slugs.glob(".agents/kyro/scopes/*/archive/*.md"))) == 2


@pytest.mark.parametrize("name", sorted({*GUIDES, *OTHERS} - {"tutorial.md"}))
def test_a_pages_examples_print_what_it_shows(name, slugs):
    text = (ROOT / "docs" / name).read_text(encoding="utf-8")
    assert "```console\n$ " in text, "a guide opens with a worked example"
    follow(text, slugs)
