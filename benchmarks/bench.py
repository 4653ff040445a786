"""What the suites share: the Kyro under test, a scratch folder, and the usual workload."""

import os
import shutil
import sys
import tempfile
import venv
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import workload
from benchmarks.timing import Timer, run, timer

CHECKOUT = Path(__file__).parent.parent
INSTALLED = CHECKOUT / ".bench"


@dataclass
class Bench:
    scripts: Path
    scratch: Path
    tasks: int = 500
    asked_rounds: int | None = None
    asked_runners: list[str] | None = None

    @property
    def kyro(self) -> str:
        return str(self.scripts / "kyro")

    @property
    def bare_start(self) -> Timer:
        return timer([str(self.scripts / "python"), "-c", "pass"], self.scratch)

    def rounds(self, usual: int) -> int:
        return self.asked_rounds or usual

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch)).resolve()

    @cached_property
    def _plain(self) -> Path:
        return workload.build(self.folder(), self.tasks)

    def project(self) -> Path:
        """A copy of the usual workload, for the caller to change."""
        root = shutil.copytree(self._plain, self.folder(), dirs_exist_ok=True)
        # Or git would read every copied file again on each call.
        workload.git(root, "update-index", "-q", "--refresh")
        workload.kyro(root, "debt", "add", "--title", "The copy has had no write")
        return root


def install_kyro() -> Path:
    """From the wheel, into a venv with no .pth file, which would slow the bare start and so flatter every ratio."""
    home = INSTALLED / "venv"
    scripts = home / ("Scripts" if os.name == "nt" else "bin")
    if not scripts.exists():
        venv.create(home, symlinks=os.name != "nt")
    pip = [sys.executable, "-m", "pip", "--python", str(home), "install", "--quiet", "--compile"]
    with tempfile.TemporaryDirectory() as folder:
        run([sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder], CHECKOUT)
        (wheel,) = Path(folder).glob("*.whl")
        run([*pip, "--force-reinstall", "--no-deps", str(wheel)], CHECKOUT)
        run([*pip, f"{wheel}[mcp]"], CHECKOUT)
    return scripts


def forget_settings(scratch: Path) -> None:
    """So that nothing of the person's own git, Kyro or Python set-up is measured."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "KYRO_", "PYTHON"))]:
        del os.environ[name]
    os.environ.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", XDG_CONFIG_HOME=str(scratch))
    # Not in the scratch folder, or each run would download the embedding model.
    os.environ["XDG_CACHE_HOME"] = str(INSTALLED / "cache")
