//! A store that lasts as long as its process.

use parking_lot::RwLock;
use turnledger_projections::erasure::Plan;
use turnledger_projections::prelude::{Record, Seq};

use super::Store;
use crate::Result;
use crate::chain::{Head, Secret, Segment};

const SEGMENT_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct MemoryStore(RwLock<Vec<Segment>>);

impl MemoryStore {
    pub(crate) fn starting_with(first: &Record) -> Self {
        let mut segment = Segment::default();
        segment.push(first);
        Self(RwLock::new(vec![segment]))
    }

    /// All its records after `head`, as one segment.
    pub(super) fn since(&self, head: Head) -> Segment {
        let segments = self.0.read();
        let mut records = Segment::after(head);
        records.reserve(segments.iter().map(|segment| segment.bytes().len()).sum());
        for frame in segments.iter().flat_map(Segment::frames) {
            if frame.seq > head.seq {
                records.push_frame(&frame);
            }
        }
        records
    }

    /// Lets go of records that are kept elsewhere now.
    pub(super) fn forget_through(&self, seq: Seq) {
        self.0.write().retain(|segment| segment.head().seq > seq);
    }
}

impl Store for MemoryStore {
    fn head(&self) -> Head {
        self.0.read().last().map(Segment::head).unwrap_or_default()
    }

    fn secret(&self) -> Result<Secret> {
        Ok(Secret::default())
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        records.pack_into(&mut self.0.write(), SEGMENT_BYTES);
        Ok(())
    }

    fn erase(&self, plan: &Plan, records: &Segment) -> Result<()> {
        let mut segments = self.0.write();
        records.pack_into(&mut segments, SEGMENT_BYTES);
        for segment in segments.iter_mut() {
            if plan.next_changed(segment.before().seq + 1).is_some_and(|seq| segment.contains(seq)) {
                *segment = segment.erased(plan, 0);
            }
        }
        Ok(())
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        let segments = self.0.read();
        let segment = segments.get(segments.partition_point(|segment| segment.head().seq < from));
        Ok(segment.filter(|segment| segment.contains(from)).cloned())
    }
}
