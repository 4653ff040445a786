"""Each way to install Kyro, into an empty environment. See run.sh.

This folder has no __init__.py: the scripts in tests/ would import it in place of the library `packaging`.
"""

import json
import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import httpx
import pytest

ROOT = Path(__file__).resolve().parents[2]
ASSET_FOLDERS = ("agents", "commands", "hooks", "schemas", "skills")
NEEDING = {"mcp": "mcp serve", "web": "serve --port 0 --no-open", "semantic": "recall cents --semantic"}


def run(*words, cwd=None, env=None):
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def checked_out(*folders):
    names = run("git", "ls-files", "--cached", "--others", "--exclude-standard", *folders, cwd=ROOT).splitlines()
    return {name for name in names if (ROOT / name).exists()}


class Installation:
    """An environment, and a project beside it. One that uv makes has no pip."""

    def __init__(self, folder, installer):
        self.python = folder / "an environment" / "bin" / "python"
        self.program = self.python.with_name("kyro")
        self.project = folder / "project"
        self.environment = os.environ | {"PATH": f"{self.python.parent}{os.pathsep}{os.environ['PATH']}"}
        if installer == "pip":
            run(sys.executable, "-m", "venv", self.python.parents[1])
            self.installer = [self.python, "-m", "pip", "install", "--no-compile"]
        else:
            run("uv", "venv", "--python", sys.executable, self.python.parents[1])
            self.installer = ["uv", "pip", "install", "--python", self.python]
        run("git", "init", self.project)

    def install(self, requirement):
        run(*self.installer, requirement, cwd=self.project)

    def shell(self, line):
        return run("sh", "-c", line, cwd=self.project, env=self.environment)

    def hint_for(self, extra):
        words = [self.program, *NEEDING[extra].split()]
        done = subprocess.run(words, cwd=self.project, input="", capture_output=True, encoding="utf-8", timeout=60)
        assert done.returncode == 1 and f'"{extra}" extra' in done.stderr, done.stderr
        return done.stderr.split("hint: ")[1]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """uv builds the wheel from the sdist."""
    folder = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--out-dir", folder, ROOT)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


def runs_a_sprint_and_installs_the_prompts(kyro):
    origin = kyro.shell("python -c 'import kyro.assets; print(kyro.assets.ASSETS)'").strip()
    assert Path(origin).is_relative_to(kyro.python.parents[1])
    run(kyro.python, ROOT / "examples" / "demo.py", cwd=kyro.project)
    kyro.shell("kyro init --yes --agent claude --agent copilot")
    installed = {path.name for path in kyro.project.glob(".agents/skills/**/*.md")}
    assert installed >= {Path(name).name for name in checked_out("skills")}
    assert "kyro hook" in (kyro.project / ".claude" / "settings.json").read_text(encoding="utf-8")
    kyro.shell("kyro doctor")


def serves_mcp(kyro):
    greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    words = [kyro.program, *NEEDING["mcp"].split()]
    with subprocess.Popen(words, cwd=kyro.project, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": greeting}
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        assert "tools" in json.loads(server.stdout.readline())["result"]["capabilities"]


def serves_the_board(kyro):
    words = [kyro.program, *NEEDING["web"].split(), "--json"]
    with subprocess.Popen(words, cwd=kyro.project, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["data"]["url"]
            with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as browser:
                assert "<html" in browser.get(url).raise_for_status().text
        finally:
            server.terminate()


def reaches_the_embedding_library(kyro):
    """An empty folder stands for the model, so that none is downloaded."""
    kyro.shell('kyro config set memory.model "$(mktemp -d "$PWD/../model-XXXX")"')
    assert "cannot load the model" in kyro.shell(f"! kyro {NEEDING['semantic']} 2>&1")


WORKS = {"mcp": serves_mcp, "web": serves_the_board, "semantic": reaches_the_embedding_library}


def test_the_wheel_holds_the_package_and_its_assets_and_nothing_else(built):
    with zipfile.ZipFile(built["wheel"]) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert held == checked_out("kyro") | {f"kyro/_assets/{name}" for name in checked_out(*ASSET_FOLDERS)}
    assert "kyro/py.typed" in held


def test_the_sdist_holds_the_checkout_and_nothing_that_git_ignores(built):
    with tarfile.open(built["sdist"]) as sdist:
        held = {name.split("/", 1)[1] for name in sdist.getnames()}
    assert held == checked_out() | {"PKG-INFO"}


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_it_works_without_extras_and_then_with_them(built, tmp_path, form):
    """From git, what is installed is the last commit. Older pips take extras only with a URL that names a host."""
    source = f"git+{ROOT.as_uri().replace('://', '://localhost')}" if form == "git" else built[form].as_uri()
    kyro = Installation(tmp_path, "pip" if form == "git" else "uv")
    kyro.install(source)
    runs_a_sprint_and_installs_the_prompts(kyro)
    kyro.shell(kyro.hint_for("web"))
    serves_the_board(kyro)

    kyro.install(f"kyro-sprint[{','.join(WORKS)}] @ {source}")
    runs_a_sprint_and_installs_the_prompts(kyro)
    for works in WORKS.values():
        works(kyro)


@pytest.mark.parametrize("extra", WORKS)
def test_a_missing_extra_gives_the_command_that_installs_it(built, tmp_path, extra):
    kyro = Installation(tmp_path, "uv")
    kyro.install(built["wheel"])
    kyro.shell("kyro init --yes")
    kyro.shell(kyro.hint_for(extra))
    WORKS[extra](kyro)
