//! Hands checkpoints and proofs to Go's `sumdb/note` and `sumdb/tlog`.
//!
//! It needs `go`, and `golang.org/x/mod` under `GOPATH` or where Debian installs it. Without them it
//! skips, unless `TURNLEDGER_NO_SKIP` is 1. Nothing is downloaded.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use turnledger_replay::checkpoint::{KeyPair, SigningKey};

use crate::{checkpoint, record_hash, tree};

const DEBIAN_GOPATH: &str = "/usr/share/gocode";

fn go() -> Command {
    let configured = env::var_os("GOPATH").unwrap_or_default();
    let paths = env::split_paths(&configured).chain([PathBuf::from(DEBIAN_GOPATH)]).filter(|path| path.is_dir());
    let mut go = Command::new("go");
    go.env("GO111MODULE", "off").env("GOPATH", env::join_paths(paths).unwrap());
    go.env("GOCACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("go-cache"));
    go
}

/// What the Go program says of each case.
fn verdicts(cases: &[Value]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let input = folder.path().join("cases.json");
    fs::write(&input, json!(cases).to_string()).unwrap();
    let program = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/checkpoint/verify.go");
    let output = go().args(["run", program]).stdin(File::open(input).unwrap()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

/// A checkpoint with proofs for every record of a small tree, or for a spread of a large one.
fn case(size: u64, keys: &KeyPair) -> Value {
    let seqs = (1..=size).filter(|seq| size <= 40 || seq % (size / 5) == 1 || *seq == size);
    json!({
        "signing": keys.signing,
        "verifying": keys.verifying,
        "note": checkpoint(size).sign(&keys.signing.parse::<SigningKey>().unwrap()).unwrap(),
        "records": (1..=size).map(record_hash).collect::<Vec<_>>(),
        "proofs": seqs.map(|seq| tree(size, seq).proof().unwrap()).collect::<Vec<_>>(),
    })
}

#[test]
fn go_accepts_our_checkpoints_and_proofs_and_refuses_edited_ones() {
    let probe = go().args(["list", "golang.org/x/mod/sumdb/note", "golang.org/x/mod/sumdb/tlog"]).output();
    if !probe.is_ok_and(|output| output.status.success()) {
        return turnledger::testing::skip(
            "Go or golang.org/x/mod is absent (Debian: golang-go, golang-golang-x-mod-dev)",
        );
    }

    let keys = KeyPair::generate("example.com/audit").unwrap();
    let sizes = (1..=70).chain([127, 128, 129, 255, 256, 257, 1_000, 1_023, 1_024, 1_025]);
    let cases: Vec<_> = sizes.map(|size| case(size, &keys)).collect();
    assert_eq!(verdicts(&cases), vec!["ok"; cases.len()]);

    let mut edited = vec![case(7, &keys); 3];
    edited[0]["note"] = json!(edited[0]["note"].as_str().unwrap().replace("\n7\n", "\n6\n"));
    edited[1]["records"][2] = json!(record_hash(99));
    edited[2]["proofs"][2]["seq"] = json!(4);
    assert_eq!(verdicts(&edited), ["bad signature", "bad root", "bad proof"]);
}
