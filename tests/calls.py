"""One working call of every verb that writes, and of the reads, in a project that has some of everything."""

import json
import shlex
import shutil

from kyro.commands import every_command
from tests.support import Project, scope_plan, sprint_plan, task

ADR = "--context c --decision d --consequence c --alternative a"
RECORD = "record-evidence T1 --summary Made"
PASS = "review T1 --verdict pass"
CLOSE = "close-sprint --summary Done --yes"
COMPLETE = "scope complete --summary Done --accept-open-debt --reason Later --yes"
# The last line of each is the call, and those before lead up to it. DIGEST is what its preview gives.
WRITES = {
    "record-evidence": [RECORD],
    "review": [RECORD, PASS],
    "quick": ["quick Typo"],
    "undo": ["quick Typo", "undo --yes"],
    "plan": ["plan --from other.json"],
    "plan --update-active": ["plan --update-active --from amend.json --digest DIGEST --yes"],
    "plan --roadmap": ["plan --roadmap --from roadmap.json --digest DIGEST --yes"],
    "task edit": ["task edit T1 --title New --yes"],
    "import": ["import tasks.json"],
    "clarify": ["clarify --question Units? --answer Grams"],
    "start": ["start T1"],
    "add-emergent": ["add-emergent --title More --acceptance Works"],
    "unblock": [f"{RECORD} --status blocked", "unblock T1 --reason Go"],
    "record-qa": [RECORD, PASS, "record-qa --verdict pass"],
    "close-sprint": [RECORD, PASS, CLOSE],
    "scope set-active": ["quick Typo", "scope set-active shop --yes"],
    "scope complete": [RECORD, PASS, CLOSE, COMPLETE],
    "scope reopen": [RECORD, PASS, CLOSE, COMPLETE, "scope reopen shop --reason More --yes"],
    "scope retire": [RECORD, PASS, CLOSE, "scope retire shop --reason Old --digest DIGEST --yes"],
    "scope discard": ["scope discard shop --reason Old --digest DIGEST --yes"],
    "debt add": ["debt add --title New"],
    "debt start": ["debt start debt-1"],
    "debt resolve": ["debt resolve debt-1"],
    "debt defer": ["debt defer debt-1 --target 2 --note Later"],
    "debt escalate": ["debt escalate debt-1 --priority critical"],
    "rule add": ["rule add --rule New --global"],
    "rule update": ["rule update old --rule New --yes"],
    "rule replace": ["rule replace old --rule New --yes"],
    "rule remove": ["rule remove old --yes"],
    "adr add": [f"adr add --title New {ADR}"],
    "adr supersede": [f"adr add --title New {ADR}", "adr supersede ADR-0001 --with ADR-0002"],
    "adr accept": [f"adr add --title New {ADR} --status proposed", "adr accept ADR-2"],
    "adr reject": [f"adr add --title New {ADR} --status proposed", "adr reject ADR-2 --reason Costly"],
    "risk add": ["risk add --title Slow --response Measure --task T1"],
    "risk settle": ["risk settle risk-1 --note Fast"],
    "requirement drop": ["requirement drop R1 --reason Unwanted --yes"],
    "decision add": ["decision add --decision Cents --rationale Exact"],
    "scenario add": ["scenario add --requirement R1 --given a --when b --then c"],
    "scenario link": ["scenario link --task T1 --scenario S1"],
    "handoff": ["handoff --note Later"],
    "learn add": ["learn add 'Test the edges.'"],
    "learn promote": ["learn promote L1 --to global --yes"],
    "learn remove": ["learn remove L1"],
    "patterns": ["patterns --accept python-function-names"],
    "gate": ["gate coverage --mode warn --yes"],
    "resolve": ["CONFLICT", "resolve --keep theirs"],
    "merge-driver": ["SIDES", "merge-driver base.json ours.json theirs.json"],
    "init": ["BARE", "init"],
    "sync": ["init --agent copilot", "TWO MISSING", "sync"],
    "uninstall": ["init --agent copilot", "TWO LEFT", "uninstall"],
    "check add": ["check add lint --run true --yes"],
    "check tolerate": ["RED", "check tolerate suite --yes"],
    "check remove": ["check add lint --run true --yes", "check remove lint --yes"],
    "config set": ["config set run.jobs 3 --layer project"],
    "config set --layer user": ["config set run.jobs 2 --layer user", "config set run.jobs 3 --layer user"],
    "config unset": ["config set run.jobs 3 --layer local", "config unset run.jobs --layer local"],
    "plugin enable": ["plugin enable idle --yes"],
    "plugin disable": ["plugin enable idle --yes", "plugin disable idle --yes"],
    "repair": ["MISROUTED", "repair --yes"],
}
READS = [
    *("next", "next --task T1", "status", "status full", "scope list", "scope inspect", "cost", "debt list"),
    *("logs", "task list", "task show T1", "scenario list", "adr show ADR-1", "risk list"),
    *("rule list --all", "adr list", "decision list", "learn list", "recall old", "why T1", "graph"),
    *("check list", "config show", "analyze --matrix", "trace", "checkpoint startup", "doctor --artifacts"),
]
# `run` writes through the verbs above. Its own steps are killed in test_run_kills.py.
WRITERS = {name for name, command in every_command().items() if command.writes} - {"run"} | {"merge-driver"}


