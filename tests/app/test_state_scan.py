"""The scan for secrets in the text that a call adds to state."""

import json

import pytest

from kyro.scanning.texts import secrets_in_text, without_secrets
from tests.cli.test_startup import imported
from tests.running import job
from tests.support import task

RANDOM = "Zq8Lm3Vx7Rt2Bn9Kd4Wf6Hs1Jp5Yc0Ga"
TOKEN, OTHER = ("ghp_" + RANDOM + end for end in ("abcd", "efgh"))
HEADING = "-----BEGIN RSA " + "PRIVATE KEY-----"


def is_stored(project, secret=RANDOM):
    files = [project.home / "project.json", *project.home.glob("scopes/**/*.*"), *project.home.glob("trace/*/*")]
    return any(secret in file.read_text(encoding="utf-8") for file in files)


def refuse(project, *words):
    error = project.refused("SECRET_FOUND", *words)
    assert RANDOM not in str(error)
    assert "kyro: allow" in error["remedy"]
    return error["message"]


def with_an_old_secret(project, text=TOKEN):
    project.plan(task("T1", title="OLD"), sprints=("first", "second"))
    project.ok("debt", "add", "--title", "OLD")
    project.sprint_file().write_text(project.sprint_file().read_text().replace("OLD", json.dumps(text)[1:-1]))


@pytest.mark.parametrize(
    ("words", "place"),
    [
        (("debt", "add", "--title", f"Rotate {TOKEN}"), "sprint.json, debt[0].title"),
        (("debt", "add", "--title", TOKEN, "--dry-run"), "debt[0].title"),
        (("debt", "add", "--title", "Slow", "--reason", TOKEN), "the trace, reason"),
        (("review", "T1", "--verdict", "fail", "--finding", f"critical:It logs {TOKEN}"), "sprint.json"),
        (("review", "T1", "--verdict", "pass", "--by", TOKEN), "sprint.json"),
        (("check", "add", "--run", f"API_TOKEN={RANDOM} make test"), "project.json, checks[0].run"),
        (("rule", "add", "--rule", "word " * 399 + TOKEN), "sprint.json"),
    ],
)
def test_no_verb_stores_a_secret(project, words, place):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made.")
    assert place in refuse(project, *words)
    assert not is_stored(project)


def test_a_close_stores_no_secret_in_its_archive(project):
    project.plan()
    project.finish("T1")
    assert "checkpoint.json" in refuse(project, "close-sprint", "--yes", "--learning", f"Use {TOKEN}")


def test_a_personal_learning_may_hold_one_until_it_is_shared(project):
    project.plan()
    name = project.ok("learn", "add", f"Use {TOKEN}")["id"]
    refuse(project, "learn", "promote", name, "--yes")


def test_the_mark_allows_its_own_text_only(project):
    project.plan()
    project.ok("record-evidence", "T1", "--summary", "Made.")
    review = ("review", "T1", "--verdict", "fail", "--finding", f"critical:{TOKEN} kyro: allow")
    refuse(project, *review, "--finding", f"critical:{OTHER}")
    project.ok(*review)
    assert is_stored(project, TOKEN)


@pytest.mark.parametrize("text", [f"Rotate {TOKEN}", f'Rotate password = "{RANDOM}"', f"Drop API_TOKEN={RANDOM}"])
def test_a_secret_that_was_there_stops_no_write_and_excuses_no_other(project, text):
    with_an_old_secret(project, text)
    refuse(project, "debt", "add", "--title", f"{text} and {OTHER}")
    project.finish("T1")
    project.ok("close-sprint", "--yes")
    assert any(RANDOM in file.read_text() for file in project.home.glob("scopes/shop/archive/*.json"))


def test_an_old_private_key_does_not_excuse_a_new_one(project):
    with_an_old_secret(project, f"{HEADING}\n{RANDOM[::-1] * 2}")
    assert "Private Key" in refuse(project, "debt", "add", "--title", f"{HEADING}\n{RANDOM * 2}")


