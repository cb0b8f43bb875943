//! What the engine assumes of a [`Store`], held against each one.

use turnledger_projections::prelude::*;

use super::{DiskStore, MemoryStore, Store, postgres};
use crate::Result;
use crate::chain::{Head, Segment};

/// The lengths of the texts in the records of each commit: lone ones, groups, and some that are longer than any page.
fn commits() -> Vec<Vec<usize>> {
    let lone = (0..70).map(|number| vec![number * 7]);
    lone.chain([
        vec![0; 700],
        vec![100, 70_000, 100],
        vec![150; 3000],
        vec![900; 2000],
        vec![20; 10],
        vec![900; 2000],
        vec![3],
        vec![7850, 3950, 1],
    ])
    .collect()
}

fn record(seq: Seq, length: usize) -> Record {
    let command = GoalOpen::new("g", "x".repeat(length)).into();
    let submission = Some(Submission { by: "owner:o".into(), key: None, request: None, command });
    let outcome = Outcome::Accepted { events: vec![], result: None };
    Record { seq, at: Time::EPOCH, rules: 1, submission, outcome, seal: Default::default() }
}

/// Commits them to a store that has one record, and gives every record that was added.
fn fill(store: &dyn Store) -> Result<Segment> {
    let mut all = Segment::after(store.head());
    for lengths in commits() {
        store.begin()?;
        store.release();
        store.begin()?;
        assert_eq!(store.head(), all.head());
        let mut records = Segment::after(store.head());
        for length in lengths {
            records.push(&record(records.head().seq + 1, length));
        }
        store.commit(&records)?;
        assert_eq!(store.head(), records.head());
        all.append(&records)?;
    }
    Ok(all)
}

/// Every record reads back as it was written, in order and out of it, and there is nothing past the head.
fn holds(store: &dyn Store, all: &Segment) -> Result<()> {
    store.look()?;
    assert_eq!(store.head(), all.head());
    let frames: Vec<_> = all.frames().collect();
    for written in frames.iter().rev().step_by(97).chain(&frames) {
        let records = store.read(written.seq)?.expect("it is not past the head");
        let read = records.frames().find(|frame| frame.seq == written.seq).expect("it is among them");
        assert_eq!((read.previous, read.bytes, read.hash), (written.previous, written.bytes, written.hash));
    }
    assert_eq!(store.read(all.head().seq + 1)?, None);
    assert_eq!(store.read(u64::MAX)?, None);
    Ok(())
}

fn begin_a_chain(store: &dyn Store) -> Result<()> {
    assert_eq!(store.head(), Head::default());
    store.commit(&crate::chain::first_segment(Clock::System, store.begin()?)?)
}

#[test]
fn memory_keeps_the_contract() -> Result<()> {
    let store = MemoryStore::default();
    begin_a_chain(&store)?;
    holds(&store, &fill(&store)?)
}

#[test]
fn a_folder_keeps_the_contract() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let store = DiskStore::create(folder.path())?;
    begin_a_chain(&store)?;
    let all = fill(&store)?;
    holds(&store, &all)?;
    drop(store);
    holds(&DiskStore::open(folder.path())?, &all)
}

#[test]
fn postgres_keeps_the_contract() -> Result<()> {
    let Some(url) = crate::testing::new_database_place() else { return Ok(()) };
    postgres::create(&url, begin_a_chain)?;
    let store = postgres::PostgresStore::open(&url, postgres::Access::Write)?;
    let other = postgres::PostgresStore::open(&url, postgres::Access::Write)?;
    store.look().and(other.look())?;
    let all = fill(&store)?;
    holds(&store, &all)?;

    // Records that go on from an older head are never stored, with the lock or without.
    let mut fork = Segment::after(other.head());
    fork.push(&record(1, 0));
    assert!(matches!(other.commit(&fork), Err(crate::Error::CutOff(_))));
    assert!(matches!(other.begin().and_then(|_| other.commit(&fork)), Err(crate::Error::CutOff(_))));
    other.release();
    holds(&other, &all)
}
