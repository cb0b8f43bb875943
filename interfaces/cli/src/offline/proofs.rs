//! `keygen`, `checkpoint`, `prove` and `check-proof`. None of them ever replaces a file that it is given.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::json;
use turnledger::prelude::Seq;
use turnledger_replay::Error;
use turnledger_replay::checkpoint::{self, KeyPair, RecordProof, SigningKey};

use super::inputs::{Subject, open_checkpoint, read_key, read_text};
use crate::exit::Exit;
use crate::failure;
use crate::options::Options;
use crate::output::{self, BAD, GOOD, Page, WriteFailed, count, write_whole};

/// Make a pair of keys for signing checkpoints
#[derive(Args)]
pub(crate) struct Keygen {
    /// The new file for the secret key. The public key goes in FILE.pub
    file: PathBuf,
    /// The name that signatures will bear, such as example.com/audit
    #[arg(long, default_value = "turnledger")]
    name: String,
}

impl Keygen {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let keys = KeyPair::generate(&self.name)?;
        let mut public = self.file.clone();
        public.as_mut_os_string().push(".pub");
        ensure_new(&self.file).and_then(|()| ensure_new(&public))?;
        save(&self.file, &format!("{}\n", keys.signing))?;
        save(&public, &format!("{}\n", keys.verifying))?;
        options.answer(&json!({ "ok": true, "public_key": keys.verifying }), |page| {
            let (secret, public) = (self.file.display(), public.display());
            page.labelled(GOOD, "ok:", format!("Keep {secret} secret, and give auditors {public}:"));
            page.verbatim(&keys.verifying);
        })?;
        Ok(Exit::Done)
    }
}

/// Sign the journal as it stands, so that a later rewrite shows
#[derive(Args)]
pub(crate) struct Sign {
    #[command(flatten)]
    subject: Subject,
    /// The secret key's file, or - for standard input
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The new file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Sign {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let key: SigningKey = read_key(&self.key)?;
        let output = output::file_named(self.output.clone());
        output.as_deref().map_or(Ok(()), ensure_new)?;
        let mut latest = None;
        let checkpoint = checkpoint::checkpoint_after(self.subject.source(options, "Verifying"), |ledger| {
            latest = self.latest_of(ledger);
            let Some(path) = latest.as_ref().filter(|latest| latest.exists()) else { return Ok(None) };
            fs::read_to_string(path).map(Some).map_err(|source| Error::Read { path: path.clone(), source })
        });
        let checkpoint = match (checkpoint, &latest) {
            (Err(fault @ Error::Unverified(_)), _) => return fail(options, &fault),
            (Err(Error::Checkpoint(fault)), Some(latest)) => {
                let advice = format!("If that is as it should be, remove {}", latest.display());
                return fail(
                    options,
                    &format!("this key has signed another history of this ledger: {fault}. {advice}."),
                );
            }
            (checkpoint, _) => checkpoint?,
        };
        let note = checkpoint.sign(&key)?;
        if let Some(latest) = &latest {
            write_text(latest, true, &note)?;
        }
        if let Some(file) = &output {
            save(file, &note)?;
        }
        options.answer(&json!({ "ok": true, "records": checkpoint.size(), "checkpoint": note }), |page| {
            let Some(file) = &output else {
                page.verbatim(&note);
                return;
            };
            let (records, file) = (count(checkpoint.size(), "record"), file.display());
            page.labelled(GOOD, "ok:", format!("Signed {records} in {file}. Keep it away from the ledger."));
        })?;
        Ok(Exit::Done)
    }

    /// Where a key in a file keeps the latest note that it signed for a ledger, so that it never signs a fork.
    fn latest_of(&self, ledger: &str) -> Option<PathBuf> {
        let mut latest = Some(self.key.clone()).filter(|key| key.is_file())?;
        latest.as_mut_os_string().push(format!(".{ledger}.latest"));
        Some(latest)
    }
}

/// Write one record with the proof that a checkpoint covers it
#[derive(Args)]
pub(crate) struct Prove {
    /// The record
    seq: Seq,
    #[command(flatten)]
    subject: Subject,
    /// The checkpoint to prove it under [default: one of the journal as it stands]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// The new file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Prove {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let note = self.checkpoint.as_deref().map(read_text).transpose()?;
        let proof = match checkpoint::prove(self.subject.source(options, "Verifying"), self.seq, note.as_deref()) {
            Err(fault @ Error::Unverified(_)) => return fail(options, &fault),
            proof => proof?,
        };
        let Some(file) = &output::file_named(self.output) else {
            return output::print_json(&proof).map(|()| Exit::Done);
        };
        save(file, &format!("{}\n", serde_json::to_string_pretty(&proof)?))?;
        options.answer(&json!({ "ok": true, "seq": self.seq }), |page| {
            page.labelled(GOOD, "ok:", format!("Saved record {} and its proof in {}.", self.seq, file.display()));
        })?;
        Ok(Exit::Done)
    }
}

/// Check one record against a checkpoint, with no ledger at hand
#[derive(Args)]
pub(crate) struct CheckProof {
    /// What `prove` wrote, or - for standard input
    file: PathBuf,
    /// The signed checkpoint
    #[arg(long, value_name = "FILE")]
    checkpoint: PathBuf,
    /// The public key that signed it: a file, or the key itself
    #[arg(long)]
    key: PathBuf,
}

impl CheckProof {
    pub(super) fn run(self, options: &Options) -> Result<Exit> {
        let checkpoint = open_checkpoint(&self.checkpoint, &self.key)?;
        let proof: RecordProof = read_text(&self.file)?.parse().with_context(|| self.file.display().to_string())?;
        let entry = match proof.check(&checkpoint) {
            Ok(entry) => entry,
            Err(fault) => return fail(options, &fault),
        };
        let (ledger, shown) = (checkpoint.ledger_id().unwrap_or_default(), serde_json::to_string_pretty(entry)?);
        options.answer(
            &json!({ "ok": true, "ledger": ledger, "records": checkpoint.size(), "record": entry }),
            |page| {
                let (seq, records) = (entry.record.seq, count(checkpoint.size(), "signed record"));
                page.verbatim(&shown).gap();
                page.labelled(GOOD, "ok:", format!("This is record {seq} of the {records} of ledger {ledger}."));
            },
        )?;
        Ok(Exit::Done)
    }
}

/// Reports a check that was carried out and did not pass.
fn fail(options: &Options, fault: &impl ToString) -> Result<Exit> {
    let message = fault.to_string();
    if options.json {
        failure::print_failure("fault", &message);
    }
    Page::new().labelled(BAD, "failed:", message).eprint();
    Ok(Exit::Refused)
}

fn ensure_new(file: &Path) -> Result<()> {
    ensure!(file.symlink_metadata().is_err(), "{} exists, and is never replaced. Choose another name", file.display());
    Ok(())
}

/// Writes a new file that only its user can read.
fn save(file: &Path, text: &str) -> Result<()> {
    ensure_new(file).and_then(|()| write_text(file, false, text))
}

fn write_text(file: &Path, replace: bool, text: &str) -> Result<()> {
    write_whole(file, replace, |mut out| {
        out.write_all(text.as_bytes()).context(WriteFailed(file.display().to_string()))
    })
}