def furnish(project, text="Old"):
    project.ok("init")
    scenario = {"id": "S1", "requirement": "R1", "given": text, "when": text, "then": text}
    first = task("T1", title=text, description=text, acceptance_criteria=[text])
    project.plan(first, sprints=("first", "second"), scenarios=[scenario], title=text, objective=text)
    project.ok("debt", "add", "--title", text, "--priority", "low")
    project.ok("rule", "add", "--rule", text, "--id", "old")
    project.ok("adr", "add", "--title", text, *ADR.split())
    project.ok("decision", "add", "--decision", text, "--rationale", text)
    project.ok("risk", "add", "--title", text, "--response", text)
    project.ok("learn", "add", f"{text} totals round once.")
    inputs = {
        "other.json": scope_plan("other") | sprint_plan(),
        "amend.json": {"reason": "More.", "tasks": [{"id": "T1", "title": "New"}]},
        "roadmap.json": {"reason": "More.", "add": [{"slug": "third", "title": "Third"}]},
        "tasks.json": {"tasks": [{"id": 1, "title": "One"}]},
    }
    for name, content in inputs.items():
        project.write(name, json.dumps(content))
    return project


def lead_up_to(project, name):
    """Returns the words of the call."""
    *before, call = WRITES[name]
    if name == "patterns":
        for module in range(5):
            project.write(f"m{module}.py", "".join(f"def add_{module}_{n}(): ...\n" for n in range(5)))
    for line in before:
        STAGING[line](project) if line in STAGING else project.ok(*shlex.split(line))
    if "DIGEST" in call:
        call = call.replace("DIGEST", project.ok(*shlex.split(call)[:-3])["digest"])
    return shlex.split(call)


def _sides(project):
    base = project.sprint_file().read_text()
    ours, theirs = (base.replace('"low"', f'"{priority}"', 1) for priority in ("high", "critical"))
    project.write("base.json", base)
    project.write("ours.json", ours)
    project.write("theirs.json", base.replace("It sells things.", "It sells more."))
    return ours, theirs


def _conflict(project):
    ours, theirs = _sides(project)
    project.sprint_file().write_text(f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> side\n")


def _thinned(project):
    """Only a few of the installed files are left, since each adds steps of the same kind."""
    for path in _installed(project)[2:]:
        path.unlink()


def _missing(project):
    for path in _installed(project)[:2]:
        path.unlink()


def _installed(project):
    return [project.root / name for name in json.loads((project.home / "hosts.json").read_bytes())["files"]]


def _misrouted(project):
    with project.editing() as state:
        state["handoff"]["nextAction"] = "done"


def _red(project):
    project.write("failed.txt", "<testsuite><testcase name='old'><failure/></testcase></testsuite>")
    project.write(".gitignore", "junit.xml\n")
    project.ok("check", "add", "suite", "--run", "cp failed.txt junit.xml", "--report", "junit.xml")
    project.git("init", "-q")
    project.commit()


STAGING = {
    "RED": _red,
    "SIDES": _sides,
    "CONFLICT": _conflict,
    "TWO LEFT": _thinned,
    "TWO MISSING": _missing,
    "MISROUTED": _misrouted,
    "BARE": lambda project: shutil.rmtree(project.root / ".agents"),
}


def install_idle_plugin(site):
    package = Project(site)
    package.write("idle-1.dist-info/METADATA", "Name: idle\nVersion: 1\n")
    package.write("idle-1.dist-info/entry_points.txt", "[kyro]\nidle = idle_plugin\n")
    package.write("idle_plugin.py", "def kyro_gates():\n    return []\n")
    return site
