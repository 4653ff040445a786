import json
import os
import pty
import shlex
import subprocess

import pytest

from kyro import __version__
from kyro.cli.help import EXAMPLES
from kyro.cli.parser import parse
from kyro.commands import every_command
from tests.support import KYRO, task

ODD_WORDS = ["", "--", "\udce9", "9" * 5000, "[z-a]\n\x1b"]
RUN_UNTIL_STOPPED = ("serve", "mcp serve")
STATUS_KEYS = {
    "brief": "scope status objective activeSprint nextAction nextTask blockers openDebtCount pendingReviewCount",
    "full": "author phaseSummary taskSummary reviewDebt adrSummary recentAdrs bootstrapRemedy",
    "debt": "scope status objective byStatus byPriority bootstrapRemedy",
}


def test_json_is_one_envelope_for_success_refusal_and_wrong_usage(project):
    calls = {0: ("status",), 1: ("start", "T1"), 2: ("reveiw",)}
    for code, words in calls.items():
        result = project.run(*words, "--json")
        answer = json.loads(result.out)
        assert (result.code, answer["ok"], answer["command"]) == (code, code == 0, words[0])
        assert set(answer) == {"schemaVersion", "ok", "command", *(["error"] if code else ["phase", "data"])}


def test_a_refusal_is_a_fact_and_a_hint_on_standard_error(project):
    project.plan()
    hint = 'hint: kyro record-evidence T1 --summary "what changed"\n'
    expected = (1, "", f"error[CHECKER_FAILED]: T1 has no evidence to review\n{hint}")
    assert project.run("review", "T1", "--verdict", "pass") == expected


def test_the_version_comes_as_text_or_json(project):
    assert project.text("-V") == f"kyro {__version__}\n"
    assert project.ok("--version") == json.loads(project.text("--json", "-V"))["data"] == {"version": __version__}


def test_help_leads_with_next_and_its_examples_are_real_commands(project):
    text = project.text("--help")
    assert text.partition("Every day:")[2].split()[0] == "next,"
    for example in EXAMPLES:
        assert example in text
        assert parse(shlex.split(example)[1:]).command


def test_help_for_a_reader_who_left_is_no_crash():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([KYRO, "status", "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_blank_scope_does_not_fall_back_on_the_active_one(project):
    project.plan()
    assert project.run("start", "T1", "--scope", "").code == 2


@pytest.mark.parametrize("odd", ODD_WORDS, ids=lambda word: ascii(word[:8]))
def test_an_odd_word_in_any_option_is_never_a_crash(project, home, odd):
    (project.root / ".git").rename(project.root / "no-git")
    project.plan()
    for name, command in every_command().items():
        if name in RUN_UNTIL_STOPPED:
            continue
        options = [option for option in command.all_options if option.metavar]
        needed = [o for o in options if o.required or not o.flags]
        for target in (option for option in options if option.flags != ("--run",)):
            words = [*name.split(), *(["--dry-run"] if command.writes else [])]
            for option in [*(other for other in needed if other is not target), target]:
                given = odd if option is target else next(iter(option.choices), "T1")
                words += [*option.flags[:1], given]
            result = project.run(*words)
            assert result.code in (0, 1, 2), (name, target.label, result.err)


@pytest.mark.parametrize("mode", STATUS_KEYS)
def test_status_has_the_keys_that_wrappers_read(project, mode):
    project.plan()
    assert set(STATUS_KEYS[mode].split()) <= set(project.ok("status", mode))


def test_status_shows_every_scope_and_set_active_chooses_one(project):
    project.plan()
    project.plan(scope="blog")
    project.ok("scope", "set-active", "blog", "--yes")
    assert [line[:6] for line in project.text("status").splitlines()[:2]] == ["* blog", "  shop"]
    assert project.ok("scope", "inspect", "shop")["nextCommand"].startswith("kyro record-evidence --scope shop")


def test_status_is_drawn_on_a_terminal_and_plain_in_a_pipe(project):
    project.plan(task("T1"), task("T2", title="[red]Tax\x1b]0;title\x07"))
    project.finish("T1")
    screen, terminal = pty.openpty()
    environment = {"PATH": os.environ["PATH"], "TERM": "xterm", "PYTHONUTF8": "1"}
    subprocess.run([KYRO, "status"], cwd=project.root, stdout=terminal, env=environment, check=True)
    drawn = os.read(screen, 2**16).decode()
    os.close(terminal)
    os.close(screen)
    assert all(text in drawn for text in ("━" * 12, "\x1b[32m", "[red]Tax"))
    assert "\x1b]" not in drawn
    plain = project.text("status")
    assert "1 of 2 passed, 1 claimed" in plain
    assert not {"\x1b", "━"} & set(plain)


@pytest.mark.parametrize(
    ("line", "given"),
    [
        ("debt add --title --force", {"title": "--force"}),
        ("debt add --title=--json", {"title": "--json"}),
        ("debt add --title '-v is loud' -y", {"title": "-v is loud", "yes": True}),
        ("debt add '--title=two words'", {"title": "two words"}),
        ("unblock T1 --reason --help", {"task_id": "T1", "reason": "--help"}),
        ("recall '- a bullet' -1 -- --json", {"query": ["- a bullet", "-1", "--json"]}),
        ("--scope shop next --task --json", {"scope": "shop", "task_id": "", "json": True}),
    ],
)
def test_text_that_looks_like_a_flag_stays_text(line, given):
    assert parse(shlex.split(line)).given == given


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("debt add --title --dry-run", "--title needs a value, and --dry-run is not one"),
        ("debt add --titel x", "--title"),
        ("debt add --priority urgent", "--title is missing; --priority must be one of"),
        ("start T1 T2", "unexpected extra argument (T2)"),
        ("graph --format png", "--format must be one of"),
    ],
)
def test_wrong_usage_is_refused_in_the_words_that_were_typed(project, line, said):
    result = project.run(*line.split())
    assert (result.code, said in result.err) == (2, True), result.err


def test_help_fits_the_terminal(project, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    for words in ([], ["debt"], *(name.split() for name in every_command())):
        prose = project.text(*words, "--help").partition("Example:")[0]
        assert max(map(len, prose.splitlines())) <= 80, words


def test_the_status_line_is_one_line_and_nothing_without_a_scope(project):
    assert project.text("status", "--line") == ""
    project.plan(task("T1"), task("T2", title="Tax\nand \x1b[2Jtips"))
    project.finish("T1")
    line = project.text("status", "--line")
    assert line.startswith("Kyro: shop | 1/2 passed | execute_task T2 Tax and ")
    assert line.count("\n") == 1 and "\x1b" not in line
