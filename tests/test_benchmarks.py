"""The benchmarks still run. Their figures are not judged here."""

from benchmarks import workload
from benchmarks.__main__ import BASELINE, prepare, report
from benchmarks.cases import CASES
from tests.support import Project


def test_every_case_runs_on_a_half_proven_sprint(tmp_path):
    source = tmp_path / "source"
    task = workload.build(source, 4)
    assert Project(source).ok("status")["taskSummary"]["proven"] == 2
    for number, case in enumerate(CASES):
        assert prepare(case, source, tmp_path / str(number), task)() > 0


def test_a_case_over_its_budget_fails_the_report(capsys):
    times = {BASELINE: 10.0} | {case.name: 20.0 for case in CASES}
    assert report(times)
    assert not report(times | {"status": 100.0})
    assert "missed" in capsys.readouterr().out
