#!/bin/sh
# Runs the Python package's tests on the workspace's debug build. Arguments go to pytest.
set -eu
cd "$(dirname "$0")"
. ./prepare.sh

cargo build --quiet --workspace --all-targets
built=$(cd "${CARGO_TARGET_DIR:-../../target}/debug" && pwd)
rm -f turnledger/_native.abi3.so
cp "$built/libturnledger_python.$([ "$(uname)" = Darwin ] && echo dylib || echo so)" turnledger/_native.abi3.so
# One test shares a folder with Node and the command line.
(cd ../node && . ./prepare.sh)
TURNLEDGER_BIN="$built/turnledger" pytest "$@"
