#!/bin/sh
# Runs eslint on all the JavaScript and TypeScript, and tsc on the package, its example and its test of types.
set -eu
cd "$(dirname "$0")"
. ./prepare.sh

npx tsc --project examples --noEmit
cd ../..
interfaces/node/node_modules/.bin/eslint --config interfaces/node/eslint.config.js interfaces/node benches/node
