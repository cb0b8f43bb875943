//! The files of a journal, under the names by which findings refer to them.
//!
//! Names are relative to the audited folder, so a report reads the same wherever the journal was copied.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::JournalError;
use super::lines::{Line, Lines, Unreadable};
use super::observations::{Observations, Place};

/// Hands `visit` each line's number and its text, or else why it has none, for as long as it asks for more.
pub(crate) fn scan_lines(path: &Path, mut visit: impl FnMut(u64, &str) -> bool) -> io::Result<()> {
    let mut lines = Lines::new(Source::root(path).open()?);
    while let Some(Line { number, text }) = lines.next_line()? {
        let wants_more = match text {
            Ok(text) => visit(number, text),
            Err(reason) => visit(number, &format!("({reason})")),
        };
        if !wants_more {
            break;
        }
    }
    Ok(())
}

/// A file or folder of a journal.
#[derive(Clone)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    /// What findings call it: its path from the audited folder, with forward slashes.
    pub(super) name: String,
}

impl Source {
    pub(super) fn root(path: &Path) -> Self {
        Self { path: path.to_owned(), name: String::new() }
    }

    pub(super) fn join(&self, name: &str) -> Self {
        let separator = if self.name.is_empty() { "" } else { "/" };
        Self { path: self.path.join(name), name: format!("{}{separator}{name}", self.name) }
    }

    /// The last component of the path.
    pub(super) fn base_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }

    /// What this folder holds, by name. Nothing, if it is not a folder.
    pub(super) fn children(&self) -> Result<Vec<Self>, JournalError> {
        if !self.path.is_dir() {
            return Ok(Vec::new());
        }
        let failed = JournalError::reading(&self.path);
        let mut children = Vec::new();
        for entry in fs::read_dir(&self.path).map_err(&failed)? {
            let entry = entry.map_err(&failed)?;
            children.push(Self { path: entry.path(), ..self.join(&entry.file_name().to_string_lossy()) });
        }
        children.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(children)
    }

    /// Opens the file without its byte-order mark. Bytes that are not UTF-8 pass through untouched.
    pub(super) fn open(&self) -> io::Result<impl Read + use<>> {
        let file = File::open(&self.path)?;
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file))
    }

    /// Hands each line to `visit`, and reports those that it, or this reader, cannot read.
    pub(super) fn read_lines(
        &self,
        observations: &mut Observations,
        mut visit: impl FnMut(&str, Place<'_>, &mut Observations) -> Result<(), Unreadable>,
    ) -> Result<(), JournalError> {
        let failed = JournalError::reading(&self.path);
        let mut lines = Lines::new(self.open().map_err(&failed)?);
        while let Some(Line { number, text }) = lines.next_line().map_err(&failed)? {
            let place = Place { file: &self.name, line: number, at: None };
            if let Err(reason) = text.and_then(|text| visit(text, place, observations)) {
                observations.unreadable(place, reason);
            }
        }
        Ok(())
    }
}
