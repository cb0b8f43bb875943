use turnledger_replay::checkpoint::{
    Checkpoint, CheckpointError, KeyPair, RecordProof, checkpoint, checkpoint_after, prove,
};
use turnledger_replay::{Error, Source, replay, verify};

use super::*;

fn signed(ledger: &Ledger) -> (String, Checkpoint) {
    let keys = KeyPair::generate("audit").unwrap();
    let note = checkpoint(ledger).unwrap().sign(&keys.signing.parse().unwrap()).unwrap();
    let opened = Checkpoint::open(&note, &format!("\u{feff}{}\r\n", keys.verifying).parse().unwrap()).unwrap();
    (note, opened)
}

#[test]
fn a_ledger_that_has_grown_still_matches() {
    let ledger = day();
    let (_, checkpoint) = signed(&ledger);
    pay(&ledger, "t4", 1, "t4");
    let report = replay(Source::from(&ledger).anchored_by(checkpoint)).unwrap();
    assert_eq!((report.ok, report.anchored, report.anchored_records, report.records), (true, true, Some(9), 11));
}

#[test]
fn a_rewrite_that_replays_fails_against_an_earlier_checkpoint() {
    let ledger = day();
    let (_, checkpoint) = signed(&ledger);
    let rewritten = forged(&ledger, |records| reword(&mut records[4], ":100", ":1"));
    let cut = forged(&ledger, |records| records.truncate(7));
    let other = forged(&ledger, |records| records[0] = Record::first(LedgerId([7; 16]), Clock::Manual, Time::EPOCH));
    for (export, seq) in [(rewritten, 9), (cut, 8), (other, 1)] {
        assert!(replay(&*export).unwrap().ok);
        let report = verify(Source::from(&*export).anchored_by(checkpoint.clone())).unwrap();
        assert_eq!(
            (report.ok, report.anchored, codes(&report.findings)),
            (false, false, vec![("checkpoint_mismatch", seq)])
        );
    }
}

#[test]
fn a_new_checkpoint_must_go_on_from_the_earlier_one() {
    let ledger = day();
    let (note, earlier) = signed(&ledger);
    let latest = |id: &str| Ok((Some(id) == earlier.ledger_id()).then(|| note.clone()));
    assert_eq!(checkpoint_after(&ledger, latest).unwrap(), earlier);
    pay(&ledger, "t4", 1, "t4");
    assert_eq!(checkpoint_after(&ledger, latest).unwrap(), checkpoint(&ledger).unwrap());

    let refusal = |export: &std::path::Path| match checkpoint_after(export, latest) {
        Err(Error::Checkpoint(refusal)) => refusal,
        other => panic!("a fork got {other:?}"),
    };
    let rewritten = forged(&ledger, |records| reword(&mut records[4], ":100", ":1"));
    assert_eq!(refusal(&rewritten), CheckpointError::RootMismatch { size: 9 });
    let cut = forged(&ledger, |records| records.truncate(7));
    assert_eq!(refusal(&cut), CheckpointError::SizeMismatch { signed: 9, found: 7 });
}

#[test]
fn a_damaged_journal_is_not_signed() {
    assert!(matches!(checkpoint(&*saved(lines_of(&day())[..5].join("\n"))), Err(Error::Unverified(_))));
}

#[test]
fn a_proof_vouches_for_the_record_and_not_for_its_stated_hash() {
    let ledger = day();
    let (note, checkpoint) = signed(&ledger);
    pay(&ledger, "t4", 1, "t4");
    let json = serde_json::to_string_pretty(&prove(&ledger, 5, Some(&note)).unwrap()).unwrap();
    let check = |json: &str| json.parse::<RecordProof>()?.check(&checkpoint).cloned();

    assert_eq!(check(&format!("\u{feff}{}", json.replace('\n', "\r\n"))), Ok(ledger.entry(5).unwrap()));
    assert_eq!(check(&json.replace(": 100", ": 1")), Err(CheckpointError::BadProof { seq: 5 }));
    assert!(matches!(check(&json.replace("\"ok\"", "\"refund\": 9, \"ok\"")), Err(CheckpointError::MalformedProof(_))));
    assert!(matches!(prove(&ledger, 10, Some(&note)), Err(Error::Checkpoint(CheckpointError::SeqOutOfRange { .. }))));
}
