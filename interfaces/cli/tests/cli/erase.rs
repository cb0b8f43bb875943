//! `erase`: what it finds, and that it asks.

use serde_json::json;

use crate::support::Site;

/// Records 3 to 9, of which 5 and 6 are of a Turn with the label `customer=odalys`.
fn with_a_name() -> Site {
    let site = Site::manual();
    site.ok("turnledger goal open --goal g --objective 'Answer the mail'
        turnledger turn admit --goal g --turn t1
        turnledger turn writeback --goal g --turn t1 --outcome progress --summary 'Wrote to Odalys'
        turnledger turn spend --goal g --turn t1 --labels customer=odalys --ref bill-1
        turnledger turn admit --goal g --turn t2
        turnledger turn writeback --goal g --turn t2 --outcome progress --summary 'Sorted the rest'
        turnledger turn spend --goal g --turn t2 --ref bill-2");
    site
}

#[test]
fn each_way_of_naming_finds_its_records_and_a_preview_erases_none() {
    let site = with_a_name();
    let found = |how: &str| site.json(&format!("{how} --reason asked --preview --json"))["found"].take();
    assert_eq!(found("turnledger erase --goal g")["records"], json!([3, 5, 6, 8, 9]));
    assert_eq!(found("turnledger erase --seq 8,4 --seq 3")["records"], json!([3, 8]));
    assert_eq!(found("turnledger erase --label customer=odalys")["records"], json!([5, 6]));
    let by_text = found(r"printf '\xef\xbb\xbfODALYS\r\n' | turnledger erase --containing");
    assert_eq!(by_text, json!({ "records": [5], "kept": [], "stays": { "odalys": 6 } }));
    assert!(site.ok("turnledger export").contains("Wrote to Odalys"));
}

#[test]
fn nothing_goes_without_a_yes_or_with_a_reason_that_has_the_text() {
    let site = with_a_name();
    for (script, status) in [
        ("turnledger erase --goal g --reason asked", 2),
        ("echo n | turnledger erase --goal g --reason asked", 1),
        ("echo Odalys | turnledger erase --containing --reason asked", 2),
        ("echo Odalys | turnledger erase --containing --reason 'odalys asked' --yes", 2),
        ("echo | turnledger erase --containing --reason asked --yes", 2),
        ("turnledger erase --goal g --reason asked --yes --by agent:a", 1),
        ("turnledger erase --seq 99 --reason asked --yes", 1),
        ("echo Nobody | turnledger erase --containing --reason asked --yes", 0),
    ] {
        assert_eq!(site.run(script).status, status, "{script}");
    }
    assert_eq!(site.json("turnledger --json verify")["records"], 9);

    site.ok("echo y | turnledger erase --goal g --reason asked");
    assert!(!site.ok("turnledger export").contains("Odalys"));
}

#[test]
fn an_earlier_checkpoint_and_proof_still_verify_and_an_audit_lists_the_erasure() {
    let site = with_a_name();
    let findings = site.json(
        "turnledger keygen ledger.key --name example.com/ledger > /dev/null
        turnledger checkpoint --key ledger.key -o before.checkpoint > /dev/null
        turnledger prove 5 --checkpoint before.checkpoint -o before.proof > /dev/null
        turnledger erase --goal g --reason asked --yes > /dev/null
        turnledger prove 5 --checkpoint before.checkpoint -o after.proof > /dev/null
        turnledger check-proof before.proof --checkpoint before.checkpoint --key ledger.key.pub > /dev/null
        turnledger check-proof after.proof --checkpoint before.checkpoint --key ledger.key.pub > /dev/null
        turnledger --json audit journal --checkpoint before.checkpoint --key ledger.key.pub",
    );
    let codes: Vec<_> = findings["findings"].as_array().unwrap().iter().map(|finding| &finding["code"]).collect();
    assert_eq!(codes, ["text_erased", "erasure"], "two erased refs are not one bill paid twice");
    assert_eq!(findings["summary"]["anchored"], true);
}
