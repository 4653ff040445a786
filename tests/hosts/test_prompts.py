import json
import re
import shlex

import pytest
import yaml
from markdown_it import MarkdownIt

from kyro import __version__
from kyro.app.options import UsageError, checked
from kyro.cli.parser import HelpWanted, parse
from tests.support import ROOT

PROMPTS = sorted(path for folder in ("commands", "agents", "skills") for path in (ROOT / folder).rglob("*.md"))
# The reference is generated from the parser itself, and its usage lines are not commands.
DOCS = [ROOT / "README.md", *sorted(path for path in (ROOT / "docs").glob("*.md") if path.name != "cli.md")]


def command_lines(path):
    """Each `kyro` line, and whether it is meant to be run as it stands; in prose, a bare verb is only a name."""
    for block in MarkdownIt("commonmark").enable("table").parse(path.read_text(encoding="utf-8")):
        if block.type == "fence":
            prompt = r"\$ " if re.search(r"(?m)^\$ ", block.content) else ""
            for line in re.findall(rf"(?m)^\s*{prompt}(kyro .*)", block.content.replace("\\\n", " ")):
                yield line, True
        for span in block.children or []:
            if span.type == "code_inline" and span.content.startswith("kyro "):
                yield span.content, path in PROMPTS and " --" in span.content


@pytest.mark.parametrize("path", PROMPTS + DOCS, ids=lambda path: str(path.relative_to(ROOT)))
def test_every_command_line_parses(path):
    wrong = []
    for line, whole in command_lines(path):
        lexer = shlex.shlex(line, posix=True, punctuation_chars="|<>&;")
        lexer.whitespace_split = True
        words = list(lexer)[1:]
        words = words[: next((index for index, word in enumerate(words) if not word.strip("|<>&;")), None)]
        if words[0] in ("hook", "--version", "VERB"):
            continue
        try:
            command, given = parse(["1" if word == "N" else word for word in words])
            checked({option.parameter: option for option in command.all_options}, given, "")
        except HelpWanted:
            pass
        except UsageError as error:
            if whole or not re.search("is missing$|requires an argument|needs one of", error.message):
                wrong.append(f"{line}: {error.message}")
    assert wrong == []


@pytest.mark.parametrize("agent", ["claude", "copilot", "standard"])
def test_installed_prompts_have_valid_front_matter_and_name_only_files_that_exist(project, agent):
    skills = project.root / ".agents" / "skills"
    for name in project.ok("init", "--agent", agent)["written"]:
        path = project.root / name
        text = path.read_text(encoding="utf-8")
        assert "CLAUDE_PLUGIN_ROOT" not in text
        if text.startswith("---"):
            head = yaml.safe_load(text.split("---")[1])
            assert isinstance(head["description"], str)
            assert path.name != "SKILL.md" or head["name"] == path.parent.name
        for named in re.findall(
            r"`((?:\.agents/skills|\.claude|modes|helpers|templates|lenses)/[a-zA-Z./-]+\.md)`", text
        ):
            homes = (project.root, skills / "kyro-sprint-forge", skills / "kyro-qa-review")
            assert "MODE" in named or any((home / named).exists() for home in homes), f"{name}: {named}"


def test_every_route_has_a_mode():
    from kyro.app.brief import GUIDANCE

    assert {guidance[0] for guidance in GUIDANCE.values()} == {path.stem for path in ROOT.glob("skills/*/modes/*.md")}


def test_the_prompts_are_within_their_budgets(project):
    budgets = [check for check in project.ok("doctor", "--tokens")["checks"] if "prompt" in check["name"]]
    assert [check["status"] for check in budgets] == ["PASS", "PASS"]
    project.write(".agents/kyro/overlays/orchestrator.md", "word " * 1000)
    assert project.text("doctor", "--tokens").count("[WARN]") == 2


def test_only_the_orchestrator_and_the_implementer_can_edit():
    tools = {path.stem: yaml.safe_load(path.read_text().split("---")[1])["tools"] for path in ROOT.glob("agents/*.md")}
    assert {name for name, allowed in tools.items() if re.search("Edit|Write", allowed)} == {
        "orchestrator",
        "implementer",
    }


def test_the_plugin_has_the_packages_version():
    assert json.loads((ROOT / ".claude-plugin" / "plugin.json").read_text())["version"] == __version__
