//! Many processes on one folder.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::Site;

const PROCESSES: u64 = 16;

/// Each process makes 10 calls, or as many as `TURNLEDGER_CALLS` says: an admission and a writeback in turn.
#[test]
fn one_shot_calls_side_by_side_make_one_chain_and_exact_totals() {
    let turns_each = std::env::var("TURNLEDGER_CALLS").map_or(10, |calls| calls.parse::<u64>().unwrap()).div_ceil(2);
    let site = &Site::live();
    site.ok("turnledger budget set --budget all --unit tokens --limit 1000000000");
    site.ok("turnledger goal open --goal g --objective x --budgets all");

    let work = move |process: u64| {
        let call = |turn, words: &str| {
            let receipt = site
                .json(&format!("turnledger --json --by agent:{process} turn {words} --goal g --turn {process}-{turn}"));
            assert_eq!(receipt["replayed"], false);
            receipt["seq"].as_u64().unwrap()
        };
        let writeback = format!("writeback --outcome progress --usage tokens={process}");
        (0..turns_each).flat_map(|turn| [call(turn, "admit --reserve tokens=100"), call(turn, &writeback)]).collect()
    };
    let seqs: BTreeSet<u64> = std::thread::scope(|scope| {
        let processes: Vec<_> = (1..=PROCESSES).map(|process| scope.spawn(move || work(process))).collect();
        processes.into_iter().flat_map(|process| -> Vec<u64> { process.join().unwrap() }).collect()
    });

    let turns = PROCESSES * turns_each;
    let records = 3 + 2 * PROCESSES * turns_each;
    assert_eq!(seqs, (4..=records).collect());
    let tokens = (1..=PROCESSES).sum::<u64>() * turns_each;
    assert_eq!(site.show("settlements")["totals"], json!({ "tokens": tokens, "turns": turns }));
    assert_eq!(site.show("budget --budget all")["reserved"], 0);
    let replay = site.json("turnledger --json replay");
    assert_eq!((&replay["ok"], &replay["records"]), (&json!(true), &json!(records)));
}
