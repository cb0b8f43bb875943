# Sourced by the scripts beside it: builds the binary, and installs the tools that test it.
set -euo pipefail
cd "$(dirname "$0")"

for tool in node npm curl; do
  command -v "$tool" >/dev/null && continue
  if [ "${TURNLEDGER_NO_SKIP:-}" = 1 ]; then echo "error: $0 needs $tool" >&2; exit 1; fi
  echo "SKIPPED: $0 needs $tool" >&2
  exit 0
done

[ -n "${TURNLEDGER_BIN:-}" ] || cargo build --quiet --workspace --all-targets
[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund --silent
