#!/bin/sh
# Installs the package outside the checkout, from a wheel and from the last commit's git URL, and runs the manual's
# first example on each. It compiles twice. MATURIN_PEP517_ARGS='--profile dev' makes that quicker.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/target}" PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

check() {
    mkdir "$scratch/$1" && cd "$scratch/$1"
    python3 -m venv venv
    venv/bin/pip install "$2"
    awk '/^```/ { if (++fences == 2) exit; next } fences' "$root/docs/python.md" >example.py
    venv/bin/python example.py | grep -x 94800
    ls venv/lib/python*/site-packages/turnledger/model.pyi venv/lib/python*/site-packages/turnledger/py.typed >/dev/null
    ls venv/lib/python*/site-packages/turnledger-*.dist-info/licenses/LICENSE-MIT >/dev/null
    echo "ok: $2"
}

python3 -m pip wheel --no-deps --wheel-dir "$scratch" "$root/interfaces/python"
check wheel "$scratch"/turnledger-*-abi3-*.whl
check git "git+file://$root@$(git -C "$root" rev-parse HEAD)#subdirectory=interfaces/python"
