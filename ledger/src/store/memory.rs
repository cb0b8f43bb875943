//! A store that lasts as long as its process.

use parking_lot::RwLock;
use turnledger_projections::prelude::{Record, Seq};

use super::Store;
use crate::Result;
use crate::journal::{Head, Segment};

const SEGMENT_BYTES: usize = 4096;

#[derive(Default)]
pub(crate) struct MemoryStore(RwLock<Vec<Segment>>);

impl MemoryStore {
    pub(crate) fn starting_with(first: &Record) -> Self {
        let mut segment = Segment::default();
        segment.push(first);
        Self(RwLock::new(vec![segment]))
    }
}

impl Store for MemoryStore {
    fn head(&self) -> Head {
        self.0.read().last().map(Segment::head).unwrap_or_default()
    }

    fn commit(&self, records: &Segment) -> Result<()> {
        self.0.write().extend(records.split(SEGMENT_BYTES));
        Ok(())
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        let segments = self.0.read();
        Ok(segments.get(segments.partition_point(|segment| segment.head().seq < from)).cloned())
    }
}
