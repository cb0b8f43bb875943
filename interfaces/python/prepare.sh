# Sourced by test.sh and lint.sh: installs the tools in .venv, and puts them first on the PATH.
if ! python3 -c 'import sys, venv; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    echo 'SKIPPED: the Python package needs Python 3.11 or later.' >&2
    exit "${TURNLEDGER_NO_SKIP:-0}"
fi
if ! cmp -s requirements-dev.txt .venv/requirements-dev.txt; then
    python3 -m venv .venv
    .venv/bin/pip install --quiet --disable-pip-version-check --no-compile --requirement requirements-dev.txt
    cp requirements-dev.txt .venv/
fi
PATH="$PWD/.venv/bin:$PATH"
