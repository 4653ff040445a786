import json
import os
import shlex
import shutil
import subprocess

import pytest

from kyro.domain.evidence import shell
from kyro.domain.evidence.checks import project_commands
from kyro.proof.recognise.proposals import propose
from tests.support import Project

GIT = shutil.which("git")
TEST = "def test_a(): ..."
DJANGO = "from django.core.management import execute_from_command_line"


def package(name=None, test="node --test", uses=(), **fields):
    scripts = {"test": test} if test else {}
    return json.dumps({"name": name, "scripts": scripts, "dependencies": dict.fromkeys(uses, "*"), **fields})


def scripts(**given):
    return {"package.json": json.dumps({"scripts": {name.replace("_", ":"): run for name, run in given.items()}})}


def uv(settings):
    return {"uv.lock": "", "pyproject.toml": settings}


WORKSPACE = {
    "package.json": package(test="npm test --workspaces", workspaces=["{apps,libs}/*", "!libs/old"]),
    "tsconfig.base.json": "{}",
    "apps/web/package.json": package("web", uses=["@shop/ui", "react"]),
    "apps/api/package.json": package("api"),
    "libs/ui/package.json": package("@shop/ui", uses=["@shop/money"]),
    "libs/money/package.json": package("@shop/money", test=None, uses=["@shop/ui"]),
    "libs/old/package.json": package("old"),
}
UV_WORKSPACE = {
    "pyproject.toml": '[dependency-groups]\ndev = ["pytest"]\n[tool.uv.workspace]\nmembers = ["libs/*"]\n',
    "libs/a/pyproject.toml": '[project]\nname = "shop_a"\n',
    "libs/a/tests/test_a.py": TEST,
    "libs/b/pyproject.toml": '[project]\nname = "b"\ndependencies = ["Shop-A>=1"]\n',
    "libs/b/tests/test_b.py": TEST,
}
GO_WORKSPACE = {
    "go.work": 'go 1.22\nuse (\n\t./a // the base\n\t"./b"\n\t// ./gone\n)\nuse ./c\n',
    "a/go.mod": "module shop.test/a\n",
    "b/go.mod": "module shop.test/b\n",
    "b/b.go": 'package b\nimport "shop.test/a/money"\n',
    "c/go.mod": "module shop.test/c\nrequire shop.test/b v0.0.0\n",
}
PNPM = {"pnpm-workspace.yaml": "packages:\n  - 'libs/**'\n", "libs/x/a/package.json": package("a")}
DOTNET = {
    "src/Shop/Shop.csproj": "<Project/>",
    "tests/Shop.Tests/Shop.Tests.csproj": '<PackageReference Include="xunit"/>'
    '<ProjectReference Include="..\\..\\src\\Shop\\Shop.csproj"/>',
}
PYTEST = "python -m pytest -q"
PROJECTS = [
    ({"setup.py": "", ".venv/bin/python": ""}, {"test": f".venv/bin/{PYTEST}"}),
    ({"setup.py": "", "tests/requirements.txt": "", "tests/test_a.py": TEST}, {"test": "python3 -m pytest -q"}),
    (uv('[dependency-groups]\ndev = ["pytest>=8"]'), {"test": f"uv run {PYTEST}"}),
    (uv('[project.optional-dependencies]\ndev = ["pytest-cov"]'), {"test": f"uv run --extra=dev {PYTEST}"}),
    (
        uv('[dependency-groups]\ndev = [{include-group = "qa"}]\nqa = ["pytest"]\nlint = ["ruff"]'),
        {"test": f"uv run {PYTEST}", "lint": "uv run --group=lint python -m ruff check ."},
    ),
    (uv('[dependency-groups]\ndev = ["pytest"]\ntest = ["httpx"]'), {"test": f"uv run --group=test {PYTEST}"}),
    (uv('[dependency-groups]\n"a;b" = ["pytest"]'), {"test": f"uv run '--group=a;b' {PYTEST}"}),
    (uv(""), {"test": f"uv run --with=pytest {PYTEST}"}),
    (
        {"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nruff = "*"\n'},
        {"test": f"poetry run {PYTEST}", "lint": "poetry run python -m ruff check ."},
    ),
    ({"manage.py": DJANGO}, {"test": "python3 manage.py test --noinput"}),
    ({"manage.py": DJANGO, "requirements/dev.txt": "pytest-django"}, {"test": "python3 -m pytest -q"}),
    (
        {"requirements.txt": "", ".venv/bin/python": "", "site/manage.py": DJANGO, "site/shop/tests.py": ""},
        {"site-test": "cd site && ../.venv/bin/python manage.py test --noinput"},
    ),
    (UV_WORKSPACE, {f"{name}-test": f"cd libs/{name} && uv run --all-packages {PYTEST}" for name in "ab"}),
    ({"package.json": package(packageManager="yarn@4.1.0")}, {"test": "yarn run test"}),
    (PNPM, {"a-test": "cd libs/x/a && pnpm run test"}),
    (
        {
            "package.json": package(test=None, workspaces={"packages": ["./a/"]}),
            "yarn.lock": "",
            "a/package.json": package(),
        },
        {"a-test": "cd a && yarn run test"},
    ),
    (scripts(test="jest --watch", test_ci="jest"), {"test": "npm run test:ci"}),
    (scripts(test="tsc && jest --watchAll"), {"test": "npm test -- --watchAll=false"}),
    (scripts(test="vitest watch") | {"pnpm-lock.yaml": ""}, {"test": "pnpm run test --run"}),
    (scripts(test="react-scripts test"), {"test": "npm test -- --watchAll=false"}),
    (scripts(test="ng test --watch=false"), {"test": "npm test"}),
    (scripts(test='echo "Error: no test specified" && exit 1'), {}),
    ({"Cargo.toml": '[workspace]\nmembers = ["a"]\n', "a/Cargo.toml": ""}, {"test": "cargo test --workspace"}),
    ({"pom.xml": "", "core/pom.xml": ""}, {"test": "mvn -B test"}),
    ({"pom.xml": "", "mvnw": "#!"}, {"test": "./mvnw -B test"}),
    ({"settings.gradle.kts": "", "gradlew": "#!", "app/build.gradle.kts": ""}, {"test": "./gradlew test"}),
    ({"build.gradle": "", "gradlew": ""}, {"test": "sh ./gradlew test"}),
    ({"package.json": package(), "android/build.gradle": ""}, {"test": "npm test"}),
    ({"Shop.sln": "", **DOTNET}, {"test": "dotnet test"}),
    ({"My Shop.sln": "", "My Shop.Tools.sln": ""}, {"test": "dotnet test 'My Shop.sln'"}),
    ({"tests/fixtures/a/A.csproj": "xunit"}, {}),
    (DOTNET, {"shop-tests-test": "cd tests/Shop.Tests && dotnet test"}),
    ({"package.json": package(), "setup.py": ""}, {"python-test": "python3 -m pytest -q", "node-test": "npm test"}),
    (
        {"setup.py": "", "web/package.json": package(), "examples/a/package.json": package()},
        {"test": "python3 -m pytest -q", "web-test": "cd web && npm test"},
    ),
    (
        {"a/web/package.json": package(), "b/web/package.json": package()},
        {"a-web-test": "cd a/web && npm test", "b-web-test": "cd b/web && npm test"},
    ),
]


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """The only folder on the path, so that what is installed on this machine decides nothing."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "git").symlink_to(GIT)
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def root(tmp_path):
    return tmp_path / "shop"


def write(root, files, encode=str.encode):
    for name, text in files.items():
        Project(root).write(name, encode(text)).chmod(0o755 if text.startswith("#!") else 0o644)
    return root


def runs(proposals):
    return {check["id"]: check["run"] for check in proposals.checks}


def run_for(root, path):
    commands = project_commands({"checks": propose(root).tests}, "task", [path])
    return {command.check_id.removesuffix("-test") for command in commands}


@pytest.mark.parametrize(("files", "expected"), PROJECTS)
def test_a_project_gets_its_own_commands(root, files, expected):
    assert runs(propose(write(root, files))) == expected


@pytest.mark.parametrize("files", [WORKSPACE, UV_WORKSPACE, GO_WORKSPACE, PNPM, DOTNET])
def test_a_byte_order_mark_and_crlf_change_nothing(root, files):
    clean = propose(write(root, files))
    assert clean.checks
    assert propose(write(root, files, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"))) == clean


@pytest.mark.parametrize(
    "command",
    [f"uv run --extra=dev {PYTEST}", "python3 manage.py test --noinput", "cd a && pnpm run test", "./mvnw -B test"],
)
def test_a_proposed_test_command_is_known_as_a_suite(command):
    assert shell.runs_tests(command)


@pytest.mark.parametrize(
    ("files", "path", "expected"),
    [
        (WORKSPACE, "apps/api/a.js", {"api"}),
        (WORKSPACE, "libs/money/a.js", {"ui", "web"}),
        (WORKSPACE, "apps/api/package.json", {"api"}),
        (WORKSPACE, "package-lock.json", {"api", "ui", "web"}),
        (WORKSPACE, "tsconfig.base.json", {"api", "ui", "web"}),
        (WORKSPACE, "README.md", set()),
        (WORKSPACE | {"package.json": package(workspaces=["apps/*"])}, "apps/api/a.js", {"api"}),
        (WORKSPACE | {"package.json": package(workspaces=["apps/*"])}, "src/a.js", {"test"}),
        (WORKSPACE | {"package.json": package(workspaces=["apps/*"], uses=["api"])}, "apps/api/a.js", {"api", "test"}),
        ({"a/package.json": package(dependencies={"b": "file:../b"})}, "b/b.js", {"a"}),
        (UV_WORKSPACE, "libs/a/a.py", {"a", "b"}),
        (UV_WORKSPACE, "libs/b/b.py", {"b"}),
        (GO_WORKSPACE, "a/a.go", {"a", "b", "c"}),
        (GO_WORKSPACE, "c/c.go", {"c"}),
        (GO_WORKSPACE, "go.work", {"a", "b", "c"}),
        ({"a/Cargo.toml": '[dependencies]\nb = { path = "../b" }'}, "b/src/lib.rs", {"a"}),
        (DOTNET, "src/Shop/Cart.cs", {"shop-tests"}),
    ],
)
def test_a_change_runs_the_checks_of_the_packages_that_hold_or_use_it(root, files, path, expected):
    assert run_for(write(root, files), path) == expected


@pytest.mark.parametrize(
    ("files", "tool"),
    [
        ({"pyproject.toml": "[tool.ruff]", ".venv/bin/python": ""}, ".venv/bin/ruff"),
        (uv("[tool.ruff]"), "../bin/ruff"),
        (scripts(test="jest", lint="npm run lint:js", lint_js="CI=1 eslint ."), "node_modules/.bin/eslint"),
        ({"Cargo.toml": ""}, "../bin/cargo-clippy"),
    ],
)
def test_a_lint_is_proposed_only_once_its_tool_is_installed(root, files, tool):
    without = propose(write(root, files))
    assert list(runs(without)) == ["test"]
    assert "kyro check add lint --run" in without.warnings[0]
    assert list(runs(propose(write(root, {tool: "#!"})))) == ["test", "lint"]


def test_rustups_name_for_clippy_does_not_count_as_clippy(root, tools, monkeypatch):
    monkeypatch.setenv("RUSTUP_HOME", str(root / ".rustup"))
    write(tools, {"rustup": "#!"})
    (tools / "cargo-clippy").symlink_to("rustup")
    assert list(runs(propose(write(root, {"Cargo.toml": ""})))) == ["test"]
    assert runs(propose(write(root, {".rustup/toolchains/stable/bin/cargo-clippy": ""})))["lint"] == "cargo clippy"


def test_a_root_lint_stands_for_those_of_the_packages(root):
    lint = {"scripts": {"lint": "git diff --check"}}
    files = {"package.json": package(workspaces=["a"], **lint), "a/package.json": package(**lint)}
    assert runs(propose(write(root, files))) == {"lint": "npm run lint"}


@pytest.mark.parametrize("script", ["node --test --watch", "npm run dev", "jest --watch && echo done"])
def test_a_watcher_that_no_flag_ends_is_left_out_with_a_warning(root, script):
    proposals = propose(write(root, scripts(test=script, dev="mocha -w")))
    assert proposals.checks == []
    assert "never ends" in proposals.warnings[0]


def test_a_project_that_git_ignores_is_passed_over(root):
    write(root, {".gitignore": "out/\n", "out/package.json": package(), "web/package.json": package()})
    Project(root).git("init", "-q")
    assert list(runs(propose(root))) == ["web-test"]


@pytest.mark.parametrize("name", ["package.json", "pyproject.toml", "Cargo.toml", "pnpm-workspace.yaml"])
@pytest.mark.parametrize(
    "damage", [b"{", b"\x80\x00[", b"[1]\n[1]", b"[" * 5000], ids=["cut", "binary", "twice", "deep"]
)
def test_a_damaged_manifest_is_named_and_the_rest_is_proposed(root, name, damage):
    project = Project(write(root, {"go.mod": ""}))
    project.write(name, damage)
    answer = project.ok("init", "--yes")
    assert "go test ./..." in [check["run"] for check in answer["checks"]]
    assert any(warning.startswith(f"{name} cannot be read") for warning in answer["warnings"])


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"scripts": {"test": 1}, "workspaces": [1, "", "!", "[z-a]", "a\\\\"], "dependencies": []}'},
        {"package.json": package(dependencies={"a": "file:\0", "b": "file:" + "x" * 5000, "c": "link:/", "d": None})},
        {"package.json/a": "", "pyproject.toml/a": "", "go.work": "use (\n/\n..\n\0\n"},
        uv('project = 1\ntool.uv.workspace.members = "a"\ndependency-groups = {dev = [{include-group = "dev"}, 1]}'),
    ],
)
def test_values_of_the_wrong_shape_do_not_stop_init(root, files):
    checks = Project(write(root, files | {"pom.xml": ""})).ok("init", "--yes")["checks"]
    assert "mvn -B test" in [check["run"] for check in checks]


@pytest.mark.parametrize("name", ["a b", "it's", "$(echo x)", "[id]", "-x", "日本"])
def test_an_odd_folder_name_survives_the_shell_the_paths_and_the_offered_command(root, tools, name):
    write(tools, {"npm": "#!/bin/sh\npwd\n"})
    project = Project(write(root, {f"{name}/package.json": package()}))
    [proposed] = project.ok("init")["proposedChecks"]
    printed = subprocess.check_output(proposed["run"], shell=True, cwd=root)
    assert os.fsdecode(printed).strip() == str(root / name)
    assert len(run_for(root, f"{name}/a.js")) == 1
    added = project.ok(*shlex.split(proposed.pop("command"))[1:], "--yes")["check"]
    assert added == proposed
