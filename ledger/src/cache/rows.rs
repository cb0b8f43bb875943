//! The rows that have left a state: the sorted map, in the terms of the rules.

use turnledger_projections::prelude::Time;
use turnledger_projections::{Evicted, Fault, RawRow, State};

use super::sorted::{self, Map};
use crate::error::{AtPath, Error};

#[derive(Clone, Default)]
pub(crate) struct EvictedRows(pub(super) Map);

impl EvictedRows {
    pub(crate) fn put(&mut self, key: &[u8], value: &[u8]) {
        self.0.put(key, value);
    }

    /// Takes those rows out of the state.
    #[inline]
    pub(crate) fn take_from(&mut self, state: &mut State, which: Evicted) {
        state.evict(which, &mut |key, value| self.put(key, value));
    }

    /// How much was put since the last flush began.
    pub(crate) fn recent_bytes(&self) -> usize {
        self.0.recent_bytes()
    }

    pub(crate) fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        Ok(self.0.get(key)?)
    }

    /// The rows under a prefix, in order. Those that left the state before `since` may be left out.
    pub(crate) fn rows(&self, prefix: &[u8], since: Time) -> impl Iterator<Item = Result<RawRow, Fault>> + use<> {
        self.0.scan(prefix, since.millis()).map(|row| Ok(row?))
    }
}

/// Only [`Fault::Cache`] makes the engine rebuild.
impl From<sorted::Error> for Fault {
    fn from(error: sorted::Error) -> Self {
        match error {
            sorted::Error::Unreadable(problem) => Self::Cache(problem),
            sorted::Error::Unreachable(_) | sorted::Error::Unwritable { .. } => Self::Storage(error.to_string()),
        }
    }
}

impl From<sorted::Error> for Error {
    fn from(error: sorted::Error) -> Self {
        match error {
            sorted::Error::Unwritable { path, cause } => Err::<(), _>(cause).at(path).expect_err("it is an error"),
            other => Fault::from(other).into(),
        }
    }
}
