//! Reads a store's segments on a thread of their own, which also checks hashes whenever it is ahead of the walk.

use std::sync::mpsc::{SyncSender, TrySendError, sync_channel};
use std::thread::Scope;

use turnledger::Error::Damaged;
use turnledger::journal::{Journal, Segment};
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
    let (mut batch, mut bytes, last) = (Vec::new(), 0, last.min(*next + RECORDS_AT_ONCE));
    while *next <= last && bytes < BYTES_AT_ONCE {
        let (from, absent) = (*next, || Damaged { seq: Some(*next), problem: "the store does not have it".into() });
        let segment = journal.segment(from).and_then(|it| it.filter(|it| it.head().seq >= from).ok_or_else(absent));
        bytes += segment.iter().flat_map(Segment::frames).map(|frame| frame.bytes.len()).sum::<usize>();
        *next = match &segment {
            Ok(segment) => segment.head().seq + 1,
            Err(Damaged { .. }) => from + 1,
            Err(_) => Seq::MAX,
        };
        batch.push(Read { from, segment, is_checked: false });
    }
    batch
}

/// Tells whether the walk is still listening.
fn hand_over(batch: Vec<Read>, walk: &SyncSender<Vec<Read>>) -> bool {
    match walk.try_send(batch) {
        Err(TrySendError::Full(mut batch)) => {
            for Read { segment, is_checked, .. } in &mut batch {
                *is_checked = segment.iter().flat_map(Segment::frames).all(|frame| frame.is_intact());
            }
            walk.send(batch).is_ok()
        }
        sent => sent.is_ok(),
    }
}
