#!/bin/sh
# Installs the real clients into .hosts/, and runs their tests where only loopback exists.
# Where either step is impossible, the tests skip and say why.
set -eu
cd "$(dirname "$0")/../../.."
clients="@anthropic-ai/claude-code@2.1.358 @github/copilot@1.0.102 @openai/codex@0.177.3 opencode-ai@1.19.5"
clients="$clients @google/gemini-cli@0.72.0"

if command -v npm >/dev/null && [ "$(cat .hosts/installed 2>/dev/null)" != "$clients" ]; then
  mkdir -p .hosts
  # shellcheck disable=SC2086
  npm install --prefix .hosts --ignore-scripts --no-package-lock --no-audit --no-fund $clients
  echo "$clients" >.hosts/installed
fi

set -- .venv/bin/pytest -q -rs -n auto tests/hosts/real "$@"
isolate="unshare --net"
[ "$(id -u)" = 0 ] || isolate="$isolate --map-root-user"
if $isolate ip link set lo up 2>/dev/null; then
  exec $isolate sh -c 'ip link set lo up && exec "$@"' sh "$@"
fi
exec "$@"
