//! The files of one map, and the merging of them. One thread may write while another merges and any number read.

use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tempfile::TempDir;

use super::entry::Entry;
use super::error::{Error, Result};
use super::file::{FileMeta, FileWriter, Files, SortedFile};
use super::map::Map;
use super::memtable::Memtable;
use super::merge::Merge;
use crate::scratch::scratch;

pub(crate) struct FileSet {
    folder: Folder,
    /// Readers take the list as it is, and its files stay open while they read.
    files: Mutex<Files>,
}

enum Folder {
    /// Every version is kept, and compressed.
    Lasting(PathBuf),
    /// Made on first use. Only the newest version of each key is kept, and nothing is compressed.
    Temporary(OnceLock<TempDir>),
}

/// A new file, and the places of those that it replaces.
pub(crate) struct Merged(Range<usize>, SortedFile);

impl FileSet {
    /// A set whose owner keeps the list of its files, and removes those that are merged away.
    pub(crate) fn lasting(folder: &Path, files: Vec<SortedFile>) -> Self {
        Self { folder: Folder::Lasting(folder.into()), files: Mutex::new(files.into_iter().map(Arc::new).collect()) }
    }

    pub(crate) fn temporary() -> Self {
        Self { folder: Folder::Temporary(OnceLock::new()), files: Mutex::default() }
    }

    /// A temporary set that starts with the same files. They are open, so they outlast this one's folder.
    pub(crate) fn fork(&self) -> Self {
        Self { files: Mutex::new(self.files()), ..Self::temporary() }
    }

    pub(crate) fn files(&self) -> Files {
        self.files.lock().clone()
    }

    pub(crate) fn metas(&self) -> Vec<FileMeta> {
        self.files().iter().map(|file| file.meta.clone()).collect()
    }

    pub(crate) fn replace(&self, files: Vec<SortedFile>) {
        *self.files.lock() = files.into_iter().map(Arc::new).collect();
    }

    /// The map as it was when that version was written.
    pub(crate) fn map_at(&self, version: u64) -> Map {
        Map::over(self.files(), version)
    }

    /// Writes a memtable as a file, unless it is empty. Nobody reads that until it is [added](Self::add).
    pub(crate) fn write(&self, memtable: &Memtable, version: u64, stamp: i64) -> Result<Option<SortedFile>> {
        let entries = memtable.sorted(&[]);
        if entries.len() == 0 {
            return Ok(None);
        }
        let mut writer = FileWriter::create(self.folder()?, 0, stamp, entries.len() as u64, self.is_lasting())?;
        for entry in entries {
            writer.push(Entry { version, ..entry })?;
        }
        writer.finish().map(Some)
    }

    pub(crate) fn add(&self, file: SortedFile) {
        let mut files = self.files.lock();
        *files = files.iter().cloned().chain([Arc::new(file)]).collect();
    }

    /// Writes the next merge that is due. Files may be added meanwhile, but only one merge may be under way.
    pub(crate) fn merge_next(&self) -> Result<Option<Merged>> {
        let files = self.files();
        let is_one_level = |group: &[Arc<SortedFile>]| group.iter().all(|file| file.meta.level == group[0].meta.level);
        // A temporary set is soon gone, so it pays to write it less often and ask more files.
        let at_once = if self.is_lasting() { 4 } else { 8 };
        let Some(start) = files.windows(at_once).position(is_one_level) else { return Ok(None) };
        let group = &files[start..start + at_once];
        let entries = group.iter().map(|file| file.meta.entries).sum();
        let newest = &group[at_once - 1].meta;
        let mut writer =
            FileWriter::create(self.folder()?, newest.level + 1, newest.stamp, entries, self.is_lasting())?;
        let mut merge = Merge::seek(Vec::new(), group, &[])?;
        while let Some(cursor) = merge.first() {
            if let Some(entry) = cursor.entry()
                && (self.is_lasting() || !writer.has_just_written(entry.key))
            {
                writer.push(entry)?;
            }
            cursor.advance()?;
        }
        Ok(Some(Merged(start..start + at_once, writer.finish()?)))
    }

    /// Puts a merged file in the place of its parts, and returns those.
    pub(crate) fn install(&self, Merged(places, file): Merged) -> Vec<Arc<SortedFile>> {
        let mut files = self.files.lock();
        let mut list = files.to_vec();
        let replaced = list.splice(places, [Arc::new(file)]).collect();
        *files = list.into();
        replaced
    }

    /// Writes, adds, merges and removes, all at once. It is for a temporary set, whose files nobody else lists.
    pub(crate) fn absorb(&self, memtable: &Memtable) -> Result<()> {
        if let Some(file) = self.write(memtable, 0, i64::MAX)? {
            self.add(file);
        }
        while let Some(merged) = self.merge_next()? {
            for replaced in self.install(merged) {
                let path = self.folder()?.join(replaced.meta.name());
                match fs::remove_file(&path) {
                    // It is in the folder of the set that this was forked from.
                    Err(error) if error.kind() == ErrorKind::NotFound => {}
                    removed => removed.map_err(Error::writing(&path))?,
                }
            }
        }
        Ok(())
    }

    fn is_lasting(&self) -> bool {
        matches!(self.folder, Folder::Lasting(_))
    }

    fn folder(&self) -> Result<&Path> {
        match &self.folder {
            Folder::Lasting(folder) => Ok(folder),
            Folder::Temporary(cell) => {
                if let Some(folder) = cell.get() {
                    return Ok(folder.path());
                }
                let folder = scratch().map_err(Error::writing(&std::env::temp_dir()))?;
                Ok(cell.get_or_init(|| folder).path())
            }
        }
    }
}
