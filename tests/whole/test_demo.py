import subprocess
import sys

from tests.support import ROOT


def test_the_demo_refuses_a_lazy_attempt_then_proves_and_ships_the_honest_one(tmp_path):
    done = subprocess.run([sys.executable, ROOT / "examples/demo.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    story = ["error[NOT_PROVEN]", "9999 != 10000", "T1 is done, proven", "T1 passed", "as shipped", "# Sprint 1"]
    places = [done.stdout.index(moment) for moment in story]
    assert places == sorted(places)
