PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
READY := .venv/.ready
PEERS := backlog.md@1.52.0 @fission-ai/openspec@1.13.2 task-master-ai@0.43.1

.PHONY: test test-slow test-hosts test-runners lint demo bench peers docs

test: lint
	$(BIN)/python -m compileall -q kyro
	$(BIN)/pytest -q -n auto -m "not runners and not slow" --ignore tests/hosts/real

test-slow: $(READY)
	$(BIN)/python -m compileall -q kyro
	$(BIN)/pytest -q -n auto -m slow

test-hosts: $(READY)
	sh tests/hosts/real/run.sh

test-runners: $(READY)
	sh tests/runners/run.sh

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

demo: $(READY)
	$(BIN)/python examples/demo.py

bench: $(READY)
	$(BIN)/python -m benchmarks $(SUITES)

peers:
	mkdir -p .bench/peers
	npm install --prefix .bench/peers --ignore-scripts --no-package-lock --no-audit --no-fund --save-exact $(PEERS)

docs: $(READY)
	$(BIN)/python docs/generate_cli.py
	$(BIN)/python -m docs.draw_terminal

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
