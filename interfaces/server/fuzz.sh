#!/usr/bin/env bash
# Usage: fuzz.sh [EXAMPLES [SEED]]
# Runs schemathesis against a loopback server of its own, as an owner, and then replays the ledger that this leaves.
# Commands and batches get ten times the examples of other routes. The event stream never ends, so it is left out.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD examples=${1:-50} seed=${2:-1}

[ -n "${TURNLEDGER_BIN:-}" ] || cargo build --workspace --quiet
turnledger=${TURNLEDGER_BIN:-$here/../../target/debug/turnledger}
[ -x .venv/bin/schemathesis ] || { python3 -m venv .venv && .venv/bin/pip install --quiet 'schemathesis>=4,<5'; }

work=$(mktemp -d)
trap 'kill "${server:-}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT
cd "$work"
export TURNLEDGER=$work/ledger TURNLEDGER_BY=owner:fuzz TURNLEDGER_TOKENS=$work/tokens
"$turnledger" init --clock manual >/dev/null
"$turnledger" apply "$here/../../fixtures/day/day.jsonl" >/dev/null
token=$("$turnledger" token create owner:fuzz 2>/dev/null)
coproc SERVE { exec "$turnledger" --json serve --listen 127.0.0.1:0; }
server=$SERVE_PID
read -r started <&"${SERVE[0]}"
url=$(sed -E 's/.*"url":"([^"]+)".*/\1/' <<<"$started")

fuzz() {
  PYTHONDONTWRITEBYTECODE=1 SCHEMATHESIS_HOOKS=$here/tests/fuzz_hooks.py "$here/.venv/bin/schemathesis" run "$url/openapi.json" \
    --header "Authorization: Bearer $token" --seed "$seed" --phases coverage,fuzzing --suppress-health-check all \
    --checks not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth "$@"
}
fuzz --max-examples "$examples" --include-method GET --exclude-path /v1/events
fuzz --max-examples "$((10 * examples))" --include-method POST
"$turnledger" --json replay | cut -c1-2000
