//! `export` and `restore`: a ledger as JSON Lines, and back.

use std::io::{self, BufReader, BufWriter, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::json;
use turnledger::journal::{self, ExportEnd};

use crate::exit::Exit;
use crate::options::{self, Options};
use crate::output::{self, GOOD, JsonLines, WriteFailed, count, write_whole};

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
        let progress = |seq| {
            if seq % 1024 == 0 {
                bar.set_position(seq);
            }
        };
        let Some(path) = output::file_named(self.output) else {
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
        let head = journal::restore(BufReader::with_capacity(1 << 18, input), &options.place, |_| {})?;
        options.answer(&json!({ "ok": true, "records": head.seq, "head": head.hash }), |page| {
            let records = count(head.seq, "record");
            let place = options.shown_place();
            page.labelled(GOOD, "ok:", format!("Restored {records} into {place}."));
            options.note_hidden_ledger(page);
        })?;
        Ok(Exit::Done)
    }
}
