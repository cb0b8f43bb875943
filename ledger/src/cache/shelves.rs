//! The runs together: one sorted map of every row that has left memory, at every version.
//!
//! Each eviction adds a run, and four runs of one level are merged into one of the next, so there are few to ask.
//! A ledger's shelves keep old versions, so that one set of runs serves every snapshot.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tempfile::TempDir;
use turnledger_projections::Fault;
use turnledger_projections::prelude::Seq;

use super::entry::Entry;
use super::rows::{Merge, ShelfRows};
use super::run::{Run, RunFile, RunWriter};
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
    /// Made on first use. Only the newest version of each row is kept here, and nothing is compressed.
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
        ShelfRows { runs: self.runs.lock().clone(), ceiling: Seq::MAX, ..ShelfRows::default() }
    }

    /// Makes a run of what was put in `rows`, which then go on from the shelves as they are now.
    pub(crate) fn add(&self, rows: &mut ShelfRows, version: Seq) -> Result<(), Fault> {
        if rows.recent_bytes() > 0 {
            let mut entries = rows.recent.sorted(&[]);
            // Commands wait for this, so compressing is left to the first merge.
            let mut writer = RunWriter::create(self.folder()?, 0, entries.len() as u64, false)?;
            entries.try_for_each(|entry| writer.push(Entry { version, ..entry }))?;
            let (run, mut runs) = (Arc::new(writer.finish()?), self.runs.lock());
            *runs = runs.iter().cloned().chain([run]).collect();
        }
        rows.recent.clear();
        (rows.runs, rows.ceiling) = (self.runs.lock().clone(), Seq::MAX);
        Ok(())
    }

    /// Does every merge that is due, here and now, and points `rows` at the result.
    /// Only scratch shelves can, as no manifest names their files.
    pub(crate) fn merge_all(&self, rows: &mut ShelfRows) -> Result<(), Fault> {
        while let Some(merged) = self.merge_next()? {
            for replaced in self.install(merged) {
                std::fs::remove_file(self.folder()?.join(replaced.meta.name())).map_err(unreadable)?;
            }
        }
        rows.runs = self.runs.lock().clone();
        Ok(())
    }

    /// Writes the next merge that is due. Runs may be added meanwhile, but only one merge may be under way.
    pub(super) fn merge_next(&self) -> Result<Option<Merged>, Fault> {
        let runs = self.now().runs;
        let is_one_level = |group: &[Arc<Run>]| group.iter().all(|run| run.meta.level == group[0].meta.level);
        let Some(start) = runs.windows(MERGED_AT_ONCE).position(is_one_level) else { return Ok(None) };
        let group = &runs[start..start + MERGED_AT_ONCE];
        let entries = group.iter().map(|run| run.meta.entries).sum();
        let mut writer = RunWriter::create(self.folder()?, group[0].meta.level + 1, entries, self.is_kept())?;
        let mut merge = Merge::seek(None, group, &[])?;
        while let Some(cursor) = merge.first() {
            if let Some(entry) = cursor.entry()
                && (self.is_kept() || !writer.has_just_written(entry.key))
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

    fn is_kept(&self) -> bool {
        matches!(self.place, Place::Kept(_))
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
