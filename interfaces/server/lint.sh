#!/usr/bin/env bash
# Lints the console and the tests, and checks the console's types against the views' schemas.
source "$(dirname "$0")/prepare.sh"
npx prettier --check --log-level warn "{console,tests}/**/*.js"
npx eslint .
node tests/node/types.js
npx tsc
