#!/bin/sh
# Builds Kyro and installs it as a user would. This needs the package index, so `make test` leaves it out.
set -eu
cd "$(dirname "$0")/../.."
# The tests have a scratch home, where every download would be made again.
UV_CACHE_DIR="$(.venv/bin/uv cache dir)"
PIP_CACHE_DIR="$(.venv/bin/python -m pip cache dir 2>/dev/null || true)"
export UV_CACHE_DIR PIP_CACHE_DIR
# Otherwise every call would compile Kyro again.
unset PYTHONDONTWRITEBYTECODE
exec .venv/bin/pytest -q tests/packaging/installing.py "$@"
