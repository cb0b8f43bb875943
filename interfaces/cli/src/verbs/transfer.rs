//! `export` and `restore`: a ledger as JSON Lines, and back.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use turnledger::journal::{self, ExportEnd};

use crate::exit::Exit;
use crate::options::{self, Options};
use crate::output::{self, GOOD, JsonLines, WriteFailed, count};

/// Write every record as JSON Lines, from which the ledger can be rebuilt
#[derive(Args)]
pub(crate) struct Export {
    /// The file to write, whole or not at all [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long, requires = "output")]
    force: bool,
}

impl Export {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let journal = options.journal()?;
        let bar = output::records_bar("Exporting", Some(journal.head()?.seq));
        let progress = |seq| _ = (seq % 1024 == 0).then(|| bar.set_position(seq));
        let Some(path) = self.output.filter(|path| path != Path::new("-")) else {
            if io::stdout().is_terminal() {
                bar.finish_and_clear();
            }
            let mut out = JsonLines::new();
            return match journal.export(&mut out, progress) {
                Err(error) if !out.has_lost_its_reader() => Err(error.into()),
                _ => output::delivered(out.flush()).map(|_| Exit::Done),
            };
        };
        let ExportEnd { records, head, .. } = write_whole(&path, self.force, |file| {
            let mut out = BufWriter::with_capacity(1 << 16, file);
            let end = journal.export(&mut out, progress)?;
            out.flush().context(WriteFailed(path.display().to_string()))?;
            Ok(end)
        })?;
        bar.finish_and_clear();
        options.answer(&json!({ "ok": true, "records": records, "head": head }), |page| {
            page.labelled(GOOD, "ok:", format!("Exported {} to {}.", count(records, "record"), path.display()));
        })?;
        Ok(Exit::Done)
    }
}

/// Makes a file appear whole, once `write` has filled it and the disk has it. Only its user can read it.
pub(crate) fn write_whole<T>(path: &Path, replace: bool, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    if let Ok(existing) = path.symlink_metadata() {
        ensure!(existing.is_file(), "{} exists, and is not a plain file", path.display());
        ensure!(replace, "{} exists. Choose another name, or replace it with --force", path.display());
    }
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    ensure!(folder.is_dir(), "there is no folder {}", folder.display());
    let failed = || WriteFailed(path.display().to_string());
    let draft = tempfile::Builder::new().suffix(".partial").tempfile_in(folder).with_context(failed)?;
    let result = write(draft.as_file())?;
    draft.as_file().sync_all().with_context(failed)?;
    let placed = if replace { draft.persist(path) } else { draft.persist_noclobber(path) };
    placed.map_err(io::Error::from).with_context(failed)?;
    #[cfg(unix)]
    File::open(folder).and_then(|folder| folder.sync_all()).with_context(failed)?;
    Ok(result)
}

/// Make a new ledger from an export, with the same hashes
#[derive(Args)]
pub(crate) struct Restore {
    /// The export, or - for standard input
    file: PathBuf,
}

impl Restore {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let (input, length) = options::input(&self.file)?;
        let input = output::bytes_bar("Restoring", length).wrap_read(input);
        let head = journal::restore(BufReader::with_capacity(1 << 18, input), options.path()?, |_| {})?;
        options.answer(&json!({ "ok": true, "records": head.seq, "head": head.hash }), |page| {
            let (records, place) = (count(head.seq, "record"), options.shown_place());
            page.labelled(GOOD, "ok:", format!("Restored {records} into {place}."));
        })?;
        Ok(Exit::Done)
    }
}
