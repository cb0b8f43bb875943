//! The disk's floor: append and `fdatasync`, with no rules, hashes or indexes.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

use super::grouped::{Grouped, Writer};
use crate::{Contender, Operation};

/// A plain file.
pub struct Floor(Grouped<Log>);

struct Log {
    file: File,
    spent: u128,
}

impl Writer for Log {
    fn write(&mut self, steps: &[Operation]) -> Result<()> {
        self.file.write_all(&bincode::encode_to_vec(steps, bincode::config::standard())?)?;
        self.spent += u128::from(steps.iter().map(Operation::debit).sum::<u64>());
        Ok(self.file.sync_data()?)
    }
}

impl Contender for Floor {
    fn create(folder: &Path) -> Result<Self> {
        Ok(Self(Grouped::new(Log { file: File::create(folder.join("log"))?, spent: 0 })))
    }

    fn commit(&self, steps: Vec<Operation>) -> Result<()> {
        self.0.commit(steps)
    }

    fn spent(&self) -> Result<u128> {
        Ok(self.0.writer.lock().spent)
    }
}
