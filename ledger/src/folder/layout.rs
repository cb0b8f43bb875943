//! Telling a ledger's folder from any other, and naming its parts.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use turnledger_projections::prelude::LedgerCreated;

use crate::error::{AtPath, Error, Result};
use crate::store::DiskStore;

pub(crate) const CACHE: &str = "cache";
pub(super) const MARKER: &str = "turnledger";
/// The marker while the ledger is being made. A folder that has it holds only what can be thrown away.
pub(super) const DRAFT: &str = "turnledger.new";
pub(super) const GITIGNORE: &str = ".gitignore";
pub(super) const RUN: &str = "run";
pub(super) const PID: &str = "run/pid";
pub(super) const PRIVATE: u32 = 0o700;
const MARKER_TEXT: &str = "turnledger format ";

/// How long to wait for another process that holds the folder and does not answer.
pub(crate) const PATIENCE: Duration = Duration::from_secs(20);

/// A folder that holds a ledger of a known format.
#[derive(Debug, Clone)]
pub(crate) struct Folder {
    pub(super) path: PathBuf,
    pub(super) format: u32,
}

impl Folder {
    pub(crate) fn find(path: &Path) -> Result<Self> {
        let marker = match fs::read(path.join(MARKER)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::IsADirectory) =>
            {
                if is_vacant(path)? {
                    return Err(Error::NoLedger(path.into()));
                }
                // Another process may have finished it meanwhile.
                fs::read(path.join(MARKER)).map_err(|_| Error::NotALedger(path.into()))?
            }
            other => other.at(path)?,
        };
        let format = str::from_utf8(&marker).ok().and_then(|text| text.trim().strip_prefix(MARKER_TEXT)?.parse().ok());
        match format {
            Some(format @ 1..=LedgerCreated::FORMAT) => Ok(Self { path: std::path::absolute(path).at(path)?, format }),
            Some(newer @ 1..) => Err(Error::NewerFormat(newer)),
            _ if DiskStore::ENTRIES.iter().all(|entry| path.join(entry).exists()) => {
                Err(Error::damaged(None, format_args!("the file {MARKER} does not name a format")))
            }
            _ => Err(Error::NotALedger(path.into())),
        }
    }

    /// Whether a path, with no link in it, is one that some ledger keeps for itself.
    pub(crate) fn owns(path: &Path) -> bool {
        let is_reserved =
            |name: &OsStr| [MARKER, GITIGNORE, CACHE].iter().chain(&DiskStore::ENTRIES).any(|entry| name == *entry);
        let mut entries = path.ancestors().filter(|entry| entry.file_name().is_some_and(is_reserved));
        entries.any(|entry| entry.parent().is_some_and(|folder| Self::find(folder).is_ok()))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn join(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Names this release's format in the file `name`, durably.
    pub(super) fn write_marker(&self, name: &str) -> Result<()> {
        let path = self.join(name);
        let text = format!("{MARKER_TEXT}{}\n", LedgerCreated::FORMAT);
        // It is not emptied first: only a digit changes, so a reader or a crash finds one format or the other.
        let mut file = File::options().write(true).create(true).truncate(false).open(&path).at(&path)?;
        file.write_all(text.as_bytes()).at(&path)?;
        file.set_len(text.len() as u64).at(&path)?;
        file.sync_all().at(&path)
    }

    /// Has git ignore the folder, this file included, unless someone has written rules of their own.
    pub(super) fn keep_out_of_git(&self) -> Result<()> {
        let path = self.join(GITIGNORE);
        // An empty one is what a crash or a full disk left.
        if path.symlink_metadata().is_ok_and(|file| file.len() > 0) {
            return Ok(());
        }
        fs::write(&path, "# A ledger must not go back in time with a work tree.\n*\n").at(&path)
    }

    /// Tries until there is a result, while another process is opening, copying or leaving the folder.
    pub(crate) fn patiently<T>(&self, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<T> {
        let start = Instant::now();
        loop {
            if let Some(result) = attempt()? {
                return Ok(result);
            }
            if start.elapsed() > PATIENCE {
                return Err(self.unanswered());
            }
            std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(500), Duration::from_millis(20)));
        }
    }

    pub(crate) fn unanswered(&self) -> Error {
        self.owner_error(format!("has not answered for {} s, and may be frozen", PATIENCE.as_secs()))
    }

    pub(crate) fn owner_error(&self, problem: String) -> Error {
        let pid = fs::read_to_string(self.join(PID)).ok().and_then(|pid| pid.parse().ok());
        Error::Owner { pid, problem }
    }
}

/// Whether a ledger may be made here: there is nothing, or only what an unfinished attempt left.
fn is_vacant(path: &Path) -> Result<bool> {
    match fs::read_dir(path) {
        Ok(entries) => {
            // In this order, as the draft is the first thing that another process would put here.
            Ok(entries.flatten().all(|entry| entry.file_name() == "lost+found") || path.join(DRAFT).exists())
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotADirectory => Ok(false),
        Err(error) => Err(error).at(path),
    }
}
