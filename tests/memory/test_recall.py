import json
import os
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from kyro.domain.errors import KyroError
from kyro.extras import require_extra
from kyro.memory.index import FILE_NAME
from tests.cli.test_startup import FOR_WRITING, HEAVY, imported
from tests.support import repository

FINDINGS = ".agents/kyro/scopes/shop/findings"


@pytest.fixture
def shop(project):
    project.plan()
    project.ok("debt", "add", "--title", "The parser is slow")
    return project


def adr(project, title, decision, *more):
    rest = ["--context", "It came up.", "--consequence", "Some work.", "--alternative", "Waiting"]
    project.ok("adr", "add", "--title", title, "--decision", decision, *rest, *more)


def hits(project, *words, key="id"):
    return [hit[key] for hit in project.ok("recall", *words)["hits"]]


def test_every_kind_of_record_is_found_and_says_where_it_came_from(shop):
    adr(shop, "Aardvark", "Yes.")
    shop.ok("decision", "add", "--decision", "Go on", "--rationale", "Badgers")
    shop.ok("rule", "add", "--rule", "Feed the camel.")
    shop.ok("learn", "add", "Dingoes bite.")
    shop.write(f"{FINDINGS}/zoo.md", "# Zoo\n\nOpen.\n\n## Risks\n\nAn emu.\n")
    shop.ok("record-evidence", "T1", "--summary", "Made.")
    shop.ok("review", "T1", "--verdict", "fail", "--finding", "critical:A ferret got in")
    assert hits(shop, "ferret") == ["sprint-1/T1"]
    shop.finish("T1")
    shop.ok("record-qa", "--verdict", "pass", "--finding", "warning:Geckos")
    shop.ok("close-sprint", "--yes", "--summary", "Herons", "--learning", "Ibex", "--recommendation", "Jackals")
    narrative = "archive/sprint-001-first.md"
    for word, (kind, source) in {
        "aardvark": ("adr", "shop/sprint.json"),
        "badger": ("decision", "shop/sprint.json"),
        "camels": ("rule", "shop/sprint.json"),
        "biting": ("learning", ".local/learnings.json"),
        "parser": ("debt", "shop/sprint.json"),
        "emu": ("finding", "findings/zoo.md:5"),
        "ferret": ("review", narrative),
        "gecko": ("review", narrative),
        "heron": ("sprint", narrative),
        "ibex": ("retro", narrative),
        "jackal": ("retro", narrative),
    }.items():
        (hit,) = shop.ok("recall", word)["hits"]
        assert hit["kind"] == kind and hit["source"].endswith(source), word
    assert shop.text("recall", "emu") == f"finding zoo: Zoo: Risks\n  An emu.\n  in {FINDINGS}/zoo.md:5\n"


def test_a_superseded_decision_is_marked_and_ranks_lower(shop):
    adr(shop, "Queue", "Queue.")
    adr(shop, "A table as the queue", "Poll it.", "--supersedes", "ADR-0001")
    assert hits(shop, "queue", key="status") == ["accepted", "superseded"]
    assert hits(shop, "queue", "--current") == hits(shop, "queue", "--limit", "1") == ["ADR-0002"]
    assert hits(shop, "adr-0001", "--kind", "adr")[0] == "ADR-0001"


def test_filters_and_a_global_rule_that_is_found_once(shop):
    shop.ok("rule", "add", "--rule", "Fuzz the parser.", "--global")
    shop.plan(scope="blog")
    shop.ok("debt", "add", "--title", "No parser", "--scope", "blog")
    assert sorted(hits(shop, "parser", key="scope"), key=str) == [None, "blog", "shop"]
    assert set(hits(shop, "parser", "--scope", "blog", key="scope")) == {None, "blog"}
    assert hits(shop, "parser", "--kind", "rule", "--kind", "adr", key="kind") == ["rule"]
    shop.refused("SCOPE_NOT_FOUND", "recall", "parser", "--scope", "nowhere")


@pytest.mark.parametrize(
    "noise", ['"', "NOT", "a AND (", "title:* ^", "NEAR(", "\0", "\udcff", "'; --", "x " * 9999], ids=range(9)
)
def test_any_text_is_a_query(shop, noise):
    assert hits(shop, noise) == []
    assert hits(shop, f"parser {noise}", key="kind") == ["debt"]


@pytest.mark.parametrize(
    ("written", "asked"), [("Café", "cafe"), ("用户登录失败", "登录"), ("loadUser", "user"), ("loadUser", "LOADUSER")]
)
def test_spellings_meet(shop, written, asked):
    shop.ok("debt", "add", "--title", written)
    assert hits(shop, asked, key="title") == [written]


def test_the_index_follows_edits_and_removals_and_changes_no_tracked_file(shop):
    note = shop.write(f"{FINDINGS}/a.md", "otter")
    shop.commit()
    assert hits(shop, "otter") == ["a"]
    assert shop.git("status", "--porcelain") == ""
    note.write_text("a panda")
    assert (hits(shop, "otter"), hits(shop, "panda")) == ([], ["a"])
    shutil.rmtree(shop.sprint_file().parent)
    assert hits(shop, "panda parser") == []


