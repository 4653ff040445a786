"""The test and lint commands that a project's own files point to."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from kyro.domain.model import Check

PYTHON_SIGNS = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "requirements.txt")
NODE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun", "bun.lockb": "bun"}
PYTHON_MANAGERS = {"uv.lock": "uv run python", "poetry.lock": "poetry run python"}
OCCASIONS = {"test": ["task", "close"], "lint": ["task", "commit"]}

Found = Iterator[tuple[str, str]]


def proposed_checks(root: Path) -> list[Check]:
    languages = {"python": _python, "node": _node, "rust": _rust, "go": _go}
    found = [(language, kind, run) for language, commands in languages.items() for kind, run in commands(root)]
    several = len({language for language, _, _ in found}) > 1
    return [
        {"id": f"{language}-{kind}" if several else kind, "run": run, "on": OCCASIONS[kind]}
        for language, kind, run in found
    ]


def _manager(root: Path, managers: dict[str, str], default: str) -> str:
    return next((manager for lock_file, manager in managers.items() if (root / lock_file).exists()), default)


def _interpreter(root: Path) -> str:
    if sys.platform == "win32":
        return "python"
    return ".venv/bin/python" if (root / ".venv/bin/python").exists() else "python3"


def _python(root: Path) -> Found:
    signs = [root / name for name in PYTHON_SIGNS if (root / name).is_file()]
    tests = sorted(file for pattern in ("tests/test*.py", "test/test*.py", "test_*.py") for file in root.glob(pattern))
    if not signs and not tests:
        return
    settings = b"".join(path.read_bytes() for path in signs)
    python = _manager(root, PYTHON_MANAGERS, _interpreter(root))
    wants_pytest = b"pytest" in settings or any(root.glob("conftest.py")) or any(root.glob("tests/conftest.py"))
    if tests and not wants_pytest and all(b"TestCase" in path.read_bytes() for path in tests):
        yield "test", f"{python} -m unittest discover -s {tests[0].parent.relative_to(root)}"
    else:
        yield "test", f"{python} -m pytest -q"
    if b"ruff" in settings or (root / "ruff.toml").exists() or (root / ".ruff.toml").exists():
        yield "lint", f"{python} -m ruff check ."
    elif b"flake8" in settings or (root / ".flake8").exists():
        yield "lint", f"{python} -m flake8"


def _node(root: Path) -> Found:
    try:
        scripts = dict(json.loads((root / "package.json").read_bytes())["scripts"])
    except (OSError, ValueError, KeyError, TypeError):
        return
    for kind in OCCASIONS:
        if kind in scripts and "no test specified" not in str(scripts[kind]):
            manager = _manager(root, NODE_MANAGERS, "npm")
            yield kind, "npm test" if (manager, kind) == ("npm", "test") else f"{manager} run {kind}"


def _rust(root: Path) -> Found:
    if (root / "Cargo.toml").exists():
        yield from (("test", "cargo test"), ("lint", "cargo clippy"))


def _go(root: Path) -> Found:
    if (root / "go.mod").exists():
        yield from (("test", "go test ./..."), ("lint", "go vet ./..."))
