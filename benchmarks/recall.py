"""How often `kyro recall` finds the record that was meant, and what a warm query costs."""

import json
import random
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from benchmarks import workload
from benchmarks.bench import Bench
from benchmarks.cases import READ_BUDGET
from benchmarks.tables import Table, at_least, at_most
from benchmarks.timing import medians, timer
from kyro.app.change import changing
from kyro.app.session import Session
from kyro.commands.recall import recall
from kyro.domain.model import Adr
from kyro.domain.records.decisions import add_adr, next_adr_id
from kyro.domain.records.rules import add_rule
from kyro.store.workspace import Workspace

RECALL_AIM = 0.9
ROUNDS = 15
SCOPES = 20
RECORDS = 10_000
REMEMBERED = 200
TIMED_QUERY = "retry failed payment webhooks"


class Entry(NamedTuple):
    kind: str
    title: str
    text: str
    keywords: str = ""
    paraphrase: str = ""


def corpus() -> list[Entry]:
    lines = Path(__file__).with_name("recall_corpus.txt").read_text(encoding="utf-8").splitlines()
    return [Entry(*map(str.strip, line.split("|"))) for line in lines if not line.startswith("#")]


def start(root: Path, scopes: list[str]) -> Workspace:
    workload.start_repository(root)
    workload.kyro(root, "init")
    for scope in scopes:
        workload.submit(root, workload.plan(10) | {"scope": scope})
    return Workspace(root)


def remember(workspace: Workspace, entry: Entry) -> None:
    kind, title, text = entry[:3]
    if kind == "finding":
        path = workspace.prepare(workspace.scope_folder("shop") / "findings" / f"{title}.md")
        path.write_text(f"# {title}\n\n{text}\n")
        return
    unsaid = ["--context", "-", "--consequence", "-", "--alternative", "-"]
    options = {
        "adr": ["--title", title, "--decision", text, *unsaid],
        "rule": ["--rule", title],
        "decision": ["--decision", title, "--rationale", text],
        "debt": ["--title", title, "--note", text],
        "learning": [title],
    }
    workload.kyro(workspace.root, "learn" if kind == "learning" else kind, "add", *options[kind])


def measure_recall(root: Path) -> Table:
    workspace, entries = start(root, ["shop"]), corpus()
    for entry in entries:
        remember(workspace, entry)
    session, labelled = Session(workspace, root, "recall"), [entry for entry in entries if entry.keywords]

    def found(entry: Entry, query: str, semantic: bool) -> bool:
        hits = recall(session, [query], limit=5, semantic=semantic).data["hits"]
        return entry.title in [hit["title"] for hit in hits]

    rows = []
    for name, semantic in (("text", False), ("text and semantic", True)):
        keywords = mean(found(entry, entry.keywords, semantic) for entry in labelled)
        paraphrases = mean(found(entry, entry.paraphrase, semantic) for entry in labelled)
        overall = (keywords + paraphrases) / 2
        shares = [f"{share:.2f}" for share in (keywords, paraphrases, overall)]
        rows.append([name, *shares, str(at_least(RECALL_AIM, overall)) if semantic else ""])
    caption = f"Recall at 5: {len(labelled) * 2} model-labelled queries, {len(entries)} records."
    return Table(caption, ["Search", "Keywords", "Paraphrases", "All", "Goal"], rows)


def measure_cost(bench: Bench) -> Table:
    root, rounds = bench.folder(), bench.rounds(ROUNDS)
    workspace = start(root, [f"scope-{n}" for n in range(SCOPES)])
    words, draw = " ".join(f"{entry.title} {entry.text}" for entry in corpus()).split(), random.Random(0)
    for scope in workspace.scopes():
        workload.kyro(root, "debt", "add", "--title", "Pattern", "--scope", scope)
        state = json.loads(workspace.sprint_file(scope).read_bytes())
        (pattern,) = state["debt"]
        del pattern["uid"]
        texts = ([" ".join(draw.choices(words, k=size)) for size in (8, 25)] for _ in range(RECORDS // SCOPES - 1))
        state["debt"] += [pattern | {"id": f"old-{n}", "title": a, "note": b} for n, (a, b) in enumerate(texts)]
        state["debt"].pop(0)
        workspace.sprint_file(scope).write_text(json.dumps(state))
        # A write by Kyro stamps the file, so that `status` takes its quick path.
        workload.kyro(root, "debt", "add", "--title", "Newest", "--scope", scope)
    # `status` slows down in so large a project, which would flatter the ratio. So it is timed in a small one too.
    statuses = {"same project": root, "ten tasks": start(bench.folder(), ["shop"]).root}
    query = timer([bench.kyro, "recall", TIMED_QUERY], root)
    caption = f"{RECORDS} records in {SCOPES} scopes, {rounds} rounds. The first query indexes, in {query():.0f} ms."
    timers = {name: timer([bench.kyro, "status"], place) for name, place in statuses.items()}
    times = medians({**timers, "recall": query}, rounds)
    rows = []
    for name in statuses:
        ratio = times.ratio("recall", name)
        rows.append([name, times[name], times["recall"], f"{ratio:.2f}"])
    return Table(caption, ["`status` in", "`status` ms", "Warm query ms", "Ratio"], rows)


def measure_brief(bench: Bench) -> Table:
    root, rounds, entries = bench.project(), bench.rounds(ROUNDS), corpus()
    with changing(Session(Workspace(root), root, "rule add")) as change:
        state, project = change.state, change.documents.project()
        for n, entry in zip(range(REMEMBERED), cycle(entries)):
            add_rule(state, project, f"{entry.title} ({n})", ["process"], None, shared=False)
            adr: Adr = {
                "id": next_adr_id(state),
                "title": entry.title,
                "status": "accepted",
                "date": change.act.date,
                "context": entry.title,
                "decision": entry.text or entry.title,
                "consequences": [],
                "alternatives": [],
            }
            add_adr(state, project, adr)
        change.commit("Remembered a lot")
    times = medians({"bare": bench.bare_start, "brief": timer([bench.kyro, "next"], root)}, rounds)
    ratio = times.ratio("brief", "bare")
    caption = f"A brief at {bench.tasks} tasks, with {REMEMBERED} more rules and as many decisions, {rounds} rounds."
    row = ["context-pack", times["brief"], ratio, at_most(READ_BUDGET, ratio)]
    return Table(caption, ["Case", "Median ms", "Bare starts", "Budget"], [row])


def measure(bench: Bench) -> list[Table]:
    return [measure_recall(bench.folder()), measure_cost(bench), measure_brief(bench)]
