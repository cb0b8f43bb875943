//! Each trial, briefly. `run.sh` has the full counts.

use std::process::{Command, Output};

fn attempt(arguments: &str) -> Output {
    // A trial that fails keeps its folder, which here is within one that goes.
    let site = tempfile::tempdir().unwrap();
    let mut trial = Command::new(env!("CARGO_BIN_EXE_turnledger-durability"));
    trial.args(arguments.split(' ')).env("TMPDIR", site.path()).output().unwrap()
}

fn passes(arguments: &str, with: &str) {
    let Output { status, stdout, stderr } = attempt(arguments);
    let said = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(status.success() && said.contains(with), "{said}");
}

fn can_make_disks() -> bool {
    let probe = Command::new("unshare").args(["--mount", "sh", "-c", "losetup --find && mkfs.ext4 -V"]).output();
    let can = probe.is_ok_and(|output| output.status.success());
    if !can {
        turnledger::testing::skip("making a disk needs Linux, root, a loop device and mkfs.ext4");
    }
    can
}

#[test]
fn guests_outlive_their_owners_with_exact_totals() {
    passes("takeovers 15", " 15 owners killed");
}

#[test]
fn kills_lose_nothing() {
    passes("kills 19", " 19 crashes\n");
}

#[test]
fn power_cuts_lose_nothing() {
    if can_make_disks() {
        passes("power-cuts 7", " 7 crashes\n");
    }
}

#[test]
fn power_cuts_lose_records_without_the_sync() {
    if can_make_disks() {
        let Output { status, stderr, .. } = attempt("power-cuts 20 --without-sync");
        let said = String::from_utf8(stderr).unwrap();
        assert!(!status.success() && said.contains("acknowledged records are lost"), "{said}");
    }
}

#[test]
fn a_full_disk_gives_an_error_and_loses_nothing() {
    if can_make_disks() {
        passes("full-disks 3", " 3 full disks");
    }
}

#[test]
fn a_flipped_bit_gives_the_right_history_or_a_typed_error() {
    passes("flips 10", " 10 stores");
}

#[test]
fn sled_writes_no_blob_and_reuses_its_space() {
    passes("space 30000", " 30000 commits");
}
