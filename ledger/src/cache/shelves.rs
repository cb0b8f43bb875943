//! The runs together: one sorted map of every row that has left memory, at every version.
//!
//! Each eviction adds a run, and a few runs of one level are merged into one of the next, so there are few to ask.
//! A ledger's shelves keep old versions, so that one set of runs serves every snapshot.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::Fault;
use turnledger_projections::prelude::{Seq, Time};

use super::entry::Entry;
use super::memtable::Memtable;
use super::rows::{EvictedRows, Merge};
use super::run::{Run, RunFile, RunWriter};
use super::unwritable;

#[derive(Debug)]
pub(super) struct Shelves {
    place: Place,
    /// Oldest first. Readers take the list as it is, and its files stay open while they read.
    runs: Mutex<Arc<[Arc<Run>]>>,
}

#[derive(Debug)]
enum Place {
    Kept(PathBuf),
    /// Made on first use. Only the newest version of each row is kept here, and nothing is compressed.
    Scratch(OnceLock<std::io::Result<TempDir>>),
}

/// A new run, and the places of those that it replaces.
pub(super) struct Merged(Range<usize>, Run);

impl Shelves {
    pub(super) fn kept_in(folder: &Path, runs: Vec<Run>) -> Self {
        Self { place: Place::Kept(folder.into()), runs: Mutex::new(runs.into_iter().map(Arc::new).collect()) }
    }

    pub(super) fn scratch() -> Self {
        Self { place: Place::Scratch(OnceLock::new()), runs: Mutex::default() }
    }

    pub(super) fn now(&self) -> EvictedRows {
        EvictedRows { runs: self.runs(), ceiling: Seq::MAX, ..EvictedRows::default() }
    }

    pub(super) fn runs(&self) -> Arc<[Arc<Run>]> {
        self.runs.lock().clone()
    }

    /// Writes those rows as a run, unless there are none. Nobody reads it until it is [added](Shelves::add).
    pub(super) fn write(&self, rows: &Memtable, version: Seq, until: Time) -> Result<Option<Run>, Fault> {
        let mut entries = rows.sorted(&[]);
        if entries.len() == 0 {
            return Ok(None);
        }
        let mut writer = RunWriter::create(self.folder()?, 0, until, entries.len() as u64, self.is_kept())?;
        entries.try_for_each(|entry| writer.push(Entry { version, ..entry }))?;
        writer.finish().map(Some)
    }

    pub(super) fn add(&self, run: Option<Run>) {
        let mut runs = self.runs.lock();
        *runs = runs.iter().cloned().chain(run.map(Arc::new)).collect();
    }

    /// Adds those rows, and does every merge that is due. Only scratch shelves can, as no manifest names their files.
    pub(super) fn absorb(&self, rows: &Memtable) -> Result<(), Fault> {
        self.add(self.write(rows, 0, Time::MAX)?);
        while let Some(merged) = self.merge_next()? {
            for replaced in self.install(merged) {
                std::fs::remove_file(self.folder()?.join(replaced.meta.name())).map_err(unwritable)?;
            }
        }
        Ok(())
    }

    /// Writes the next merge that is due. Runs may be added meanwhile, but only one merge may be under way.
    pub(super) fn merge_next(&self) -> Result<Option<Merged>, Fault> {
        let runs = self.runs();
        let is_one_level = |group: &[Arc<Run>]| group.iter().all(|run| run.meta.level == group[0].meta.level);
        // Scratch shelves do not last, so it pays to write them less often and ask more runs.
        let at_once = if self.is_kept() { 4 } else { 8 };
        let Some(start) = runs.windows(at_once).position(is_one_level) else { return Ok(None) };
        let group = &runs[start..start + at_once];
        let entries = group.iter().map(|run| run.meta.entries).sum();
        let RunFile { level, until, .. } = group[at_once - 1].meta;
        let mut writer = RunWriter::create(self.folder()?, level + 1, until, entries, self.is_kept())?;
        let mut merge = Merge::seek(Vec::new(), group, &[])?;
        while let Some(cursor) = merge.first() {
            if let Some(entry) = cursor.entry()
                && (self.is_kept() || !writer.has_just_written(entry.key))
            {
                writer.push(entry)?;
            }
            cursor.advance()?;
        }
        Ok(Some(Merged(start..start + at_once, writer.finish()?)))
    }

    /// Puts a merged run in the place of its parts, and returns those.
    pub(super) fn install(&self, Merged(places, run): Merged) -> Vec<Arc<Run>> {
        let mut runs = self.runs.lock();
        let mut list = runs.to_vec();
        let replaced = list.splice(places, [Arc::new(run)]).collect();
        *runs = list.into();
        replaced
    }

    pub(super) fn files(&self) -> Vec<RunFile> {
        self.runs().iter().map(|run| run.meta.clone()).collect()
    }

    pub(super) fn replace(&self, runs: Vec<Run>) {
        *self.runs.lock() = runs.into_iter().map(Arc::new).collect();
    }

    fn is_kept(&self) -> bool {
        matches!(self.place, Place::Kept(_))
    }

    fn folder(&self) -> Result<&Path, Fault> {
        match &self.place {
            Place::Kept(folder) => Ok(folder),
            Place::Scratch(folder) => {
                folder.get_or_init(crate::scratch::scratch).as_ref().map(TempDir::path).map_err(unwritable)
            }
        }
    }
}
