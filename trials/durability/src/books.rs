//! What a ledger has promised, kept where no harm to the ledger can reach it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use turnledger::journal::Journal;
use turnledger::prelude::*;
use turnledger::testing::holds;

use crate::work::{Load, Report, TOKENS_PER_TURN, Tokens, secret_of};
use crate::worker::Worker;

pub(crate) struct Books {
    pub(crate) folder: PathBuf,
    /// How many records were acknowledged to workers.
    pub(crate) records: u64,
    promised: BTreeMap<Seq, Hash>,
}

/// What the journal holds, counted without the ledger's help.
#[derive(Default)]
pub(crate) struct Census {
    pub(crate) hashes: Vec<Hash>,
    pub(crate) tokens: Tokens,
    /// How many corrections set the time back.
    pub(crate) corrections: u64,
    pub(crate) records_by: HashMap<String, u64>,
    /// What each record that lacks its text once said.
    erased: BTreeMap<Seq, String>,
}

impl Books {
    /// Has a worker make a ledger.
    pub(crate) fn begin(folder: &Path) -> Result<Self> {
        let mut books = Self { folder: folder.into(), records: 0, promised: BTreeMap::new() };
        books.use_once()?;
        Ok(books)
    }

    pub(crate) fn note(&mut self, reports: &[Report]) -> Result<()> {
        for report in reports {
            if let Report::Acknowledged { seq, hash, records } = *report {
                ensure!(self.promised.insert(seq, hash).is_none(), "record {seq} was lost, and its place given away");
                self.records += records;
            }
        }
        Ok(())
    }

    /// Checks that the journal is one chain with every acknowledged record. This changes nothing, so the next worker
    /// still meets the folder as the harm left it.
    pub(crate) fn check(&self) -> Result<Census> {
        let census = Census::of(&self.folder).context("acknowledged records are lost")?;
        let is_lost = |(seq, hash): &(&Seq, &Hash)| census.hashes.get(**seq as usize - 1) != Some(hash);
        if let Some((seq, _)) = self.promised.iter().find(is_lost) {
            bail!("acknowledged records are lost: {seq} is not among the {} that are left", census.hashes.len());
        }
        ensure_no_blobs(&self.folder)?;
        Ok(census)
    }

    /// Checks too that the ledger takes commands, that its totals are exact, that erased text is in no file, and
    /// that it replays.
    pub(crate) fn close(&mut self) -> Result<Census> {
        let (said, census) = (self.use_once()?, self.check()?);
        ensure!(said == census.tokens, "the ledger says {said:?}, and its records {:?}", census.tokens);
        // A crash can have cut only the latest short.
        for (seq, secret) in census.erased.iter().rev().take(2) {
            ensure!(!holds(&self.folder, secret)?, "a file still has the text of record {seq}");
        }
        let report = turnledger_replay::replay(&self.folder)?;
        ensure!(report.ok, "replay finds {:?}", report.findings.listed());
        Ok(census)
    }

    /// Returns the tokens that the ledger says were spent.
    fn use_once(&mut self) -> Result<Tokens> {
        let mut worker = Worker::start(&self.folder, Load::Once)?;
        worker.stop()?;
        self.note(&worker.heard)?;
        let tokens = |report: &Report| if let Report::Tokens(tokens) = report { Some(*tokens) } else { None };
        worker.heard.iter().find_map(tokens).context("a worker gave no total")
    }
}

impl Census {
    fn of(folder: &Path) -> Result<Self> {
        let mut census = Self::default();
        let mut time = Time::EPOCH;
        let mut admitted_ahead = HashSet::new();
        let mut named = BTreeSet::<Seq>::new();
        for entry in Journal::open(folder)?.entries(1) {
            let Entry { hash, record } = entry?;
            census.hashes.push(hash);
            if let Some(Command::TodoAdd(added)) = record.command().filter(|_| record.lacks_text()) {
                census.erased.insert(record.seq, secret_of(&added.todo).context("another text was erased")?);
            }
            named.extend(record.erasure().iter().flat_map(|erasure| &erasure.records));
            let Some(Submission { by, command, .. }) = record.submission else { continue };
            *census.records_by.entry(by.to_string()).or_default() += 1;
            match command {
                Command::TurnAdmit(admit) if record.at > Time::EPOCH => admitted_ahead.extend(admit.turn),
                Command::TurnWriteback(writeback) => {
                    census.tokens.in_all += u128::from(TOKENS_PER_TURN);
                    if admitted_ahead.remove(&writeback.turn) {
                        census.tokens.dated_ahead += u128::from(TOKENS_PER_TURN);
                    }
                }
                Command::ClockCorrect(_) => {
                    census.corrections += u64::from(time > record.at);
                    census.tokens.dated_ahead = 0;
                    admitted_ahead.clear();
                }
                _ => {}
            }
            time = record.at;
        }
        ensure!(census.erased.keys().eq(&named), "an erasure is half done");
        Ok(census)
    }
}

/// sled never syncs what it puts there.
pub(crate) fn ensure_no_blobs(folder: &Path) -> Result<()> {
    // In the middle of an erasure's swap the journal has another name.
    let journal = if folder.join("journal").exists() { "journal" } else { "erasure.new" };
    ensure!(folder.join(journal).join("blobs").read_dir()?.next().is_none(), "sled has written a blob");
    Ok(())
}
