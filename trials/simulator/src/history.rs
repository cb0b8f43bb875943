//! One history: a few hundred commands, sent alike to a troubled ledger and to its untroubled twin.
//!
//! The twin never fails, restarts or evicts. A caller who gets no reply sends the batch again with the same keys. So
//! whatever befalls the troubled ledger, the two must give the same replies and end with the same hash.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow, ensure};
use turnledger::prelude::*;
use turnledger::record::alike;
use turnledger::testing::{Disk, Eviction};

use crate::checks::{Witness, frozen, overview};
use crate::dice::Dice;
use crate::faults::damage_cache;
use crate::generator::Generator;
use crate::tally::Tally;

/// Runs the history of one seed, and adds what it went through to `tally`. The error says how to run it again.
pub fn simulate(seed: u64, tally: &mut Tally) -> Result<()> {
    let outcome = catch_unwind(AssertUnwindSafe(|| History::new(seed, tally)?.run()));
    let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("something panicked")));
    outcome.with_context(|| format!("a history went wrong: run it alone with --seed {seed} --commands 1"))
}

struct History<'a> {
    dice: Dice,
    generator: Generator,
    clock: Clock,
    now: Time,
    /// How far ahead of `now` the clocks are.
    lead: Span,
    /// Whether the clocks have been put right, and the ledgers not yet.
    awaits_correction: bool,
    troubled: Ledger,
    twin: Ledger,
    /// The disks come after the ledgers, which must close first.
    troubled_disk: Disk,
    twin_disk: Disk,
    eviction: Eviction,
    /// Those from which each restart chooses.
    evictions: &'static [Eviction],
    /// Whether the troubled ledger's next commit will fail.
    is_doomed: bool,
    /// The commands that were recorded under a key, each with its record.
    repeatable: Vec<(Submission, Seq)>,
    witness: Witness,
    tally: &'a mut Tally,
}

impl<'a> History<'a> {
    fn new(seed: u64, tally: &'a mut Tally) -> Result<Self> {
        let dice = Dice::new(!seed);
        let generator = Generator::new(seed);
        // Evicting everything writes several files for each command, so only every eighth history does.
        let evictions: &[_] = match seed % 8 {
            0 => &[Eviction::Everything, Eviction::Everything, Eviction::Usual, Eviction::Nothing],
            _ => &[Eviction::Usual, Eviction::Usual, Eviction::Nothing],
        };
        let clock = dice.pick(Clock::ALL);
        let eviction = dice.pick(evictions);
        let troubled_disk = Disk::new(clock)?;
        let twin_disk = Disk::new(clock)?;
        Ok(Self {
            now: generator.beginning(),
            lead: Span::ZERO,
            // A disk's ledger dates from 1970.
            awaits_correction: clock == Clock::System,
            troubled: troubled_disk.open(eviction)?,
            twin: twin_disk.open(Eviction::Nothing)?,
            is_doomed: false,
            repeatable: Vec::new(),
            witness: Witness::new(),
            dice,
            generator,
            clock,
            troubled_disk,
            twin_disk,
            eviction,
            evictions,
            tally,
        })
    }

    fn run(mut self) -> Result<()> {
        let end = self.tally.commands + self.dice.pick(&[100, 200, 300, 600]);
        while self.tally.commands < end {
            self.exchange().with_context(|| format!("near {:?}", self.twin.head()))?;
            if self.dice.below(if self.eviction == Eviction::Everything { 25 } else { 200 }) == 0 {
                self.restart()?;
            }
        }
        self.restart()?;
        self.tally.histories += 1;
        Ok(())
    }

    /// Sends one batch to both ledgers, with whatever goes wrong on the way.
    fn exchange(&mut self) -> Result<()> {
        if self.dice.below(200) == 0 {
            self.troubled_disk.fail_next_commit(self.dice.pick(&[0, 0, 1, 1, 2, 5]));
            self.is_doomed = true;
        }
        let loses_reply = self.dice.chance(2);
        let at = self.set_clocks();
        let size = if self.dice.chance(if self.is_doomed { 50 } else { 8 }) { 2 + self.dice.below(6) } else { 1 };
        // A correction goes alone, or a command that met a jump before it would be recorded only when sent again.
        let (requests, repeats): (Vec<_>, Vec<_>) =
            if self.dice.below(if self.awaits_correction { 5 } else { 400 }) == 0 {
                self.awaits_correction = false;
                (vec![self.correction(at)], vec![None])
            } else {
                (0..size).map(|_| self.request(at, loses_reply)).unzip()
            };

        let expected = self.twin.apply(requests.clone())?;
        let (mut replies, mut is_resent) = self.deliver(&requests)?;
        if loses_reply {
            replies = self.deliver(&requests)?.0;
            is_resent = true;
            self.tally.lost_replies += 1;
        }
        ensure!(replies.len() == requests.len(), "{} requests got {} replies", requests.len(), replies.len());
        for (((request, repeats), expected), reply) in requests.into_iter().zip(repeats).zip(expected).zip(replies) {
            let agrees = if is_resent { agrees_when_resent(&reply, &expected) } else { reply == expected };
            ensure!(agrees, "{request:?} got {reply:?}, and from the twin {expected:?}");
            self.take_in(request, repeats, expected)?;
        }
        ensure!(self.troubled.head()? == self.twin.head()?, "the journal is not the twin's");
        Ok(())
    }

