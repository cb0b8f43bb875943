//! `init`: making a ledger.

use anyhow::{Result, ensure};
use clap::Args;
use serde_json::json;
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::options::Options;
use crate::output::{GOOD, count};

/// Make a ledger that only you can read; harmless if it is there
#[derive(Args)]
pub(crate) struct Init {
    /// Where its time comes from. A manual clock takes --at from commands, for tests and simulations
    #[arg(long, value_name = "system|manual")]
    clock: Option<Clock>,
}

impl Init {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let place = &options.place;
        ensure!(!place.is_file(), "{} is a file, and a ledger needs a folder", place.display());
        let (ledger, created) = match Ledger::open(place) {
            Ok(ledger) => (ledger, false),
            Err(Error::NoLedger(_)) => (Ledger::init_with_clock(place, self.clock.unwrap_or(Clock::System))?, true),
            Err(error) => return Err(error.into()),
        };
        let LedgerCreated { ledger: id, clock, .. } = ledger.journal().origin()?;
        let place = options.shown_place();
        let records = ledger.head()?.seq;
        ensure!(self.clock.is_none_or(|asked| asked == clock), "the ledger in {place} has the {clock} clock, for good");
        let result = json!({ "ok": true, "created": created, "ledger": id, "clock": clock, "records": records });
        options.answer(&result, |page| {
            if created {
                let open = ["goal", "open", "--goal", "NAME", "--objective", "What it is for"];
                page.labelled(GOOD, "ok:", format!("Made a ledger in {place}."));
                options.note_hidden_ledger(page);
                page.hint("Open a Goal:", &options.command_line(open));
            } else {
                page.labelled(GOOD, "ok:", format!("{place} is a ledger already, with {}.", count(records, "record")));
            }
        })?;
        Ok(Exit::Done)
    }
}
