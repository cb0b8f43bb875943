#!/usr/bin/env bash
# Drives the built binary from outside: MCP with the official client, `serve` and `token`, and the console in Chromium.
source "$(dirname "$0")/prepare.sh"
node --test --test-timeout 240000 --test-reporter=spec tests/node/*.test.js
