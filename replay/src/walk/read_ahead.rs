//! Reads a store's segments on a thread of their own, which also checks hashes whenever it is ahead of the walk.

use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::Scope;

use turnledger::Error::Damaged;
use turnledger::internal::Segment;
use turnledger::journal::Journal;
use turnledger::prelude::Seq;

const RECORDS_AT_ONCE: Seq = 1024;
const BYTES_AT_ONCE: usize = 1 << 20;
const BATCHES_WAITING: usize = 4;

/// What the store gave when it was asked for one record.
pub(super) struct Read {
    pub(super) from: Seq,
    pub(super) segment: Result<Segment, turnledger::Error>,
    /// Whether each of its hashes is already known to follow from the one before.
    pub(super) is_checked: bool,
}

/// Every record up to `last`. After one that is damaged it asks for the next.
pub(super) fn read_ahead<'scope>(
    scope: &'scope Scope<'scope, '_>,
    journal: &'scope Journal,
    last: Seq,
) -> impl Iterator<Item = Read> + use<> {
    let (walk, batches) = sync_channel(BATCHES_WAITING);
    scope.spawn(move || {
        let mut next = 1;
        while next <= last && hand_over(read_batch(journal, &mut next, last), &walk) {}
    });
    batches.into_iter().flatten()
}

fn read_batch(journal: &Journal, next: &mut Seq, last: Seq) -> Vec<Read> {
    let last = last.min(*next + RECORDS_AT_ONCE);
    let mut batch = Vec::new();
    let mut bytes = 0;
    while *next <= last && bytes < BYTES_AT_ONCE {
        let from = *next;
        let segment = read_segment(journal, from);
        match &segment {
            Ok(segment) => {
                bytes += segment.frames().map(|frame| frame.bytes.len()).sum::<usize>();
                *next = segment.head().seq + 1;
            }
            Err(Damaged { .. }) => *next = from + 1,
            // The walk ends with this error, so nothing after it is wanted.
            Err(_) => *next = Seq::MAX,
        }
        batch.push(Read { from, segment, is_checked: false });
    }
    batch
}

/// `from` is at or below the head that the walk began with, so a store that lacks it is damaged.
fn read_segment(journal: &Journal, from: Seq) -> Result<Segment, turnledger::Error> {
    match journal.segment(from)? {
        Some(segment) if segment.head().seq >= from => Ok(segment),
        _ => Err(Damaged { seq: Some(from), problem: "the store does not have it".into() }),
    }
}

/// Tells whether the walk is still listening.
fn hand_over(batch: Vec<Read>, walk: &SyncSender<Vec<Read>>) -> bool {
    match walk.try_send(batch) {
        // The walk is behind, so this thread has time to take some of its hashing.
        Err(TrySendError::Full(mut batch)) => {
            for Read { segment, is_checked, .. } in &mut batch {
                *is_checked = segment.as_ref().is_ok_and(|segment| segment.frames().all(|frame| frame.is_intact()));
            }
            walk.send(batch).is_ok()
        }
        sent => sent.is_ok(),
    }
}
