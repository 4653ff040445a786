"""The same story with each real runner, from `kyro init --yes` and with no setting typed."""

import subprocess

import pytest

from tests.proof.shop import apply, way_on
from tests.runners.samples import SAMPLES
from tests.support import task

pytestmark = [pytest.mark.runners, pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)]


def record(name):
    return ("record-evidence", name, "--summary", "Made.")


def test_a_fix_and_a_new_function_are_proven_and_a_hollow_test_is_refused(set_up, sample):
    project = set_up(sample.files)
    project.plan(task("T1", kind="fix"), task("T2", kind="feature"))
    apply(project, sample.fix)
    evidence = project.ok(*record("T1"))["evidence"]
    assert sample.fix_test in evidence["failedBefore"], evidence.get("why")
    assert (sample.label_test in evidence["failedBefore"], evidence.get("reviewBecause")) == (False, None)

    *_, (test_file, *_) = hollow = [sample.function, *sample.test(sample.hollow)]
    apply(project, hollow)
    assert f"{sample.new_test} also passes when" in project.refused("NOT_PROVEN", *record("T2"))["message"]
    apply(project, [(test_file, sample.hollow, sample.honest)])
    evidence = project.ok(*record("T2"))["evidence"]
    assert (evidence["failedBefore"], evidence.get("reviewBecause")) == ([sample.new_test], None), evidence.get("why")

    for check in project.ok("check", "list")["checks"]:
        subprocess.run(check["run"], shell=True, cwd=project.root, check=True, stdin=subprocess.DEVNULL)


def test_a_broken_test_is_named_when_it_fails_and_when_it_is_skipped(set_up, sample):
    project = set_up(sample.files)
    project.plan(task("T1", kind="refactor"))
    apply(project, [sample.breakage])
    assert f"1 test failed:\n  {sample.label_test}\n" in project.refused("CHECK_FAILED", *record("T1"))["message"]
    apply(project, [sample.skip])
    refusal = project.refused("TESTS_BROKEN", *record("T1"))
    assert "3." in refusal["message"].partition(f"{sample.label_test}: ")[2]
    assert way_on(refusal)[-2] == "--changed-tests"
