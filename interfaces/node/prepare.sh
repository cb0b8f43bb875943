# Sourced by test.sh and lint.sh: installs the tools, and builds dist/ on the workspace's debug build.
if ! command -v npm >/dev/null; then
    echo 'SKIPPED: the Node package needs Node.js and npm.' >&2
    exit "${TURNLEDGER_NO_SKIP:-0}"
fi
if ! cmp -s package-lock.json node_modules/.installed-lock.json; then
    npm ci --silent --no-audit --no-fund
    cp package-lock.json node_modules/.installed-lock.json
fi
cargo build --quiet --workspace --all-targets
TURNLEDGER_ADDON=$(cd "${CARGO_TARGET_DIR:-../../target}/debug" && pwd)/libturnledger_node.$([ "$(uname)" = Darwin ] && echo dylib || echo so)
export TURNLEDGER_ADDON
node build.js
