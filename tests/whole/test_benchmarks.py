"""The benchmarks still run, on valid workloads. Their figures are not judged here."""

import sys
from pathlib import Path

import pytest

from benchmarks import agent, everyday, experiment, peers, repository, workload
from benchmarks.__main__ import report
from benchmarks.bench import Bench
from benchmarks.cases import HOOKS, IN_A_FRESH_CLONE, VERBS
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
