"""How often `kyro recall` finds the record that was meant, and what a warm query costs. Exits with 1 over budget."""

import argparse
import compileall
import json
import random
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import kyro
from benchmarks import workload
from benchmarks.__main__ import KYRO, medians, milliseconds
from kyro.store.workspace import Workspace
from kyro.verbs.recall import recall
from kyro.verbs.session import Session

RECALL_AIM = 0.9
COST_BUDGET = 1.5
SCOPES = 20
RECORDS = 10_000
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
    root.mkdir()
    workload.git(root, "init", "-q")
    workload.kyro(root, "init")
    for scope in scopes:
        (root / "plan.json").write_text(json.dumps(workload.plan(10) | {"scope": scope}))
        workload.kyro(root, "plan", "--from", "plan.json")
    return Workspace(root.resolve())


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


def measure_recall(root: Path) -> None:
    workspace, entries = start(root, ["shop"]), corpus()
    for entry in entries:
        remember(workspace, entry)
    session, labelled = Session(workspace, root, "recall"), [entry for entry in entries if entry.keywords]

    def found(entry: Entry, query: str, semantic: bool) -> bool:
        hits = recall(session, [query], limit=5, semantic=semantic).data["hits"]
        return entry.title in [hit["title"] for hit in hits]

    print(f"Recall at 5: {len(labelled) * 2} model-labelled queries, {len(entries)} records.\n")
    print("| Search | Keywords | Paraphrases | All |\n|---|---|---|---|")
    for name, semantic in (("text", False), ("text and semantic", True)):
        keywords = mean(found(entry, entry.keywords, semantic) for entry in labelled)
        paraphrases = mean(found(entry, entry.paraphrase, semantic) for entry in labelled)
        overall = (keywords + paraphrases) / 2
        print(f"| {name} | {keywords:.2f} | {paraphrases:.2f} | {overall:.2f} |")
    print(f"\nThe aim of {RECALL_AIM} is {'met' if overall >= RECALL_AIM else 'missed'}.")


def measure_cost(root: Path, rounds: int) -> bool:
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
    small = start(root.with_name("small"), ["shop"]).root
    query = partial(milliseconds, [KYRO, "recall", TIMED_QUERY], root)
    statuses = {"status, same project": root, "status, ten tasks": small}
    timers = {name: partial(milliseconds, [KYRO, "status"], place) for name, place in statuses.items()}
    print(f"\n{RECORDS} records in {SCOPES} scopes, {rounds} rounds. The first query, which indexes: {query():.0f} ms.")
    times = medians({**timers, "recall": query}, rounds)
    print(f"A warm query: {times['recall']:.1f} ms. The budget is {COST_BUDGET} times `status`.")
    for name in statuses:
        print(f"{name}: {times[name]:.1f} ms, ratio {times['recall'] / times[name]:.2f}")
    return all(times["recall"] <= COST_BUDGET * times[name] for name in statuses)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.recall", description=__doc__)
    parser.add_argument("--rounds", type=int, default=31, help="timed runs of each command (default: 31)")
    rounds = max(1, parser.parse_args().rounds)
    compileall.compile_dir(Path(kyro.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory(prefix="kyro-bench-") as scratch:
        measure_recall(Path(scratch, "quality"))
        return 0 if measure_cost(Path(scratch, "cost"), rounds) else 1


if __name__ == "__main__":
    sys.exit(main())
