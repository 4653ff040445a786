#!/bin/sh
# Installs the JavaScript runners into .tools/, and runs the tests that need real runners.
# Go, cargo and Maven come from PATH, and Maven's plugins from Debian's packages. A missing one fails its tests.
set -eu
cd "$(dirname "$0")/../.."
packages="vitest@4.1.12 jest@30.5.2 ts-jest@29.4.15 @types/jest@30.0.0 @types/node@20 typescript@5.9.3 tsx@4.23.16"

if [ "$(cat .tools/node/installed 2>/dev/null)" != "$packages" ]; then
  mkdir -p .tools/node
  # shellcheck disable=SC2086
  npm install --prefix .tools/node --ignore-scripts --no-package-lock --no-audit --no-fund $packages
  echo "$packages" >.tools/node/installed
fi

# The tests have an empty home, where rustup would find no compiler and Go would build its library anew.
export RUSTUP_HOME="${RUSTUP_HOME:-$HOME/.rustup}" GOCACHE="$PWD/.tools/go-cache" GOPROXY=off
export npm_config_update_notifier=false
exec .venv/bin/pytest -q -n auto -m runners tests/runners "$@"
