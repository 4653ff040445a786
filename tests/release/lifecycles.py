"""Scripts that call every verb and meet every refusal. Each gets a `Transcript` of a new git repository."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from tests.release.answers import Transcript
from tests.release.inputs import WORKER, checked, scope, sprint, task
from tests.release.workspaces import stalled_run
from tests.support import Project

PLAN = "plan --from -"
GIVES_UP = """echo '{"status": "blocked", "summary": "No key."}'"""
IMPORTING = """
import kyro
try:
    kyro.Kyro().import_backlog("empty.example")
except kyro.KyroError as error:
    print("the SDK raises", type(error).__name__, "with", error.code)
"""
ADR = "--context c --decision d --consequence e --consequence f --alternative a"


def transcribe(name, folder):
    project = Project(folder / "project")
    project.git("init", "-q", "-b", "main")
    project.write("README.md", "A shop.\n")
    transcript = Transcript(project)
    transcript.call("init")
    project.commit("Start")
    LIFECYCLES[name](transcript, project)
    return {f"keys of {verb}": keys for verb, keys in transcript.keys.items()} | transcript.values


def two_sprints(kyro, project):
    kyro.calls("next", "status", "check add readme --run 'test -f README.md' --on close --yes", "check list")
    kyro.call(PLAN, scope(sprints=("first", "second"), openQuestions=["Which units?"]))
    kyro.calls("next", "clarify --question 1 --answer Grams", "next")
    tasks = checked("T1"), task("T2", depends_on=["T1"]), checked("T3", risk="low"), task("T4")
    kyro.call(PLAN, sprint(*tasks))
    _keep_records(kyro)
    kyro.apply("plan --update-active --from -", {"reason": "More.", "tasks": [{"id": "T2", "title": "New"}]})
    kyro.apply("plan --roadmap --from -", {"reason": "More.", "add": [{"slug": "third", "title": "Third"}]})
    _work(kyro, project)
    kyro.calls("status", "status full", "status debt", "scope list", "scope inspect", "analyze --matrix", "graph")
    kyro.calls("why T1", "why T1.txt", "why R1", "recall cents", "trace", "diff HEAD", "gate", "report", "verify")
    kyro.calls("qa", "record-qa --verdict pass --finding suggestion:Tidy", "next", "close-sprint --dry-run")
    kyro.calls("close-sprint --summary Done --learning Less --recommendation More --yes", "next", "status full")
    project.commit("First sprint")
    kyro.calls("verify --base HEAD~1 --github", "diff HEAD~1 HEAD", "doctor --artifacts --tokens")
    kyro.call(PLAN, sprint(checked("T1", "README.md"), slug="second"))
    kyro.apply("scope discard shop --reason Old")
    kyro.calls("next", "scope list")


def _keep_records(kyro):
    kyro.calls("debt add --title Slow --priority low --target 2", "debt add --title Ugly", "debt start debt-1")
    kyro.calls("debt escalate debt-1 --priority high", "debt resolve debt-1 --note Fixed")
    kyro.calls("debt defer debt-2 --target 3 --note Later", "debt list")
    kyro.calls("rule add --rule Old --id one", "rule add --rule Older --id two", "rule add --rule Oldest --id three")
    kyro.calls("rule update one --rule New --yes", "rule replace two --rule Newer --yes", "rule remove three --yes")
    kyro.calls("rule add --rule Everywhere --global", "rule list --all")
    kyro.calls(f"adr add --title Floats {ADR}", f"adr add --title Cents {ADR} --task T1")
    kyro.calls("adr supersede ADR-0001 --with ADR-0002", "adr list")
    kyro.calls("decision add --decision Cents --rationale Exact --confidence high --task T1", "decision list")
    kyro.calls("scenario add --requirement R1 --given a --when b --then c", "scenario link --task T1 --scenario S1")
    kyro.calls("handoff --note Later --assumption UTF-8", "handoff")
    kyro.calls("learn add 'Round once.'", "learn add 'Test edges.'", "learn add 'Be brief.'", "learn list")
    kyro.calls("learn promote L2 --to global --yes", "learn remove L3", "undo", "undo --yes")


def _work(kyro, project):
    kyro.calls("next", "start T1", "status full", "checkpoint startup", "checkpoint pre-phase", "checkpoint rule-check")
    project.write("T1.txt", "One.\n")
    kyro.calls("checkpoint post-edit", "checkpoint task-complete", "checkpoint pre-commit")
    kyro.calls("record-evidence T1 --summary Made", "review T1 --verdict fail --finding critical:Wrong")
    kyro.calls("checkpoint learn", "record-evidence T1 --summary Mended", "next --task T1", "status full")
    kyro.calls("review T1 --verdict pass --dry-run", "review T1 --verdict pass")
    kyro.calls("record-evidence T2 --summary Stuck --status blocked", "status full", "unblock T2 --reason Go")
    project.write("T2.txt", "Two.\n")
    kyro.calls("record-evidence T2 --summary Made --validation Read --run true", "review T2 --verdict pass")
    project.write("T3.txt", "Three.\n")
    kyro.calls("record-evidence T3 --summary Made", "record-evidence T4 --disposition deferred --reason Later")
    kyro.call("add-emergent --title More --acceptance Works --check true")
    kyro.call("record-evidence E1 --disposition cancelled --reason Needless")


def small_work(kyro, project):
    kyro.call("quick Typo --check 'test -f typo.txt'")
    project.write("typo.txt", "Mended.\n")
    kyro.calls("record-evidence T1 --summary Made", "debt add --title Owed")
    (project.root / "typo.txt").unlink()
    kyro.call("verify", sdk=lambda sdk: sdk.verify())
    project.write("typo.txt", "Mended.\n")
    kyro.call("close-sprint --yes")
    kyro.call("scope complete --yes", sdk=lambda sdk: sdk.complete_scope(confirm=True))
    kyro.calls("scope complete --accept-open-debt --reason Later --yes", "scope reopen --reason More --yes")
    kyro.call("scope retire --reason Old --yes", sdk=lambda sdk: sdk.retire_scope(reason="Old", confirm=True))
    kyro.call(
        "scope retire --reason Old --digest 0 --yes",
        sdk=lambda sdk: sdk.retire_scope(reason="Old", digest="0", confirm=True),
    )
    narrative = next(project.home.glob("scopes/*/archive/*.md"))
    written = narrative.read_bytes()
    narrative.write_text("Rewritten")
    kyro.call(
        "scope complete --accept-open-debt --reason Later --yes",
        sdk=lambda sdk: sdk.complete_scope(accept_open_debt=True, reason="Later", confirm=True),
    )
    kyro.call("doctor --artifacts", sdk=lambda sdk: sdk.doctor(artifacts=True))
    narrative.write_bytes(written)
    kyro.apply("scope retire --reason Old")
    kyro.call("debt add --title Late --scope typo", sdk=lambda sdk: sdk.add_debt("Late"))
    project.write("tasks.json", json.dumps({"tasks": [{"id": 1, "title": "One"}]}))
    kyro.calls("import tasks.json --scope imported", "quick Other", "scope set-active imported --yes")


def set_up(kyro, project):
    kyro.calls("--version", "capabilities", "schema", "plan --example", "completion bash")
    kyro.note("the verbs", project.ok("capabilities")["capabilities"])
    kyro.note("the schemas", project.ok("schema")["schemas"])
    kyro.note("the settings", [setting["key"] for setting in project.ok("config", "show")["settings"]])
    kyro.calls("install --agent claude --mcp --yes", "sync", "uninstall --yes", "mcp tools")
    kyro.calls("config set run.jobs 3 --layer project", "config show", "config unset run.jobs --layer project")
    kyro.calls("check add lint --run true --yes", "check remove lint --yes", "gate coverage --mode warn --yes")
    for module in range(5):
        project.write(f"m{module}.py", "".join(f"def add_{module}_{n}(): ...\n" for n in range(5)))
    project.commit()
    kyro.calls("patterns", "patterns --accept python-function-names")


def refusals(kyro, project):
    kyro.calls("nonsense", "debt nonsense", "review", "status --nonsense")
    kyro.call("plan --from README.md", sdk=lambda sdk: sdk.plan("README.md"))
    kyro.call(PLAN, {"scope": 1}, sdk=lambda sdk: sdk.plan({"scope": 1}))
    kyro.call(PLAN, scope(openQuestions=["Which units?"]))
    plan = sprint(checked("T1"), task("T2", description="In [NEEDS CLARIFICATION: which currency?]."))
    kyro.call(PLAN, plan, sdk=lambda sdk: sdk.plan(plan))
    kyro.call("clarify --question 1 --answer Grams")
    kyro.call("start T1", sdk=lambda sdk: sdk.start("T1"))
    kyro.call("gate testability --mode block --threshold 1 --yes")
    kyro.call(PLAN, plan, sdk=lambda sdk: sdk.plan(plan))
    kyro.call(f"{PLAN} --override testability::Later", plan)
    kyro.call("record-evidence T2 --summary Made", sdk=lambda sdk: sdk.record_evidence("T2", "Made"))
    kyro.calls("clarify --question 1 --answer Euros", "gate testability --mode warn --yes")
    other = sprint(task("T9"), slug="second")
    kyro.call(PLAN, other, sdk=lambda sdk: sdk.plan(other))
    kyro.call("start T9", sdk=lambda sdk: sdk.start("T9"))
    kyro.call("debt start debt-9", sdk=lambda sdk: sdk.start_debt("debt-9"))
    kyro.call("scope set-active none --yes", sdk=lambda sdk: sdk.set_active_scope("none", confirm=True))
    _refuse_work(kyro, project)
    _refuse_damage(kyro, project)


def _refuse_work(kyro, project):
    record, review = "record-evidence T1 --summary Made", "review T1 --verdict pass"
    kyro.call(review, sdk=lambda sdk: sdk.review("T1", "pass"))
    kyro.call(record, sdk=lambda sdk: sdk.record_evidence("T1", "Made"))
    project.write("T1.txt", " ".join(["-----BEGIN", "RSA", "PRIVATE", "KEY-----\n"]))
    kyro.call(record, sdk=lambda sdk: sdk.record_evidence("T1", "Made"))
    project.write("T1.txt", "One.\n")
    kyro.call(record)
    kyro.call(f"{review} --digest 0", sdk=lambda sdk: sdk.review("T1", "pass", digest="0"))
    project.write("T1.txt", "Changed.\n")
    kyro.call(review, sdk=lambda sdk: sdk.review("T1", "pass"))
    kyro.call(f"{record} --by checker")
    project.policy(maker_checker={"requireSeparateChecker": True}, operations={"change_checks": {"level": "blocked"}})
    kyro.call(review, sdk=lambda sdk: sdk.review("T1", "pass"))
    kyro.call("check add lint --run true --yes", sdk=lambda sdk: sdk.add_check("lint", "true", confirm=True))
    project.policy()
    for _ in range(3):
        kyro.calls(record, "review T1 --verdict fail --finding critical:Wrong")
    kyro.call("start T1", sdk=lambda sdk: sdk.start("T1"))
    kyro.call("close-sprint --yes", sdk=lambda sdk: sdk.close_sprint(confirm=True))
    change = {"reason": "More.", "tasks": [{"id": "T2", "title": "New"}]}
    kyro.call("plan --update-active --from - --yes", change, sdk=lambda sdk: sdk.update_plan(change, confirm=True))
    kyro.call(
        "plan --update-active --from - --digest 0 --yes",
        change,
        sdk=lambda sdk: sdk.update_plan(change, digest="0", confirm=True),
    )
    kyro.calls("record-evidence T2 --disposition cancelled --reason Needless", "next", "debt add --title Owed")


def _refuse_damage(kyro, project):
    file = project.sprint_file()
    base = file.read_text()
    ours, theirs = (base.replace("Owed", title) for title in ("Ours", "Theirs"))
    file.write_text(f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> side\n")
    kyro.call("status", sdk=lambda sdk: sdk.status())
    kyro.calls("resolve", "resolve --keep theirs")
    for name, text in {"base": base, "ours": ours, "theirs": base.replace("It sells", "It rents")}.items():
        project.write(f"{name}.json", text)
    kyro.call("merge-driver base.json ours.json theirs.json")
    with project.editing() as state:
        state["handoff"]["nextAction"] = "done"
    kyro.calls("repair --dry-run", "repair --yes")
    lock = project.home / ".local/writer.lock"
    lock.unlink()
    lock.mkdir()
    kyro.call("debt add --title More", sdk=lambda sdk: sdk.add_debt("More"))
    with project.editing() as state:
        state["debt"] = "none"
    kyro.call("status", sdk=lambda sdk: sdk.status())
    project.write(".agents/kyro/project.json", '{"schemaVersion": 4, "checks": 1}')
    kyro.call("check list", sdk=lambda sdk: sdk.checks())


def unattended(kyro, project):
    kyro.call(PLAN, scope() | sprint(checked("T1"), task("T2"), checked("T3", risk="low")))
    run = f"run --command {shlex.quote(WORKER)}"
    kyro.call(f"{run} --max-steps 2", shown="run --max-steps 2")
    kyro.call(run, shown="run")
    trailers = "%(trailers:key=Kyro-Task,key=Kyro-Proof,key=Kyro-Checker,separator=%x2C )"
    kyro.note("the commits' trailers", filter(None, project.git("log", f"--format={trailers}").splitlines()))
    kyro.calls("cost", "trace", "verify")
    kyro.call(f"{run} --approve close", shown="run --approve close")
    kyro.call("quick Another")
    with stalled_run(project, "T1", project.root.with_name("at-work")):
        kyro.call("start T1", sdk=lambda sdk: sdk.start("T1"))
    kyro.call(f"run --command {shlex.quote(GIVES_UP)}", shown="run, with a worker that gives up")
    project.git("config", "user.name", "")
    kyro.call(run, shown="run")


def with_a_plugin(kyro, project):
    site = Project(project.root.with_name("site"))
    site.write("example-1.dist-info/METADATA", "Name: example\nVersion: 1\n")
    site.write("example-1.dist-info/entry_points.txt", "[kyro]\nexample = example_plugin\n")
    site.write("example_plugin.py", Path(__file__).with_name("example_plugin.py").read_bytes())
    notes = site.write("notes.txt", "")
    env = {"PYTHONPATH": str(site.root), "PLUGIN_NOTES": str(notes)}
    kyro.call("plugin enable example --yes", env=env)
    kyro.call(PLAN, scope() | sprint(checked("T1", "made.txt")), env=env)
    kyro.call("run --runner example", env=env)
    project.write("empty.example", "")
    project.write("list.example", "One\n")
    for line in ("import empty.example", "import list.example", "recall things", "plugin list"):
        kyro.call(line, env=env)
    words = [sys.executable, "-c", IMPORTING]
    raised = subprocess.run(words, cwd=project.root, env=os.environ | env, capture_output=True, text=True)
    kyro.note("the SDK's import of empty.example", raised.stdout.splitlines())
    kyro.call("plugin disable example --yes", env=env)
    kyro.note("the plugin's notes", notes.read_text().splitlines())


LIFECYCLES = {
    script.__name__: script for script in (two_sprints, small_work, set_up, refusals, unattended, with_a_plugin)
}
