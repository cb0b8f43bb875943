//! The runs together: one sorted map of every row that has left memory, at every version.
//!
//! Each eviction adds a run, and four runs of one level are merged into one of the next, so there are few to ask.
//! A ledger's shelves keep old versions, so that one set of runs serves every snapshot.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::prelude::Seq;
use turnledger_projections::{Fault, RawRow};
use xxhash_rust::xxh3::xxh3_64;

use super::run::{Batch, Cursor, Run, RunFile, RunWriter};
use super::unreadable;

const MERGED_AT_ONCE: usize = 4;

#[derive(Debug)]
pub(crate) struct Shelves {
    place: Place,
    /// Oldest first. Readers take the list as it is, and its files stay open while they read.
    runs: Mutex<Arc<[Arc<Run>]>>,
}

#[derive(Debug)]
enum Place {
    Kept(PathBuf),
    /// Made on first use. Only the newest version of each row is kept here.
    Scratch(OnceLock<std::io::Result<TempDir>>),
}

/// A new run, and the place of the first of those that it replaces.
pub(super) struct Merged(usize, Run);

impl Shelves {
    pub(super) fn kept_in(folder: &Path, runs: Vec<Run>) -> Self {
        Self { place: Place::Kept(folder.into()), runs: Mutex::new(runs.into_iter().map(Arc::new).collect()) }
    }

    pub(crate) fn scratch() -> Self {
        Self { place: Place::Scratch(OnceLock::new()), runs: Mutex::default() }
    }

    pub(crate) fn now(&self) -> ShelfRows {
        ShelfRows { runs: self.runs.lock().clone(), ceiling: Seq::MAX }
    }

    pub(crate) fn add(&self, batch: Batch, version: Seq) -> Result<(), Fault> {
        if !batch.is_empty() {
            let run = Arc::new(batch.write(self.folder()?, version)?);
            let mut runs = self.runs.lock();
            *runs = runs.iter().cloned().chain([run]).collect();
        }
        Ok(())
    }

    /// Does every merge that is due, here and now. Only scratch shelves can, as no manifest names their files.
    pub(crate) fn merge_all(&self) -> Result<(), Fault> {
        while let Some(merged) = self.merge_next()? {
            for replaced in self.install(merged) {
                std::fs::remove_file(self.folder()?.join(replaced.meta.name())).map_err(unreadable)?;
            }
        }
        Ok(())
    }

    /// Writes the next merge that is due. Runs may be added meanwhile, but only one merge may be under way.
    pub(super) fn merge_next(&self) -> Result<Option<Merged>, Fault> {
        let runs = self.now().runs;
        let is_one_level = |group: &[Arc<Run>]| group.iter().all(|run| run.meta.level == group[0].meta.level);
        let Some(start) = runs.windows(MERGED_AT_ONCE).position(is_one_level) else { return Ok(None) };
        let group = &runs[start..start + MERGED_AT_ONCE];
        let entries = group.iter().map(|run| run.meta.entries).sum();
        let mut writer = RunWriter::create(self.folder()?, group[0].meta.level + 1, entries)?;
        let mut merge = Merge::seek(group, &[])?;
        while let Some(cursor) = merge.first() {
            if let Some(entry) = cursor.entry()
                && (matches!(self.place, Place::Kept(_)) || !writer.has_just_written(entry.key))
            {
                writer.push(entry)?;
            }
            cursor.advance()?;
        }
        Ok(Some(Merged(start, writer.finish()?)))
    }

    /// Puts a merged run in the place of its parts, and returns those.
    pub(super) fn install(&self, Merged(start, run): Merged) -> Vec<Arc<Run>> {
        let mut runs = self.runs.lock();
        let mut list = runs.to_vec();
        let replaced = list.splice(start..start + MERGED_AT_ONCE, [Arc::new(run)]).collect();
        *runs = list.into();
        replaced
    }

    pub(super) fn files(&self) -> Vec<RunFile> {
        self.runs.lock().iter().map(|run| run.meta.clone()).collect()
    }

    pub(super) fn replace(&self, runs: Vec<Run>) {
        *self.runs.lock() = runs.into_iter().map(Arc::new).collect();
    }

    fn folder(&self) -> Result<&Path, Fault> {
        match &self.place {
            Place::Kept(folder) => Ok(folder),
            Place::Scratch(folder) => {
                folder.get_or_init(crate::folder::scratch).as_ref().map(TempDir::path).map_err(unreadable)
            }
        }
    }
}

/// The shelves as they stood after some record.
#[derive(Clone, Default)]
pub(crate) struct ShelfRows {
    runs: Arc<[Arc<Run>]>,
    ceiling: Seq,
}

impl ShelfRows {
    pub(super) fn as_of(self, ceiling: Seq) -> Self {
        Self { ceiling, ..self }
    }

    pub(crate) fn row(&self, key: &[u8]) -> Result<Option<Vec<u8>>, Fault> {
        let hash = xxh3_64(key);
        self.runs.iter().rev().find_map(|run| run.get(key, hash, self.ceiling).transpose()).transpose()
    }

    pub(crate) fn rows(&self, prefix: &[u8]) -> impl Iterator<Item = Result<RawRow, Fault>> + use<> {
        let (mut merge, prefix, ceiling) = (Some(Merge::seek(&self.runs, prefix)), prefix.to_vec(), self.ceiling);
        std::iter::from_fn(move || {
            let row =
                merge.as_mut()?.as_mut().map_err(|fault| fault.clone()).and_then(|it| it.next_row(&prefix, ceiling));
            merge.take_if(|_| row.is_err());
            row.transpose()
        })
    }
}

/// Several runs read as one: by key, and newest first within a key.
struct Merge {
    /// Newest first.
    cursors: Vec<Cursor>,
    last_key: Option<Vec<u8>>,
}

impl Merge {
    fn seek(runs: &[Arc<Run>], from: &[u8]) -> Result<Self, Fault> {
        let cursors = runs.iter().rev().map(|run| Cursor::seek(run.clone(), from)).collect::<Result<_, _>>()?;
        Ok(Self { cursors, last_key: None })
    }

    /// The cursor whose entry comes next.
    fn first(&mut self) -> Option<&mut Cursor> {
        let keys = self.cursors.iter().enumerate().filter_map(|(index, cursor)| Some((cursor.entry()?.key, index)));
        let (_, index) = keys.min()?;
        Some(&mut self.cursors[index])
    }

    fn next_row(&mut self, prefix: &[u8], ceiling: Seq) -> Result<Option<RawRow>, Fault> {
        let mut last_key = self.last_key.take();
        while let Some(cursor) = self.first() {
            let Some(entry) = cursor.entry().filter(|entry| entry.key.starts_with(prefix)) else { break };
            let is_wanted = entry.version <= ceiling && last_key.as_deref() != Some(entry.key);
            let row = is_wanted.then(|| (entry.key.to_vec(), entry.value.to_vec()));
            cursor.advance()?;
            if let Some(row) = row {
                last_key.get_or_insert_default().clone_from(&row.0);
                self.last_key = last_key;
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}
