//! Inside a worker: an orchestrator that pays for Turns as fast as it can, and says what it is doing.

use std::io;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use turnledger::prelude::*;
use turnledger_simulator::Dice;

pub(crate) const TOKENS_PER_TURN: u64 = 7;
/// How far the clock runs ahead when it goes wrong. It is too little for a Turn to expire.
const LEAD: Span = Span::minutes(10);
pub(crate) const BATCH_RECORDS: u64 = 20_000;
const SECRET_BYTES: usize = 24;

#[derive(Args)]
pub(crate) struct Work {
    folder: PathBuf,
    load: Load,
    /// Names its agent, and seeds its choices.
    id: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Load {
    /// Makes the ledger if need be, commits once and leaves.
    Once,
    /// A record to each commit.
    Lone,
    /// Mostly that, with some commits of hundreds and some records of many pages.
    Mixed,
    /// Commits of 20,000.
    Batches,
    /// Opens, commits enough for a snapshot and closes, again and again.
    Sessions,
    /// Commits a secret among some hundreds of records and erases it, again and again.
    Erasures,
}

/// One line of a worker's output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Report {
    Opening,
    Opened,
    Sending(u64),
    Erasing,
    /// The last receipt of a commit, whose hash stands for every record up to it, and how many there were.
    Acknowledged {
        seq: Seq,
        hash: Hash,
        records: u64,
    },
    Tokens(Tokens),
    Closing,
    /// It met [`Error::Storage`], and ends.
    StorageFailed(String),
}

/// What has been spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tokens {
    pub(crate) in_all: u128,
    /// By Turns that were admitted under a wrong clock, which has not been corrected since.
    pub(crate) dated_ahead: u128,
}

impl Report {
    fn tell(self) -> Result<()> {
        println!("{}", serde_json::to_string(&self)?);
        Ok(())
    }
}

impl Work {
    /// Works until its input is closed.
    pub(crate) fn run(self) -> Result<()> {
        crate::on_sled_panic(|| ());
        let input = std::thread::spawn(|| io::copy(&mut io::stdin(), &mut io::sink()));
        match self.sessions(|| input.is_finished()).map_err(anyhow::Error::downcast) {
            Ok(()) => Ok(()),
            Err(Ok(Error::Storage(problem))) => Report::StorageFailed(problem.to_string()).tell(),
            Err(Ok(error)) => Err(error.into()),
            Err(Err(error)) => Err(error),
        }
    }

    fn sessions(&self, must_stop: impl Fn() -> bool) -> Result<()> {
        let (dice, mut commands) = (Dice::new(self.id), paid_turns(self.id));
        loop {
            Report::Opening.tell()?;
            let ledger = if self.load == Load::Once { set_up(&self.folder)? } else { Ledger::open(&self.folder)? };
            let ledger = ledger.acting_as(agent(self.id));
            Report::Opened.tell()?;
            self.commit(&ledger, &dice, &mut commands)?;
            while !matches!(self.load, Load::Once | Load::Sessions) && !must_stop() {
                self.commit(&ledger, &dice, &mut commands)?;
            }
            if self.load == Load::Once {
                let spent_since =
                    |time| ledger.view(SettlementsView::new().since(time)).map(|it| it.totals.of("tokens"));
                let tokens =
                    Tokens { in_all: spent_since(Time::EPOCH)?, dated_ahead: spent_since(Time::EPOCH + LEAD)? };
                Report::Tokens(tokens).tell()?;
            }
            Report::Closing.tell()?;
            if self.load != Load::Sessions || must_stop() {
                return Ok(());
            }
        }
    }

