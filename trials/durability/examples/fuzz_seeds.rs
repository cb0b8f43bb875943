//! Writes a seed corpus for the fuzz targets, from running every scenario: `fuzz_seeds FOLDER`.

#[expect(dead_code, reason = "only the requests are wanted here")]
#[path = "../../../ledger/tests/ledger/scenario.rs"]
mod scenario;

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use turnledger::Ledger;
use turnledger::testing::fuzz;

fn main() -> Result<()> {
    let corpus = PathBuf::from(std::env::args_os().nth(1).context("name the folder for the corpus")?);
    for (number, scenario) in scenario::all().iter().enumerate() {
        let ledger = Ledger::in_memory();
        let exchanges = scenario.run(|request| ledger.apply(vec![request])?.pop().context("no reply"))?;
        let lines: Vec<_> = exchanges.iter().map(|exchange| exchange.request.to_string()).collect();
        for (place, (target, seed)) in fuzz::seeds(&lines)?.into_iter().enumerate() {
            fs::create_dir_all(corpus.join(target))?;
            fs::write(corpus.join(target).join(format!("scenario-{number}-{place}")), seed)?;
        }
    }
    Ok(())
}
