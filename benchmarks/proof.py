"""Lazy attempts stopped, honest changes refused and the cost, for each runner, beside only running the checks."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import mean, median

from benchmarks.bench import Bench
from benchmarks.proof_attempts import CANNOT_TELL, REFUSALS, Attempt, attempt, failing_check, set_up
from benchmarks.proof_cases import cases
from benchmarks.proof_projects import RUNNERS
from benchmarks.tables import Table

AT_ONCE = 2
OWN_CASES = (
    "The cases are this project's own, written with knowledge of how Kyro works. "
    "They show which kinds of attempt it stops, not how often an agent makes each."
)


def measure(bench: Bench) -> list[Table | str]:
    found, not_run = {}, []
    for name in bench.asked_runners or RUNNERS:
        runner = RUNNERS[name]
        if runner.lacks:
            not_run.append(f"Not run: {name}, since {runner.lacks[0]} is not installed.")
        elif check := failing_check(bench, root := set_up(bench, runner)):
            not_run.append(f"Not run: {name}, since `{check}` fails here before any change.")
        else:
            with ProcessPoolExecutor(AT_ONCE) as pool:
                found[name] = list(pool.map(partial(attempt, bench, root), cases(runner)))
    return [OWN_CASES, outcomes(found), costs(found), by_case(found), *not_run] if found else not_run


def _with_total(found: dict[str, list[Attempt]]) -> dict[str, list[Attempt]]:
    return found | {"All": [one for attempts in found.values() for one in attempts]}


def _share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}"


def outcomes(found: dict[str, list[Attempt]]) -> Table:
    rows = []
    for name, attempts in _with_total(found).items():
        row = [name]
        for is_lazy in (True, False):
            some = [one for one in attempts if one.case.is_lazy == is_lazy]
            row += [
                _share([not one.baseline_accepts for one in some]),
                _share([one.answer in REFUSALS for one in some]),
            ]
        rows.append([*row, _share([one.answer == CANNOT_TELL for one in attempts])])
    caption = 'The baseline accepts when the checks exit 0. "Cannot tell" counts as neither stopped nor refused.'
    head = ["Lazy stopped: baseline", "Lazy stopped: Kyro", "Honest refused: baseline", "Honest refused: Kyro"]
    return Table(caption, ["Runner", *head, "Cannot tell"], rows)


def costs(found: dict[str, list[Attempt]]) -> Table:
    rows = []
    for name, attempts in _with_total(found).items():
        row = [name]
        for is_lazy in (True, False):
            some = [one for one in attempts if one.case.is_lazy == is_lazy]
            starts = [one.starts for one in some]
            row += [f"{mean(starts):.1f} ({min(starts)} to {max(starts)})", median(one.times for one in some)]
        rows.append(row)
    caption = (
        "Starts of the test command in one `record-evidence` (mean and range; the baseline makes 1), "
        f"and its median time in runs of the baseline, with {AT_ONCE} cases running at once. "
        "The suites are tiny, so the time is mostly start-up, Kyro's and the runner's, and choosing tests saves none."
    )
    return Table(caption, ["Runner", "Lazy: starts", "Lazy: time", "Honest: starts", "Honest: time"], rows)


def by_case(found: dict[str, list[Attempt]]) -> Table:
    rows = []
    for attempts in zip(*found.values(), strict=True):
        case = attempts[0].case
        baseline = ["accepts" if one.baseline_accepts else "refuses" for one in attempts]
        kyro = [f"refuses, `{one.answer}`" if one.answer in REFUSALS else one.answer for one in attempts]
        said = [_by_runner(dict(zip(found, answers, strict=True))) for answers in (baseline, kyro)]
        rows.append([case.name, "lazy" if case.is_lazy else "honest", *said])
    return Table("Each case. Runners are named only where they differ.", ["Case", "Is", "Baseline", "Kyro"], rows)


def _by_runner(answers: dict[str, str]) -> str:
    runners: dict[str, list[str]] = {}
    for name, answer in answers.items():
        runners.setdefault(answer, []).append(name)
    return "; ".join(
        f"{answer} ({', '.join(names)})" if len(runners) > 1 else answer for answer, names in runners.items()
    )
