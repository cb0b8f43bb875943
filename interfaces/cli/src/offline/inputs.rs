//! What the offline commands are pointed at: a journal, a checkpoint and its key, and files to write.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Args;
use turnledger_replay::checkpoint::{Checkpoint, VerifyingKey};
use turnledger_replay::{Error, Source};

use crate::options::{self, Options};
use crate::output::{self, WriteFailed, write_whole};

/// No key, checkpoint or proof is longer.
const TEXT_LIMIT_BYTES: u64 = 128 << 20;

/// The journal to check.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Subject {
    /// The journal's folder or file [default: the --ledger]
    path: Option<PathBuf>,
}

impl Subject {
    fn path<'a>(&'a self, options: &'a Options) -> &'a Path {
        self.path.as_deref().unwrap_or(&options.place)
    }

    /// The journal, with a progress bar that lasts as long as the check that takes it.
    pub(super) fn source(&self, options: &Options, doing: &'static str) -> Source {
        let bar = output::records_bar(doing, None);
        Source::from(self.path(options)).with_progress(move |seq| bar.set_position(seq))
    }

    /// Writes a file whole, unless that would change the journal itself.
    pub(super) fn write_beside<T>(
        &self,
        options: &Options,
        file: &Path,
        replace: bool,
        write: impl FnOnce(&File) -> Result<T>,
    ) -> Result<T> {
        if let (true, Ok(file), Ok(journal)) = (replace, file.canonicalize(), self.path(options).canonicalize()) {
            ensure!(!file.starts_with(journal), "{} is within what is being checked: write elsewhere", file.display());
        }
        write_whole(file, replace, write).map_err(|error| match error.downcast_ref() {
            Some(Error::Write(cause)) => anyhow!("{cause}").context(WriteFailed(file.display().to_string())),
            _ => error,
        })
    }
}

/// An earlier checkpoint to hold the journal against.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(super) struct Anchor {
    /// A signed checkpoint that the journal must match
    #[arg(long, value_name = "FILE", requires = "key")]
    checkpoint: Option<PathBuf>,
    /// The public key that signed it: a file, or the key itself
    #[arg(long, requires = "checkpoint")]
    key: Option<PathBuf>,
}

impl Anchor {
    pub(super) fn on(&self, source: Source) -> Result<Source> {
        let (Some(checkpoint), Some(key)) = (&self.checkpoint, &self.key) else { return Ok(source) };
        Ok(source.anchored_by(open_checkpoint(checkpoint, key)?))
    }
}

pub(super) fn open_checkpoint(file: &Path, key: &Path) -> Result<Checkpoint> {
    let key: VerifyingKey = key.to_string_lossy().parse().or_else(|_| read_key(key))?;
    Checkpoint::open(&read_text(file)?, &key).with_context(|| file.display().to_string())
}

/// Reads a key's file. A secret key given in place of the file's name is not repeated in the error.
pub(super) fn read_key<K: std::str::FromStr<Err: std::error::Error + Send + Sync + 'static>>(file: &Path) -> Result<K> {
    ensure!(!file.to_string_lossy().contains("PRIVATE+KEY+"), "--key never takes a secret key itself: name a file");
    read_text(file)?.parse().with_context(|| file.display().to_string())
}

pub(super) fn read_text(file: &Path) -> Result<String> {
    let text = std::io::read_to_string(options::input(file)?.0.take(TEXT_LIMIT_BYTES));
    text.with_context(|| format!("cannot read {}", file.display()))
}
