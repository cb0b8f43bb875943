//! `export` and `restore`.

use crate::support::Site;

fn exported() -> Site {
    let site = Site::manual();
    site.ok(
        "turnledger goal open --goal g --objective x; turnledger turn admit --goal g; turnledger export -o all.jsonl",
    );
    site
}

#[test]
fn a_restored_ledger_exports_the_same_bytes() {
    let site = exported();
    assert_eq!(site.ok("turnledger export"), site.read("all.jsonl"));
    site.ok("turnledger export | turnledger --ledger copy restore -");
    assert_eq!(site.ok("turnledger --ledger copy export"), site.read("all.jsonl"));
}

#[test]
fn an_export_can_be_read_in_place_but_takes_no_commands() {
    let site = exported();
    assert_eq!(site.ok("turnledger --ledger all.jsonl status g"), site.ok("turnledger status g"));
    let ran = site.run("turnledger --ledger all.jsonl tick");
    assert!(ran.status == 2 && ran.stderr.contains("read only"), "{ran:?}");
}

#[test]
fn nothing_is_overwritten_unasked() {
    let site = exported();
    site.write("notes.txt", "mine");
    assert_eq!(site.run("turnledger export -o notes.txt").status, 2);
    assert_eq!(site.read("notes.txt"), "mine");
    assert_eq!(site.run("turnledger restore all.jsonl").status, 2);
    site.ok("turnledger export -o notes.txt --force");
    assert_eq!(site.read("notes.txt"), site.read("all.jsonl"));
}

#[test]
fn an_export_that_fails_leaves_the_old_file_and_no_other() {
    let site = exported();
    site.ok("mkdir out; echo old > out/all.jsonl");
    // A ledger that is open elsewhere is read through its owner, so only the export meets the limit on file size.
    let script = r#"
        coproc turnledger apply
        echo '{"view":"goals"}' >&"${COPROC[1]}"; read -r <&"${COPROC[0]}"
        trap '' XFSZ; ulimit -f 1; turnledger export -o out/all.jsonl --force || exit
    "#;
    assert_eq!(site.run(script).status, 3);
    assert_eq!(site.ok("ls -A out; cat out/all.jsonl"), "all.jsonl\nold\n");
}

#[test]
fn a_cut_export_restores_nothing() {
    let site = exported();
    let ran = site.run("head -n 3 all.jsonl | turnledger --ledger copy restore -");
    assert!(ran.status == 2 && ran.stderr.contains("line 4"), "{ran:?}");
    assert!(!site.path("copy").exists());
}
