//! The fuzz targets: one function for each thing that the ledger parses itself. Each panics if it finds a fault.
//!
//! Any bytes may be rejected. Bytes that are accepted must survive being written and read again. Values are compared
//! by their encodings, since a decoded float may not equal itself.

use bincode::{Decode, Encode};
use turnledger_projections::State;
use turnledger_projections::codec::{self, Strings};
use turnledger_projections::prelude::*;

use crate::cache::EvictedRows;
use crate::engine::{Lookup, digest};
use crate::internal::{Difference, Lines, Rebuild, Segment};
use crate::journal::{ExportLine, ExportReader, chain, load_export};
use crate::sharing::wire::{self, Call, Returned};
use crate::store::pages::{self, PAGE_FRAME_BYTES, Piece};
use crate::store::{MemoryStore, Store, wal};
use crate::{Error, Ledger, Result};

/// A stored record.
pub fn records(input: &[u8]) {
    let Ok(record) = Record::from_bytes(input) else { return };
    let bytes = record.to_bytes();
    assert_eq!(Record::from_bytes(&bytes).expect("what was written can be read").to_bytes(), bytes);
    if let Some(erased) = record.erased(|text| text.len() % 2 == 0) {
        assert_eq!(chain(&Hash::default(), &erased.to_bytes()), chain(&Hash::default(), &bytes));
    }
    let mut segment = Segment::default();
    assert_eq!(segment.push(&record), chain(&Hash::default(), &bytes));
    assert_eq!(
        segment.frames().all(|frame| frame.entry().is_ok()),
        record.seq == 1 && record.rules <= crate::RULES_VERSION
    );
    // Whether or not the rules could have written it, showing it must not panic.
    let _ = serde_json::to_string(&Entry { hash: segment.head().hash, record });
}

/// A file of the write-ahead log, or the values of one page, end to end.
pub fn pages(input: &[u8]) {
    if let Some(log) = wal::parse(input) {
        assert_eq!(Segment::parse(log.before(), log.bytes().into()), Ok(log));
    }
    let Some(Piece { first, .. }) = Piece::parse(input) else { return };
    let mut values = input.chunks(pages::VALUE_BYTES);
    let Ok(page) = pages::decode(first, |_| Ok(values.next())) else { return };
    assert_eq!(page.head().seq - page.before().seq, page.frames().count() as u64);
    assert!(page.frames().all(|frame| frame.entry().is_err() || frame.is_intact()));
    let values = pages::encode(&page);
    assert!(values.iter().all(|value| value.len() <= pages::VALUE_BYTES));
    assert_eq!(pages::decode(first, |number| Ok(values.get(number as usize))), Ok(page));
}

/// A snapshot of the state.
pub fn snapshots(input: &[u8]) {
    let Ok(state) = State::from_snapshot(input) else { return };
    let again = State::from_snapshot(&state.snapshot()).expect("a snapshot can be read");
    assert_eq!(digest(&again, &EvictedRows::default()).ok(), digest(&state, &EvictedRows::default()).ok());
}

/// An export file.
pub fn exports(input: &[u8]) {
    let mut entries = Vec::new();
    for line in ExportReader::new(input) {
        let Ok((_, ExportLine::Entry(entry))) = line else { continue };
        let json = serde_json::to_string(&entry).expect("an entry that was read can be written");
        let again = Entry::from_json(&json).expect("an entry that was written can be read");
        assert_eq!(again.record.to_bytes(), entry.record.to_bytes());
        entries.push(entry);
    }
    let store = MemoryStore::default();
    if let Ok(head) = load_export(input, &store, drop) {
        let hash = entries.iter().fold(Hash::default(), |hash, entry| chain(&hash, &entry.record.to_bytes()));
        assert_eq!((head, head.seq, head.hash), (store.head(), entries.len() as u64, hash));
    }
}

/// Requests as JSON Lines, which are run against a ledger.
pub fn commands(input: &[u8]) {
    let lines = Lines::new(input, Request::MAX_BYTES).filter_map(|line| line.ok()?.1.ok());
    let requests: Vec<_> = lines.filter_map(|line| Request::from_json(&line, None).ok()).collect();
    let ledger = Ledger::in_memory();
    let count = requests.len();
    let replies = ledger.apply(requests).expect("no request makes a ledger fail");
    assert_eq!(replies.len(), count);
    assert_sound(&ledger, &replies);
}

/// A frame on the socket, read as a guest's call and as an owner's answer.
pub fn frames(input: &[u8]) {
    if let Ok(answered) = wire::receive::<Returned>(input) {
        assert_round_trip(&answered);
    }
    if let Ok(call) = wire::receive::<Call>(input) {
        assert_round_trip(&call);
        let ledger = Ledger::in_memory();
        if !matches!(call, Call::WaitPast(..)) {
            match call.serve(ledger.queue().expect("this process opened it")) {
                Ok(wire::Response::Replies(replies)) => assert_sound(&ledger, &replies),
                Ok(_) | Err(Error::Invalid(_)) => {}
                Err(error) => panic!("a call made the ledger fail: {error}"),
            }
        }
    }
}

/// Every reply can be shown, and every record replays exactly and survives an export.
fn assert_sound(ledger: &Ledger, replies: &[Reply]) {
    serde_json::to_string(replies).expect("every reply can be shown");
    let journal = ledger.journal();
    let mut export = Vec::new();
    let mut rebuild = Rebuild::beside(&journal);
    for entry in journal.entries(1) {
        let record = entry.expect("the chain verifies").record;
        let replayed = rebuild.replay(&record);
        assert!(
            matches!(replayed, Ok(Ok(None | Some(Difference::NeedsErasedText)))),
            "this does not replay: {record:?}"
        );
    }
    journal.export(&mut export, drop).expect("the journal can be exported");
    assert_eq!(load_export(&export[..], &MemoryStore::default(), drop), ledger.head());
}

fn assert_round_trip<T: Encode + Decode<Strings>>(value: &T) -> Vec<u8> {
    let bytes = codec::encode(value);
    assert_eq!(codec::encode(&codec::decode::<T>(&bytes).expect("what was written can be read")), bytes);
    bytes
}

/// Real inputs, each with the name of its target, from running requests that are given as JSON.
pub fn seeds(lines: &[String]) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let requests: Vec<_> = lines.iter().filter_map(|line| Request::from_json(line, None).ok()).collect();
    let ledger = Ledger::in_memory();
    let replies = wire::Response::Replies(ledger.apply(requests.clone())?);
    let answered = Returned { result: Ok(replies), head: ledger.head()? };
    let mut call = Vec::new();
    let mut answer = Vec::new();
    let mut export = Vec::new();
    wire::send(&mut call, &Call::Execute(requests))?;
    wire::send(&mut answer, &answered)?;
    ledger.journal().export(&mut export, drop)?;
    let mut seeds =
        vec![("commands", lines.join("\n").into()), ("frames", call), ("frames", answer), ("exports", export)];

    let mut state = State::default();
    let mut segment = Segment::default();
    let backing = Lookup { rows: &EvictedRows::default(), records: |seq| Ok(ledger.entry(seq)?.record) };
    for entry in ledger.journal().entries(1) {
        let record = entry?.record;
        if !state.is_stale() {
            state.fold(&backing, &record)?;
        }
        segment.push(&record);
        seeds.push(("records", record.to_bytes()));
    }
    seeds.push(("snapshots", state.snapshot()));
    seeds.extend(segment.split(PAGE_FRAME_BYTES).iter().map(|page| ("pages", pages::encode(page).concat())));
    Ok(seeds)
}
