#!/bin/sh
# Runs ruff on all the Python, and mypy on the package and its examples.
set -eu
cd "$(dirname "$0")"
. ./prepare.sh

ruff check --config pyproject.toml . ../../benches/python
ruff format --config pyproject.toml --check . ../../benches/python
mypy turnledger examples
