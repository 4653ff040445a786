import re
import runpy
import shlex

import pytest

from kyro.cli.parser import parse
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate_cli.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"](), "run: make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_in_a_shell_block_parses():
    blocks = [block for page in PAGES for block in re.findall(r"(?s)```sh\n(.*?)```", page.read_text(encoding="utf-8"))]
    lines = [line for block in blocks for line in block.replace("\\\n", "").splitlines() if line.startswith("kyro ")]
    assert lines
    for line in lines:
        parse(shlex.split(line.partition(" > ")[0], comments=True)[1:])
