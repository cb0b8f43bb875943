//! Checks of Turnledger's own journals: honest ones, damaged ones and forged ones.

mod anchoring;
mod auditing;
mod correcting;
mod regressions;
mod replaying;
mod verifying;

use tempfile::{NamedTempFile, TempPath};
use turnledger::journal::{ExportWriter, chain};
use turnledger::prelude::*;
use turnledger_replay::Findings;

/// Records 2 and 3 set up a budget of 1,000 tokens and the Goal `g`.
fn opened(ledger: Ledger) -> Ledger {
    let ledger = ledger.acting_as("owner:ada");
    send(&ledger, BudgetSet::new("cap", "tokens", 1000_u64));
    send(&ledger, GoalOpen::new("g", "Ship <script>alert(1)</script>").budgets(["cap"]));
    ledger
}

/// Nine records: the Turns `t1` to `t3` are admitted at 4, 6 and 8, and each pays 100 tokens in the record after.
fn day() -> Ledger {
    let ledger = opened(Ledger::in_memory());
    for turn in ["t1", "t2", "t3"] {
        pay(&ledger, turn, 100, turn);
    }
    ledger
}

fn pay(ledger: &Ledger, turn: &str, tokens: u64, reference: &str) {
    let agent = ledger.acting_as("agent:coder");
    send(&agent, TurnAdmit::new("g").turn(turn).reserve([("tokens", 10)]));
    send(&agent, TurnWriteback::new("g", turn, TurnOutcome::Progress).usage([("tokens", tokens)]).r#ref(reference));
}

fn send<C: Op>(ledger: &Ledger, command: C) {
    ledger.send::<C>(command).unwrap().accepted().unwrap();
}

fn lines_of(ledger: &Ledger) -> Vec<String> {
    let mut export = Vec::new();
    ledger.journal().export(&mut export, |_| ()).unwrap();
    String::from_utf8(export).unwrap().lines().map(String::from).collect()
}

fn saved(text: impl AsRef<[u8]>) -> TempPath {
    let path = NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, text).unwrap();
    path
}

/// An export whose records were changed, and then numbered and chained again.
fn forged(ledger: &Ledger, forge: impl FnOnce(&mut Vec<Record>)) -> TempPath {
    let mut records = ledger.journal().entries(1).map(|entry| entry.unwrap().record).collect();
    forge(&mut records);
    let mut export = Vec::new();
    let mut hash = Hash::default();
    let mut writer = ExportWriter::new(&mut export);
    for (record, seq) in records.into_iter().zip(1..) {
        let record = Record { seq, ..record };
        hash = chain(&hash, &record.to_bytes());
        writer.write(&Entry { hash, record }).unwrap();
    }
    writer.finish().unwrap();
    saved(export)
}

/// Changes a record as its line of JSON would be changed.
fn reword(record: &mut Record, from: &str, to: &str) {
    let line = serde_json::to_string(&Entry { hash: Hash::default(), record: record.clone() }).unwrap();
    assert!(line.contains(from), "{from} is not in {line}");
    *record = Entry::from_json(&line.replace(from, to)).unwrap().record;
}

fn codes(findings: &Findings) -> Vec<(&'static str, u64)> {
    findings.listed().iter().map(|finding| (finding.code, finding.seq.unwrap())).collect()
}
