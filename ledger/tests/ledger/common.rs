//! What several tests set up.

use std::path::{Path, PathBuf};

use anyhow::Result;
use turnledger::prelude::*;

/// A ledger with Goal `g` under a budget `b` of that many tokens, and a handle for its owner.
pub(crate) fn with_a_budget(ledger: Ledger, limit: u64) -> Result<Ledger> {
    let owner = ledger.acting_as("owner:o");
    owner.send(BudgetSet::new("b", "tokens", limit))?.accepted()?;
    owner.send(GoalOpen::new("g", "Ship the parser").budgets(["b"]))?.accepted()?;
    Ok(owner)
}

/// The two commands that admit a Turn and pay 7 tokens for it.
pub(crate) fn paid_turn(turn: &str) -> [Command; 2] {
    let admit = TurnAdmit::new("g").turn(turn).reserve([("tokens", 10)]);
    [admit.into(), TurnWriteback::new("g", turn, TurnOutcome::Progress).usage([("tokens", 7)]).into()]
}

pub(crate) fn export_of(ledger: &Ledger) -> Result<String> {
    let mut export = Vec::new();
    ledger.journal().export(&mut export, drop)?;
    Ok(String::from_utf8(export)?)
}

pub(crate) fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_under(&path)?);
        } else if path.is_file() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

/// A copy of a folder's regular files.
pub(crate) fn copy_folder(folder: &Path) -> Result<tempfile::TempDir> {
    let copy = tempfile::tempdir()?;
    for file in files_under(folder)?.into_iter().filter(|file| file.is_file()) {
        let target = copy.path().join(file.strip_prefix(folder)?);
        target.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
        std::fs::write(target, std::fs::read(file)?)?;
    }
    Ok(copy)
}

/// Waits for something that another thread is about to do.
pub(crate) fn eventually(what: &str, mut has_happened: impl FnMut() -> Result<bool>) -> Result<()> {
    let started = std::time::Instant::now();
    while !has_happened()? {
        anyhow::ensure!(started.elapsed().as_secs() < 60, "this never happened: {what}");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    Ok(())
}
