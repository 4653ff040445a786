import shutil
import subprocess
import sys
import textwrap

import pytest

from tests.support import ROOT


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    source = shutil.copytree(ROOT / "examples/kyro-changelog", folder / "source")
    offline = ("--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check")
    subprocess.run([sys.executable, "-m", "pip", "install", *offline, "-t", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def example(example_site, monkeypatch):
    """The example plugin as pip installs it, for this process and those that it starts."""
    monkeypatch.syspath_prepend(example_site)
    monkeypatch.setenv("PYTHONPATH", str(example_site))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Install this source as the plugin `probe`."""
    site = tmp_path / "site"
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def install(source):
        (site / "probe-1.dist-info").mkdir(parents=True, exist_ok=True)
        (site / "probe-1.dist-info/METADATA").write_text("Name: probe\nVersion: 1\n")
        (site / "probe-1.dist-info/entry_points.txt").write_text("[kyro]\nprobe = probe\n")
        imports = "import sys, subprocess\nfrom pathlib import Path\nfrom kyro.plugins.api import *\n"
        (site / "probe.py").write_text(imports + textwrap.dedent(source))
        sys.modules.pop("probe", None)
        sys.path_importer_cache.pop(str(site), None)
        return site

    yield install
    sys.modules.pop("probe", None)


@pytest.fixture
def enable(project, install):
    def enable(source):
        site = install(source)
        project.ok("plugin", "enable", "probe")
        return site

    return enable
