#!/usr/bin/env bash
# Runs the fuzz targets one after another, and fails if any finds something. Needs `cargo install cargo-fuzz`.
# Usage: trials/fuzz/run.sh [SECONDS [TARGET...]]. Logs and failing inputs go to trials/fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")"
seconds=${1:-600}
targets=${*:2}

[ -d corpus ] || cargo run --manifest-path ../durability/Cargo.toml --example fuzz_seeds -- corpus
mkdir -p artifacts

status=0
for target in ${targets:-$(cargo fuzz list)}; do
  log=artifacts/$target.log
  # The parsers are safe Rust, and without a sanitizer this builds on the stable toolchain.
  if cargo fuzz run --sanitizer none --codegen-units 16 "$target" -- \
    -max_total_time="$seconds" -max_len=16384 -timeout=120 >"$log" 2>&1; then
    echo "$target: $(grep '^Done' "$log")"
  else
    tail -n 30 "$log"
    status=1
  fi
done
exit $status
