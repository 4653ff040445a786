"""The copy never spoils the workspace, and copies do not pile up."""

import os
import subprocess
import time

import pytest

from tests.proof.shop import MEAN, RECORD, TEST_MEAN, apply, begin, stock
from tests.support import KYRO, has_ended

pytestmark = pytest.mark.slow

# On the old code it writes where a build would, says that it has begun, and waits.
WAITS = """import os, pathlib, time, cart
if not hasattr(cart, "mean"):
    pathlib.Path("build/out.txt").write_text("old")
    if "BEGUN" in os.environ:
        pathlib.Path(os.environ["BEGUN"]).write_text(f"{os.getpid()}\\n")
        time.sleep(60)
"""


def every_file(root):
    files = (path for path in root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if not {".cache", "__pycache__"} & set(path.parts)}


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_kill_during_the_experiment_changes_nothing_and_the_next_run_clears_up(project, tmp_path, ending):
    begin(stock(project, files={".gitignore": "build\n", "build/out.txt": "new", "tests/conftest.py": WAITS}))
    apply(project, [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)])
    before, begun, temporary = every_file(project.root), tmp_path / "begun", tmp_path / "temporary"
    temporary.mkdir()
    variables = {**os.environ, "TMPDIR": str(temporary), "BEGUN": str(begun)}
    with subprocess.Popen([KYRO, *RECORD], cwd=project.root, env=variables) as kyro:
        while not (begun.exists() and begun.read_text().endswith("\n")):
            assert kyro.poll() is None
            time.sleep(0.02)
        [copy] = (path for path in temporary.iterdir() if path.is_dir())
        assert copy.stat().st_mode & 0o077 == 0
        getattr(kyro, ending)()
    while not has_ended(int(begun.read_text())):
        time.sleep(0.02)
    assert every_file(project.root) == before
    assert "proven" in project.spawn(*RECORD, env={"TMPDIR": str(temporary)}).out
    assert (project.root / "build/out.txt").read_text() == "new"
    assert list(temporary.iterdir()) == []


def test_a_neighbouring_folder_that_the_settings_name_is_there_for_the_copy(project):
    (project.root.parent / "library").mkdir()
    (project.root.parent / "library/rates.py").write_text("")
    files = {"pytest.ini": "[pytest]\npythonpath = ../library\n", "tests/conftest.py": "import rates\n"}
    begin(stock(project, files=files))
    apply(project, [("cart.py", MEAN), ("tests/test_mean.py", TEST_MEAN)])
    assert project.ok(*RECORD)["grade"] == "proven"
    assert (project.root.parent / "library/rates.py").exists()
