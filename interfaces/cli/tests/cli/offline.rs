//! An auditor's and a maintainer's commands, on a journal that they were handed.

use serde_json::{Value, json};

use crate::support::Site;

/// Seven records, exported as `march.jsonl`. Two Turns were billed for the provider's one `ref`.
fn handed_over() -> Site {
    let site = Site::manual();
    site.ok(r#"turnledger goal open --goal g --objective '<script>alert(1)</script>'
        for turn in t1 t2; do
            turnledger --by agent:a turn admit --goal g --turn $turn --labels 'sum==1+1'
            turnledger --by agent:a turn writeback --goal g --turn $turn --outcome progress --usage tokens=70 --ref =bill
        done
        turnledger export -o march.jsonl"#);
    site
}

/// The report of a command that must find a fault.
fn faulty(site: &Site, script: &str) -> Value {
    let ran = site.run(script);
    assert_eq!(ran.status, 1, "{script}\n{}{}", ran.stdout, ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap()
}

#[test]
fn an_audit_finds_a_bill_paid_twice_and_keeps_text_as_text() {
    let site = handed_over();
    let audit = faulty(&site, "turnledger --json audit journal march.jsonl --html march.html --csv march.csv");
    assert_eq!(audit["findings"][0]["code"], "ref_billed_twice");
    assert_eq!(audit["findings"][0]["seq"], 7);
    assert_eq!(faulty(&site, "turnledger --json audit journal .turnledger")["findings"], audit["findings"]);

    let page = site.read("march.html");
    let sheet = site.read("march.csv");
    assert!(page.contains("alert(1)") && !page.contains("<script"));
    assert!(sheet.contains(",'=bill,"), "{sheet}");
    assert_eq!(site.run("turnledger audit journal march.jsonl --html march.html").status, 2);
    assert_eq!(site.run("turnledger audit journal march.jsonl --csv march.jsonl --force").status, 2);
    site.ok("turnledger verify march.jsonl");
}

#[test]
fn an_edit_is_found_at_its_record() {
    let site = handed_over();
    let report = faulty(&site, "sed '5s/:70/:7/g' march.jsonl > edited; turnledger --json verify edited");
    assert_eq!((&report["findings"][0]["code"], &report["findings"][0]["seq"]), (&json!("hash_mismatch"), &json!(5)));
    let report = faulty(&site, "head -n 6 march.jsonl > cut; turnledger --json --ledger cut replay");
    assert_eq!((&report["findings"][0]["code"], &report["findings"][0]["seq"]), (&json!("cut_short"), &json!(7)));
}

#[test]
fn a_checkpoint_anchors_a_journal_and_proves_one_receipt() {
    let site = handed_over();
    assert_eq!(site.json("turnledger --json verify")["anchored"], false);
    site.ok("turnledger keygen audit.key; turnledger tick; turnledger checkpoint --key audit.key -o signed");
    let anchor = "--checkpoint signed --key audit.key.pub";
    assert_eq!(site.json(&format!("turnledger --json verify {anchor}"))["anchored"], true);
    let shorter = faulty(&site, &format!("turnledger --json verify march.jsonl {anchor}"));
    assert_eq!(shorter["findings"][0]["code"], "checkpoint_mismatch");

    site.ok("turnledger prove 5 --checkpoint signed -o receipt.json; rm -r .turnledger");
    assert_eq!(site.json(&format!("turnledger --json check-proof receipt.json {anchor}"))["record"]["seq"], 5);
    faulty(&site, &format!("sed 's/: 70/: 7/' receipt.json | turnledger --json check-proof - {anchor}"));
    assert_eq!(site.run("turnledger keygen audit.key").status, 2);
    let stranger = "turnledger keygen other.key; turnledger verify march.jsonl --checkpoint signed --key other.key.pub";
    assert_eq!(site.run(stranger).status, 2);
}

#[test]
fn a_baseline_shows_what_a_release_would_change() {
    let site = handed_over();
    site.ok(
        "turnledger replay march.jsonl --record baseline; turnledger replay march.jsonl --against baseline --strict",
    );
    let compared = faulty(&site, "sed s/active/paused/ baseline > old; turnledger --json replay --against old");
    let first = &compared["differences"][0];
    assert_eq!([&first["seq"], &first["goal"], &first["field"]], [&json!(3), &json!("g"), &json!("card.status")]);
}

#[test]
fn a_key_signs_no_fork_of_what_it_has_signed() {
    let site = handed_over();
    site.ok("turnledger keygen audit.key; turnledger tick; turnledger checkpoint --key audit.key -o -
        turnledger --ledger fork restore march.jsonl; turnledger --ledger fork goal stop --goal g");
    let refused = site.run("turnledger checkpoint fork --key audit.key");
    assert!(
        refused.status == 1 && refused.stdout.is_empty() && refused.stderr.contains("another history"),
        "{refused:?}"
    );
    site.ok("turnledger tick; turnledger checkpoint --key audit.key; test ! -e ./-");
}

#[test]
fn no_output_replaces_a_file_of_a_ledger() {
    let site = handed_over();
    for file in ["journal/db", "head", "turnledger", "journal/wal-0"] {
        assert_eq!(site.run(&format!("turnledger export --force -o .turnledger/{file}")).status, 2, "{file}");
    }
    site.ok("turnledger verify");
}

#[test]
fn a_variable_does_not_make_an_mcp_server_an_owner() {
    let site = handed_over();
    assert_eq!(site.run("TURNLEDGER_BY=owner:ada turnledger mcp </dev/null").status, 2);
    site.ok("TURNLEDGER_BY=agent:a turnledger mcp </dev/null; turnledger mcp --by owner:ada </dev/null");
}
