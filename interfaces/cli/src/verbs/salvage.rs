//! `salvage`: a new ledger from what verifies of a damaged one.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;
use turnledger::journal::{self, Salvaged};

use crate::exit::Exit;
use crate::options::Options;
use crate::output::{self, BAD, CommandLine, GOOD, Page, WARNING, count, number};

/// Copy what verifies of a damaged ledger or export into a new ledger
#[derive(Args)]
pub(crate) struct Salvage {
    /// The new ledger's folder [default: the damaged one's name and -salvaged]
    folder: Option<PathBuf>,
}

impl Salvage {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let damaged = &options.place;
        let folder = self.folder.unwrap_or_else(|| beside(damaged));
        let bar = output::records_bar("Salvaging", None);
        let salvaged = journal::salvage(damaged, &folder, |seq| {
            if seq % 1024 == 0 {
                bar.set_position(seq);
            }
        })?;
        drop(bar);
        let Salvaged { kept, until, lost, is_end_known, .. } = salvaged;
        let folder = folder.to_string_lossy();
        let is_whole = lost == 0 && is_end_known;
        let result = json!({
            "ok": is_whole, "folder": folder, "records": kept.seq, "head": kept.hash, "until": until,
            "lost": lost, "end_known": is_end_known,
        });
        options.answer(&result, |page| describe(page, &salvaged, &folder))?;
        Ok(if is_whole { Exit::Done } else { Exit::Refused })
    }
}

fn beside(damaged: &Path) -> PathBuf {
    // `.` and `..` have no name to add to.
    let named = if damaged.file_name().is_some() { None } else { damaged.canonicalize().ok() };
    let mut name = named.as_deref().unwrap_or(damaged).components().as_path().as_os_str().to_owned();
    name.push("-salvaged");
    name.into()
}

fn describe(page: &mut Page, Salvaged { kept, until, lost, is_end_known, .. }: &Salvaged, folder: &str) {
    page.labelled(GOOD, "kept:", format!("{}, up to {until}, in {folder}.", count(kept.seq, "record")));
    if *lost == 0 {
        page.labelled(GOOD, "lost:", "None that is known of.");
    } else {
        let lost = count(lost, "record");
        let first = number(kept.seq + 1);
        let advice = "The new ledger knows nothing of what was spent or stopped from there on.";
        page.labelled(BAD, "lost:", format!("At least {lost}, from record {first}. {advice}"));
    }
    if !is_end_known {
        page.labelled(WARNING, "note:", "Nothing is left that says where the journal ended, so more may be missing.");
    }
    let status = CommandLine::new().word("turnledger").flag("ledger", folder).word("status");
    page.hint("The damaged one is unchanged. Check the new one before it takes over:", &status);
}
