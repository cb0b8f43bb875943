#!/bin/sh
# Runs the Node package's tests on the workspace's debug build. One of them installs its tarball elsewhere.
set -eu
cd "$(dirname "$0")"
. ./prepare.sh

npx tsc --project examples
node --test --test-timeout 300000 test/*.test.js
