//! Several sorted sources read as one: by key, and newest first within a key.

use std::sync::Arc;

use super::error::Result;
use super::file::{Cursor, SortedFile};

pub(super) struct Merge {
    /// Newest first.
    cursors: Vec<Cursor>,
}

impl Merge {
    /// `newest` are newest first, and all newer than `files`, which are oldest first and are read from the key `from`.
    pub(super) fn seek(newest: Vec<Cursor>, files: &[Arc<SortedFile>], from: &[u8]) -> Result<Self> {
        let mut cursors = newest;
        for file in files.iter().rev() {
            cursors.push(Cursor::seek(file.clone(), from)?);
        }
        Ok(Self { cursors })
    }

    /// The cursor whose entry comes next.
    pub(super) fn first(&mut self) -> Option<&mut Cursor> {
        let keys = self.cursors.iter().enumerate().filter_map(|(index, cursor)| Some((cursor.entry()?.key, index)));
        let (_, index) = keys.min()?;
        Some(&mut self.cursors[index])
    }
}