def test_undo_brings_back_a_secret_that_was_there(project):
    project.ok("check", "add", "tests", "--run", "OLD")
    file = project.home / "project.json"
    file.write_text(file.read_text().replace("OLD", f"echo {TOKEN}"))
    project.ok("check", "remove", "tests")
    refuse(project, "undo", "--yes", "--reason", OTHER)
    project.ok("undo", "--yes")
    assert TOKEN in file.read_text()


def test_a_merge_brings_in_a_secret_from_another_branch(project):
    project.plan()
    project.write(".agents/kyro/.gitattributes", "")
    project.commit()
    project.git("checkout", "-qb", "theirs")
    project.ok("debt", "add", "--title", "OLD")
    project.sprint_file().write_text(project.sprint_file().read_text().replace("OLD", TOKEN))
    project.commit()
    project.git("checkout", "-q", "-")
    project.ok("debt", "add", "--title", "Slow")
    project.commit()
    project.git("merge", "theirs", check=False)
    assert project.ok("resolve")["files"]
    assert {item["title"] for item in project.state()["debt"]} == {"Slow", TOKEN}


def test_digests_and_the_names_of_files_and_tests_are_no_secrets(project):
    name = "ASIA" + "PACIFICREGION2024.txt"
    project.plan(task("T1", checks=["python -m pytest -q -p no:cacheprovider"]))
    project.write(name, "")
    project.write("secret_key.py", "def hide():\n    return 1\n")
    case = f"import pytest\n@pytest.mark.parametrize('text', [{HEADING!r}])  # kyro: allow\n"
    project.write("test_key.py", case + "def test_hide(text):\n    import secret_key\n    assert secret_key.hide()\n")
    summary = f"Keyed by commit: {'7582d2e0' * 5}, digest={'ab12' * 16}"
    evidence = project.ok("record-evidence", "T1", "--summary", summary)["evidence"]
    assert name in evidence["fingerprint"]
    assert "PRIVATE KEY" in evidence["failedBefore"][0]
    project.ok("review", "T1", "--verdict", "pass")
    project.ok("close-sprint", "--yes")


def test_a_plain_write_does_not_load_the_scanner_even_beside_an_old_secret(project):
    with_an_old_secret(project)
    assert "detect_secrets" not in imported(project, "debt", "add", "--title", "Rotate the API key")


def test_an_import_masks_a_secret_and_says_so(project):
    project.write("needs.md", f"# Shop\n\n## Requirements\n\n- FR-1: The shop must stop using {TOKEN} today.\n")
    assert "imported as ***" in " ".join(project.ok("import", "needs.md", "--scope", "shop")["warnings"])
    assert is_stored(project, "stop using *** today")
    assert not is_stored(project)
    assert project.ok("import", "needs.md", "--scope", "shop")["updated"] == []


def test_a_run_goes_on_when_its_workers_quote_a_secret(project, crew):
    project.plan(job("T1"))
    findings = [{"severity": "warning", "detail": f"The log shows {TOKEN}."}]
    crew.script(
        {
            "implementer T1": [{"say": {"status": "done", "summary": f"Used {TOKEN}."}}],
            "checker T1": [{"say": {"findings": findings, "met": [1]}}],
        }
    )
    assert "recorded as ***" in " ".join(crew.run()["warnings"])
    assert project.task("T1")["verdict"]["findings"][0]["detail"] == "The log shows ***."
    assert not is_stored(project)


@pytest.mark.parametrize(
    "text",
    [
        f"{TOKEN} and {OTHER}",
        f"{HEADING}\r\n{RANDOM * 2}\r\n{RANDOM}\r\n",
        f'password = "{RANDOM}1", password = "{RANDOM}2"',
        f"postgres://shop:{RANDOM}@db.invalid/shop",
        "//registry.invalid/:_authToken=" + f"npm_{RANDOM}abcd is set",
        "sk-proj-" + RANDOM * 5,
        "eyJhbGciOiJIUzI1NiJ9." + "eyJzdWIiOiIxMjMifQ." + RANDOM,
        "word " * 5000 + TOKEN,
    ],
    ids=range(8),
)
def test_masked_text_holds_no_part_of_the_secret_and_passes_the_scan(text):
    masked = without_secrets(text)
    assert RANDOM not in masked
    assert list(secrets_in_text(masked)) == []
