#!/bin/sh
# Runs ruff on all the Python, and mypy on the package, its examples and its test of types.
set -eu
cd "$(dirname "$0")"
. ./prepare.sh

ruff check --config pyproject.toml . ../../benches/python ../server/tests ../../fixtures/night ../../scripts/import-cycles
ruff format --config pyproject.toml --check . ../../benches/python ../server/tests ../../fixtures/night ../../scripts/import-cycles
mypy turnledger examples tests/typed_use.py ../../scripts/import-cycles