    /// No command has a key, so one that ran twice would come back replayed or refused.
    fn commit(&self, ledger: &Ledger, dice: &Dice, commands: &mut impl Iterator<Item = Command>) -> Result<()> {
        let size = match self.load {
            Load::Once => 2,
            Load::Mixed if dice.chance(10) => 2 + dice.below(300),
            Load::Lone | Load::Mixed => 1,
            Load::Batches => BATCH_RECORDS,
            Load::Sessions | Load::Erasures => 400,
        };
        let mut batch: Vec<_> = commands.take(size as usize).map(Addressed::<Command>::from).collect();
        if self.load == Load::Mixed && dice.chance(3) {
            batch.push(long_todo(dice.roll(), 1 + dice.below(65_536) as usize).into());
        }
        let secret = (self.load == Load::Erasures).then(|| dice.roll());
        batch.extend(secret.map(|number| long_todo(number, SECRET_BYTES).into()));
        let records = batch.len() as u64;
        // Now and then the clock goes wrong or is corrected, so that harm comes while the fold runs again too.
        let often = match self.load {
            Load::Once | Load::Lone => 0,
            Load::Mixed => 5,
            Load::Batches | Load::Sessions | Load::Erasures => 40,
        };
        let wrong = Command::from(Tick::new()).at(Time::EPOCH + LEAD);
        let right = Command::from(ClockCorrect::new("The clock was fast").to(Time::EPOCH)).into();
        for command in [wrong, right] {
            if dice.chance(often) {
                batch.insert(dice.below(records) as usize, command.by("owner:o"));
            }
        }
        Report::Sending(records).tell()?;
        let receipts = ledger.batch::<Command>(batch)?;
        for receipt in &receipts {
            ensure!(receipt.result.is_ok() && !receipt.replayed, "a new command got {receipt:?}");
        }
        let Some(last) = receipts.last() else { return Ok(()) };
        Report::Acknowledged { seq: last.seq, hash: last.hash, records }.tell()?;
        if secret.is_some() {
            Report::Erasing.tell()?;
            let receipt = ledger.send(TextErase::new("asked").records([last.seq]).by("owner:o"))?;
            Report::Acknowledged { seq: receipt.seq, hash: receipt.hash, records: 1 }.tell()?;
            ensure!(receipt.accepted()?.erased == 1, "an erasure took nothing");
        }
        Ok(())
    }
}

/// Opens the ledger, with a clock that can be set wrong, a Goal `g` and a budget that never runs out.
pub(crate) fn set_up(folder: &std::path::Path) -> Result<Ledger> {
    let ledger = Ledger::init_with_clock(folder, Clock::Manual)?.acting_as("owner:o");
    ledger.send(BudgetSet::new("b", "tokens", 1_u64 << 40).key("budget"))?.accepted()?;
    ledger.send(GoalOpen::new("g", "Outlast the machine").budgets(["b"]).key("goal"))?.accepted()?;
    Ok(ledger)
}

pub(crate) fn agent(id: u64) -> Actor {
    Actor::from(&*format!("agent:w{id}"))
}

/// An admission and its writeback, for ever.
pub(crate) fn paid_turns(id: u64) -> impl Iterator<Item = Command> {
    (0_u64..).flat_map(move |number| {
        let turn = format!("w{id}-{number}");
        let admit = TurnAdmit::new("g").turn(&*turn).reserve([("tokens", 10)]);
        [
            admit.into(),
            TurnWriteback::new("g", &*turn, TurnOutcome::Progress).usage([("tokens", TOKENS_PER_TURN)]).into(),
        ]
    })
}

pub(crate) fn long_todo(number: u64, bytes: usize) -> Command {
    TodoAdd::new("g", format!("long-{number}"), noise(number, bytes)).into()
}

/// What a Todo of [`Load::Erasures`] said before it was erased.
pub(crate) fn secret_of(todo: &TodoId) -> Option<String> {
    Some(noise(todo.strip_prefix("long-")?.parse().ok()?, SECRET_BYTES))
}

/// Text that does not compress, so that it takes as many values as it can.
fn noise(number: u64, bytes: usize) -> String {
    let dice = Dice::new(number);
    (0..bytes).map(|_| char::from(b'a' + dice.below(26) as u8)).collect()
}