def test_a_copied_index_does_not_bring_another_project_s_memory(shop, tmp_path):
    assert hits(shop, "parser")
    other = repository(tmp_path / "other")
    other.plan()
    shutil.copy(shop.home / ".cache" / FILE_NAME, other.home / ".cache")
    assert hits(other, "parser") == []


@pytest.mark.parametrize("kept", [0, 10, 5000])
def test_a_damaged_index_is_made_again(shop, kept):
    expected, index = hits(shop, "parser"), shop.home / ".cache" / FILE_NAME
    index.write_bytes(index.read_bytes()[:kept] + b"junk" * 5000)
    assert hits(shop, "parser") == expected
    assert b"junkjunk" not in index.read_bytes()


def test_damaged_files_are_reported_and_hide_nothing_else(shop):
    shop.plan(scope="blog")
    shop.sprint_file("blog").write_text("{")
    shop.write(f"{FINDINGS}/latin.md", b"caf\xe9")
    for _ in ("cold", "warm"):
        said = shop.text("recall", "parser")
        assert "The parser is slow" in said
        assert "blog/sprint.json is not valid JSON" in said and "latin.md: line 1 is not UTF-8" in said


def test_findings_split_at_real_headings_however_they_are_saved(shop):
    shop.write(f"{FINDINGS}/a.MD", "\ufeffBuild\r\n=====\r\n```\r\n# quokka\r\n```\r\n")
    assert hits(shop, "quokka", key="title") == ["Build"]


def test_a_long_section_is_shown_from_the_sentence_that_matches(shop):
    shop.write(f"{FINDINGS}/a.md", "Nothing here. " * 100 + "The walrus is late.")
    assert hits(shop, "walrus", key="text") == ["... The walrus is late."]


def test_concurrent_first_queries_agree(shop):
    with ThreadPoolExecutor(4) as pool:
        results = set(pool.map(lambda _: shop.spawn("recall", "parser"), range(4)))
    (result,) = results
    assert result.code == 0 and "The parser is slow" in result.out


@pytest.mark.skipif(os.name == "nt" or os.geteuid() == 0, reason="permissions do not bind this user")
def test_a_read_only_cache_still_gives_fresh_answers(shop):
    hits(shop, "parser")
    shop.ok("debt", "add", "--title", "Newer")
    (shop.home / ".cache" / FILE_NAME).chmod(0o444)
    (shop.home / ".cache").chmod(0o555)
    assert hits(shop, "newer", key="title") == ["Newer"]


def test_a_cache_that_cannot_be_made_is_done_without(shop):
    shutil.rmtree(shop.home / ".cache")
    shop.write(".agents/kyro/.cache", "")
    assert hits(shop, "parser", key="kind") == ["debt"]


def test_a_warm_query_imports_nothing_heavy(shop):
    hits(shop, "parser")
    assert not imported(shop, "recall", "parser") & (HEAVY | FOR_WRITING | {"fastembed", "kyro.memory.reading"})


def test_a_missing_extra_names_the_command_that_installs_it():
    with pytest.raises(KyroError, match='"example" extra') as refusal:
        require_extra("example", "json", "absent_module")
    assert "pip install" in refusal.value.remedy and refusal.value.remedy.strip('"').endswith("absent_module")


def settings(project, **memory):
    project.write(".agents/kyro/local.json", json.dumps({"schemaVersion": 4, "memory": memory}))


@pytest.fixture
def with_model(shop):
    pytest.importorskip("fastembed", reason="the semantic extra is not installed")
    result = shop.run("recall", "anything", "--semantic")
    if "cannot download" in result.err:
        pytest.skip(f"the model hub cannot be reached: {result.err}")
    assert result.code == 0, result.err
    return shop


def test_semantic_recall_finds_what_shares_no_word(with_model):
    adr(with_model, "Signed access tokens", "Clients authenticate with a password and get a session token.")
    question = "how do users log in"
    assert hits(with_model, question) == []
    assert hits(with_model, question, "--semantic") == ["ADR-0001"]
    assert hits(with_model, question, "--semantic", "--kind", "debt") == []
    settings(with_model, semantic=True)
    assert hits(with_model, question) == ["ADR-0001"]
    assert hits(with_model, question, "--text-only") == []


def test_only_new_records_are_embedded(with_model):
    def rows():
        with closing(sqlite3.connect(with_model.home / ".cache" / FILE_NAME)) as database:
            return database.execute("SELECT rowid, key FROM vectors ORDER BY rowid").fetchall()

    before = rows()
    with_model.ok("debt", "add", "--title", "Another")
    hits(with_model, "anything", "--semantic")
    assert before and rows()[:-1] == before


def test_a_folder_without_a_model_is_refused(shop, tmp_path):
    pytest.importorskip("fastembed", reason="the semantic extra is not installed")
    settings(shop, model=str(tmp_path))
    assert "cannot load the model" in shop.refused("INVALID_INPUT", "recall", "x", "--semantic")["message"]