    /// Lets time pass, and has the clocks go wrong or come right. Returns the `at` for commands, if the clock is manual.
    fn set_clocks(&mut self) -> Option<Time> {
        self.now = self.generator.later(self.now);
        if self.lead == Span::ZERO && self.dice.below(150) == 0 {
            self.lead = self.dice.pick(&[Span::minutes(10), Span::days(1), Span::days(40), Span::days(400)]);
        } else if self.lead != Span::ZERO && self.dice.chance(6) {
            self.lead = Span::ZERO;
            self.awaits_correction = true;
        }
        let back = self.dice.maybe(2, || self.dice.pick(&[1, 60_000, 86_400_000]));
        self.tally.clock_jumps += u64::from(back.is_some());
        let shown = Time::from_millis(self.now.millis() - back.unwrap_or(0)) + self.lead;
        self.troubled_disk.set_time(shown);
        self.twin_disk.set_time(shown);
        (self.clock == Clock::Manual).then_some(shown)
    }

    /// Sets the ledger's time to what the clocks show, which may be wrong too.
    fn correction(&self, to: Option<Time>) -> Request {
        let mut correct = ClockCorrect::new("The clock was wrong");
        correct.to = to;
        let key = Some(format!("{:x}", self.dice.roll()).into());
        let submission = Submission { by: "owner:olga".into(), key, request: None, command: correct.into() };
        Request::Command(Order { submission, at: None, preview: false })
    }

    /// Mostly a new command. If it is a retry, also the record that must answer it.
    fn request(&self, at: Option<Time>, loses_reply: bool) -> (Request, Option<Seq>) {
        let dice = &self.dice;
        if dice.chance(3) {
            return (Request::View(self.query()), None);
        }
        if let Some((submission, seq)) = dice.any(&self.repeatable).filter(|_| dice.chance(4)) {
            return (Request::Command(Order { submission: submission.clone(), at, preview: false }), Some(*seq));
        }
        let mut submission = self.generator.submission(self.now);
        if loses_reply || self.is_doomed {
            submission.key = Some(format!("{:x}", dice.roll()).into());
        }
        (Request::Command(Order { submission, at, preview: dice.chance(3) }), None)
    }

    /// A view of the present, the past or a later time.
    fn query(&self) -> Query {
        let views: Vec<View> = overview(self.generator.goals().rev().take(2)).collect();
        let view = views[self.dice.below(views.len() as u64) as usize].clone();
        let as_of = self.dice.maybe(10, || 1 + self.dice.below(self.twin.head().map_or(0, |head| head.seq)));
        Query { view, as_of, now: self.dice.maybe(40, || self.now + Span::minutes(self.dice.below(90))) }
    }

    /// The troubled ledger's replies, and whether it took a restart and a second sending to get them.
    fn deliver(&mut self, requests: &[Request]) -> Result<(Vec<Reply>, bool)> {
        let before = self.troubled.head()?;
        match self.troubled.apply(requests.to_vec()) {
            Err(Error::Storage(_)) if self.is_doomed => self.is_doomed = false,
            answered => return Ok((answered?, false)),
        }
        let afterwards = self.troubled.view(BudgetsView::new());
        ensure!(matches!(afterwards, Err(Error::Storage(_))), "after a failed commit a view got {afterwards:?}");
        self.restart()?;
        if self.troubled.head()? == before {
            self.tally.failed_commits += 1;
        } else {
            self.tally.torn_commits += 1;
        }
        Ok((self.troubled.apply(requests.to_vec())?, true))
    }

    fn take_in(&mut self, request: Request, repeats: Option<Seq>, reply: Reply) -> Result<()> {
        let Request::Command(Order { submission, preview: false, .. }) = request else { return Ok(()) };
        self.tally.count(&submission.command, &reply);
        self.tally.evictions += u64::from(self.eviction == Eviction::Everything);
        let Reply::Receipt(receipt) = reply else { return Ok(()) };
        let is_repeated = |seq| receipt.replayed && receipt.seq == seq;
        ensure!(repeats.is_none_or(is_repeated), "a retry of record {repeats:?} ran again: {receipt:?}");

        // A key that was already taken keeps its first meaning, so a conflict is no promise of a replay.
        let is_keyed =
            submission.key.is_some() && !receipt.result.as_ref().is_err_and(|it| it.code() == Code::Conflict);
        if !receipt.replayed && is_keyed {
            self.repeatable.push((submission, receipt.seq));
        }
        self.generator.observe(&receipt);
        self.witness.acknowledge(receipt)
    }

    fn restart(&mut self) -> Result<()> {
        // Closes the troubled ledger, as two may not be open on one disk.
        self.troubled = self.twin.clone();
        if self.dice.chance(30) {
            self.tally.damaged_caches += u64::from(damage_cache(&self.troubled_disk.cache_folder(), &self.dice)?);
        }
        self.eviction = self.dice.pick(self.evictions);
        self.troubled = self.troubled_disk.open(self.eviction)?;
        self.tally.restarts += 1;
        self.witness.examine(&self.troubled, overview(self.generator.goals())).context("after a restart")
    }
}

/// On a second sending a view or preview sees the batch's later commands, so only receipts must be as they were,
/// less any text that one of those erased.
fn agrees_when_resent(reply: &Reply, first: &Reply) -> bool {
    match (reply, first) {
        (Reply::Receipt(reply), Reply::Receipt(first)) => alike(&frozen(reply.clone()), &frozen(first.clone())),
        (_, Reply::Preview { .. } | Reply::View(_)) => true,
        _ => reply == first,
    }
}
