#!/usr/bin/env bash
# Drives the built binary from outside: MCP with the official client, `serve` and `token`, and the console in Chromium.
set -euo pipefail
cd "$(dirname "$0")"

lacking() {
  if [ "${TURNLEDGER_NO_SKIP:-}" = 1 ]; then echo "error: the server's tests need $1" >&2; exit 1; fi
  echo "SKIPPED: the server's tests need $1" >&2
  exit 0
}
for tool in node npm curl; do command -v "$tool" >/dev/null || lacking "$tool"; done

[ -n "${TURNLEDGER_BIN:-}" ] || cargo build --workspace --quiet
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund --silent
node --test --test-reporter=spec tests/node/*.test.js
