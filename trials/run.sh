#!/usr/bin/env bash
# Runs every trial at its full count, then the simulator and the fuzz targets. Stops at the first failure.
# Needs Linux, root, mkfs.ext4 and `cargo install cargo-fuzz`.
set -euo pipefail
cd "$(dirname "$0")/.."

run() {
  echo "== $*"
  cargo run --quiet --release --package "turnledger-$1" -- "${@:2}"
}

run durability takeovers 200
run durability kills 2000
run durability power-cuts 200
run durability full-disks 40
run durability flips 500
run durability space 100000
said=$(run durability power-cuts 200 --without-sync 2>&1) || true
echo "$said"
grep -q 'acknowledged records are lost' <<<"$said"
run simulator --commands 10000000
trials/fuzz/run.sh 600
