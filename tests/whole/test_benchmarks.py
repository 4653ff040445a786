"""The benchmarks still run, on valid workloads. Their figures are not judged here."""

import sys
from pathlib import Path

import pytest

from benchmarks import agent, everyday, experiment, peers, proof, repository, workload
from benchmarks.__main__ import report
from benchmarks.bench import Bench
from benchmarks.cases import HOOKS, IN_A_FRESH_CLONE, VERBS
from benchmarks.proof_cases import Case, cases
from benchmarks.proof_projects import RUNNERS, SUITE
from benchmarks.tables import Table, at_least, at_most
from benchmarks.timing import probe, run
from tests.support import KYRO, Project

pytestmark = pytest.mark.slow


@pytest.fixture
def bench(tmp_path):
    return Bench(Path(KYRO).parent, tmp_path, tasks=10, asked_rounds=1)


def test_derived_passes_are_like_those_of_the_verbs(bench):
    project = Project(workload.build(bench.folder(), 10, closed_sprints=2, scopes=3))
    assert project.ok("status")["taskSummary"]["proven"] == 5
    assert project.route() == ("execute_task", f"T{workload.next_task(10)}")
    assert len(project.state(workload.SCOPE)["ledger"]) == 2
    assert len(list(project.home.glob("scopes/*"))) == 3
    real, derived = (project.task(name, workload.SCOPE) for name in ("T1", "T5"))
    assert derived.keys() == real.keys()
    assert derived["evidence"].keys() == real["evidence"].keys()
    assert derived["verdict"].keys() == real["verdict"].keys()


def test_every_everyday_case_runs(bench):
    (table,) = everyday.measure(bench)
    assert [row[0] for row in table.rows[1:]] == [case.name for case in HOOKS + VERBS + IN_A_FRESH_CLONE]


def test_a_large_repository_is_timed_and_its_snapshots_are_weighed(bench, monkeypatch):
    monkeypatch.setattr(repository, "FILES", 200)
    monkeypatch.setattr(repository, "LARGE_FILE_MB", 6)
    times, disk, run = repository.measure(bench)
    assert len(times.rows) == 1
    assert not disk.missed
    assert len(run.rows) == 3


def test_every_task_that_times_the_experiment_is_proven_and_the_suite_runs_once_a_task(bench, monkeypatch):
    monkeypatch.setattr(experiment, "TESTS", 2)
    times, whole_runs = experiment.measure(bench)
    assert (len(times.rows), whole_runs.rows[0][0]) == (4, 6)


def with_line(runner, line):
    files = runner.sample.files
    return runner._replace(sample=runner.sample._replace(files={**files, SUITE: f"{line}\n{files[SUITE]}"}))


def test_proof_counts_each_answer_and_every_start_of_the_suite(bench, monkeypatch, tmp_path):
    tally = tmp_path / "tally"
    runner = with_line(RUNNERS["unittest"], f"with open({str(tally)!r}, 'a') as tally: tally.write('.')")
    chosen = [
        case for case in cases(runner) if any(part in case.name for part in ("no test", "left failing", "special"))
    ]
    only_here = runner.sample.test("assert mean([2]) == 2 and 'scratch' not in __file__")
    chosen.append(Case("A test that fails in a copy", False, "feature", [runner.sample.function, *only_here]))
    monkeypatch.setattr(proof, "RUNNERS", {"unittest": runner})
    monkeypatch.setattr(proof, "cases", lambda _: chosen)
    _, outcomes, costs, _ = proof.measure(bench)
    assert outcomes.rows[-1] == ["All", "1 of 3", "2 of 3", "0 of 2", "1 of 2", "1 of 5"]
    lazy, honest = (float(cell.split()[0]) for cell in costs.rows[-1][1::2])
    # The untouched project is tried once, and the baseline runs once a case.
    assert round(3 * lazy + 2 * honest) == len(tally.read_text()) - 1 - len(chosen)


def test_a_runner_that_is_absent_or_broken_stops_no_attempt(bench, monkeypatch):
    runner = RUNNERS["unittest"]
    runners = {"absent": runner._replace(programs=("no-such-runner",)), "broken": with_line(runner, "1 / 0")}
    monkeypatch.setattr(proof, "RUNNERS", runners)
    absent, broken = proof.measure(bench)
    assert absent == "Not run: absent, since no-such-runner is not installed."
    assert broken.startswith("Not run: broken") and broken.endswith("fails here before any change.")


def test_a_missed_budget_fails_the_report_and_a_missed_goal_does_not(bench, monkeypatch, capsys):
    def status(*cells):
        monkeypatch.setattr(agent, "measure", lambda _: [Table("Made up.", ["A", "B"], [cells]), "A note."])
        return report(bench, ["agent"])

    assert status(at_most(2, 2), str(at_most(1, 2))) == 0
    assert "| A | B |\n|---|---|\n| 2, met | 1, missed |" in capsys.readouterr().out
    assert status(at_most(2, 2.01), 1.0) == 1
    assert status(at_least(4, 3.9), 1.0) == 1


def test_absent_peers_are_skipped_by_name(bench, monkeypatch, capsys):
    monkeypatch.setattr(peers, "MODULES", bench.folder())
    assert report(bench, ["peers"]) == 0
    assert capsys.readouterr().out.count("Skipped") == 3


@pytest.mark.parametrize("peer", peers.PEERS, ids=lambda peer: peer.name)
def test_a_peer_that_wrote_nothing_is_noticed(peer, tmp_path):
    peer.build(tmp_path, 10)
    assert not peer.commands.wrote(tmp_path, peers.ready_tasks(10)[0])


def test_a_failed_command_is_not_a_figure(tmp_path):
    with pytest.raises(SystemExit, match="it broke"):
        run([sys.executable, "-c", "raise SystemExit('it ' + 'broke')"], tmp_path)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no getrusage")
def test_peak_memory_is_the_commands_own(tmp_path):
    small, large = (probe([sys.executable, "-c", f"b'x' * {size}"], tmp_path).megabytes for size in (1, 80 * 10**6))
    assert small < 50 < 80 < large
