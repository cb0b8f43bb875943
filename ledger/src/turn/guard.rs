//! A Turn in progress.

use std::fmt;
use std::sync::Mutex;

use turnledger_projections::prelude::*;

use super::usage::Reported;
use crate::fork::locked;
use crate::keeper::Terms;
use crate::money::Money;
use crate::{Error, Ledger, Result};

/// An admitted Turn, which stays alive while this exists and is settled however the work ends.
///
/// A thread of the ledger's extends the Turn at each third of its `ttl`, and renews a lease that came with a `pick`.
/// The `ttl` is thus how long the Turn outlives a process that is killed. A guard that is dropped unsettled, as by `?`
/// or a panic, settles its Turn as `no_progress`, with what was [reported](Self::report).
///
/// [`Ledger::turn`] makes one. Threads may share it.
#[must_use = "dropping the guard settles its Turn as no_progress"]
pub struct TurnGuard {
    /// Sends as whoever admitted the Turn.
    ledger: Ledger,
    goal: GoalId,
    admission: Admission,
    ttl: Span,
    /// The keeper's name for the Turn.
    kept: u64,
    reported: Mutex<Reported>,
    stage: Mutex<Stage>,
}

enum Stage {
    Running,
    /// This was to be sent, and the ledger has not answered. Dropping the guard tries it once more.
    Settling(Box<TurnWriteback>),
    Over,
}

/// What came of settling a Turn.
#[derive(Debug)]
#[non_exhaustive]
pub struct Settled {
    /// The Turn as it stands now.
    pub turn: TurnDetail,
    /// The receipt of the writeback or spend, unless the work had settled the Turn by itself. If it is a refusal, the
    /// Turn was settled as `no_progress` instead.
    pub receipt: Option<Receipt>,
}

impl TurnGuard {
    /// Guards a Turn that `ledger`'s actor admitted with [`Ledger::send`], in a batch or awaited.
    ///
    /// A refusal is an error, and so is a replayed admission whose Turn is over. One whose Turn is live is taken up:
    /// the caller must know that nobody else is running it.
    pub fn adopt(ledger: &Ledger, mut receipt: Receipt<Admission>) -> Result<Self> {
        // In a forked child this fails, before the keeper's lock is touched.
        ledger.queue()?;
        let Receipt { at, replayed, .. } = receipt;
        let events = std::mem::take(&mut receipt.events);
        let admission = receipt.accepted()?;
        let admitted = events.into_iter().find_map(|event| match event {
            Event::TurnAdmitted(admitted) => Some(admitted),
            _ => None,
        });
        let admitted = admitted.ok_or_else(|| Invalid::new("the receipt admits no Turn"))?;
        let ttl = admission.deadline.since(at);
        let by = ledger.actor.clone().unwrap_or_else(|| admitted.actor.clone());
        let terms = Terms {
            queue: ledger.queue.clone(),
            by: by.clone(),
            agent: admitted.actor,
            goal: admitted.goal.clone(),
            turn: admission.turn.clone(),
            ttl,
            lease: admission.todo.clone().zip(admission.epoch),
        };
        Ok(Self {
            kept: ledger.keeper.keep(terms, replayed)?,
            ledger: ledger.acting_as(by),
            goal: admitted.goal,
            admission,
            ttl,
            reported: Mutex::default(),
            stage: Mutex::new(Stage::Running),
        })
    }

    /// The Turn's id.
    pub fn id(&self) -> &TurnId {
        &self.admission.turn
    }

    /// The Goal's id.
    pub fn goal(&self) -> &GoalId {
        &self.goal
    }

    /// What the ledger allowed: the Todo that it picked, the model to use, and the first deadline.
    pub fn admission(&self) -> &Admission {
        &self.admission
    }

    /// Adds to what the Turn has used. It never blocks, and nothing is sent until the Turn is settled.
    ///
    /// If no report gives some unit that was reserved, or one is [`Usage::Unknown`] or invalid, the reservation fills
    /// the gap as an estimate: see [`TurnDetail::bill`].
    pub fn report(&self, usage: impl Into<Usage>) -> Result<()> {
        match usage.into() {
            Usage::Known(amounts) => {
                self.report_decimals(amounts.iter().map(|(unit, amount)| (unit.clone(), Decimal::from(*amount))))
            }
            Usage::Unknown => {
                locked(&self.reported).is_unsure = true;
                Ok(())
            }
        }
    }

    /// As [`report`](Self::report), with fractions. Each unit's sum is rounded up once, and `usd` means
    /// [dollars](crate::money).
    pub fn report_decimals(&self, amounts: impl IntoIterator<Item = (Unit, Decimal)>) -> Result<()> {
        let check = |sum: Amounts| {
            TurnSpend::new(&self.goal, self.id()).usage(sum).by("host:check").into_request(None)?.prepare()
        };
        Ok(locked(&self.reported).add(amounts, check)?)
    }

    /// Says that what is reported in these units is a guess.
    pub fn report_estimated(&self, units: impl IntoIterator<Item: Into<Unit>>) {
        let guesses = &mut locked(&self.reported).guesses;
        for unit in units.into_iter().map(Into::into) {
            if !guesses.contains(&unit) {
                guesses.push(unit);
            }
        }
    }

    /// Says that the work was killed or cancelled, so that all that it reported is marked as an estimate.
    pub fn report_killed(&self) {
        locked(&self.reported).was_killed = true;
    }

    /// Says that the work never began, so that a Turn with no reports is charged nothing that is metered.
    pub fn report_unstarted(&self) {
        locked(&self.reported).is_unstarted = true;
    }

    /// Fails with a refusal if the work must stop: a hold stands, or the Goal, the Run or the Turn is over. It writes
    /// nothing.
    pub fn check(&self) -> Result<()> {
        let extension = self.ledger.preview(self.extension())?;
        // A stopped Run is told of even if the work has settled its own Turn, and is still going.
        if matches!(extension, Ok(_) | Err(Refusal::TurnClosed { .. }))
            && let Some(run) = &self.admission.run
            && let Some(reason) = self.ledger.view(RunView::new(&self.goal, run))?.reason
        {
            return Err(Refusal::RunStopped { run: run.clone(), reason }.into());
        }
        extension?;
        Ok(())
    }

    /// Whether the Turn has gone a whole `ttl` with no extension, by this machine's clock, and so must be taken to have
    /// expired. Unlike [`check`](Self::check), this answers while the ledger does not.
    pub fn is_overdue(&self) -> bool {
        self.ledger.queue().is_err() || self.ledger.keeper.is_overdue(self.kept)
    }

    /// Adds to the reservation, or fails with `budget_exhausted`.
    pub fn extend(&self, reserve: impl Into<Amounts>) -> Result<Extension> {
        self.ledger.execute(self.extension().reserve(reserve))
    }

    /// The command that keeps the Turn alive for another `ttl`.
    pub fn extension(&self) -> TurnExtend {
        TurnExtend::new(&self.goal, self.id()).ttl(self.ttl)
    }

    /// The Turn's writeback, to add a summary, evidence or labels to and give to [`settle_with`](Self::settle_with).
    pub fn writeback(&self, outcome: TurnOutcome) -> TurnWriteback {
        TurnWriteback::new(&self.goal, self.id(), outcome)
    }

    /// Settles the Turn with what was reported, and gives its view.
    pub fn settle(&self, outcome: TurnOutcome) -> Result<TurnDetail> {
        self.settle_with(self.writeback(outcome))?.accepted()
    }

    /// Settles the Turn with this writeback. Unless that has a `usage` of its own, it gets what was reported.
    ///
    /// Only what is still needed is sent, since the work may have written the Turn back or settled it by itself. So
    /// after an error it is safe to call this again.
    pub fn settle_with(&self, writeback: TurnWriteback) -> Result<Settled> {
        let requests = self.begin_settling(writeback)?;
        self.finish_settling(self.ledger.apply(requests)?)
    }

    /// What settling would charge now, for a caller that settles in another way, as with `turn.abandon`.
    pub fn bill(&self) -> Result<Bill> {
        self.bill_for(&self.ledger.view(TurnView::new(&self.goal, self.id()))?)
    }

    fn bill_for(&self, turn: &TurnDetail) -> Result<Bill> {
        // A copy, since this may ask the ledger, and reports never block.
        let reported = locked(&self.reported).clone();
        reported.bill(turn, &mut Money::for_turn(&self.ledger, turn))
    }

    /// Lets the Turn go unsettled. It expires at its deadline, unless someone else settles it.
    pub fn leave(self) {
        *locked(&self.stage) = Stage::Over;
    }

    /// The first half of [`settle_with`](Self::settle_with), for a caller that has many Turns share one commit: the
    /// requests to [apply](Ledger::apply).
    pub fn begin_settling(&self, writeback: TurnWriteback) -> Result<Vec<Request>> {
        writeback.clone().by("host:check").into_request(None)?.prepare()?;
        self.ledger.queue()?;
        *locked(&self.stage) = Stage::Settling(Box::new(writeback.clone()));
        self.ledger.keeper.release(self.kept);
        self.requests_to_settle(writeback)
    }

    /// The second half, which takes the replies to those requests.
    pub fn finish_settling(&self, replies: Vec<Reply>) -> Result<Settled> {
        let mut settled = Settled::of(replies)?;
        if settled.is_refused() {
            // The work was done, whatever the ledger thinks of its outcome, so it is paid for.
            let mut plain = self.writeback(TurnOutcome::NoProgress);
            if let Stage::Settling(writeback) = &*locked(&self.stage) {
                plain.usage.clone_from(&writeback.usage);
                plain.estimated.clone_from(&writeback.estimated);
            }
            settled.turn = Settled::of(self.ledger.apply(self.requests_to_settle(plain)?)?)?.turn;
        }
        *locked(&self.stage) = Stage::Over;
        Ok(settled)
    }

    /// What the Turn still needs, if anything, and then its view.
    fn requests_to_settle(&self, writeback: TurnWriteback) -> Result<Vec<Request>> {
        let view = TurnView::new(&self.goal, self.id());
        let turn = self.ledger.view(view.clone())?;
        let is_on_monitor = match &turn.todo {
            Some(todo) => self.ledger.view(TodoView::new(&self.goal, todo))?.class == TodoClass::Monitor,
            None => false,
        };
        let Bill { usage, estimated } = match &writeback.usage {
            Some(Usage::Known(amounts)) => {
                turn.bill(amounts, writeback.estimated.as_deref().unwrap_or_default(), false)
            }
            Some(Usage::Unknown) => Bill { usage: Usage::Unknown, estimated: None },
            None => self.bill_for(&turn)?,
        };
        let mut writeback = writeback.usage(usage);
        writeback.estimated = estimated;
        let mut requests = Vec::new();
        if let Some(command) = turn.closing(writeback, is_on_monitor) {
            requests.push(Addressed::<Command>::from(command).into_request(self.ledger.actor.as_ref())?);
        }
        requests.push(Request::View(Asked::from(view).into_query()));
        Ok(requests)
    }
}

impl Drop for TurnGuard {
    fn drop(&mut self) {
        // A forked child leaves its parent's Turn alone, and may find any lock held.
        if self.ledger.queue().is_err() {
            return;
        }
        self.ledger.keeper.release(self.kept);
        let stage = std::mem::replace(&mut *locked(&self.stage), Stage::Over);
        let writeback = match stage {
            Stage::Over => return,
            Stage::Settling(writeback) => *writeback,
            Stage::Running => self.writeback(TurnOutcome::NoProgress).summary("The work ended with no outcome."),
        };
        match self.settle_with(writeback) {
            Ok(settled) if settled.turn.settlement.is_some() => {}
            Ok(_) => tracing::warn!("a dropped Turn's settlement was refused, so it will expire"),
            Err(error) => tracing::warn!(%error, "a dropped Turn could not be settled, so it will expire"),
        }
    }
}

impl fmt::Debug for TurnGuard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TurnGuard").field("goal", &self.goal).field("turn", self.id()).finish_non_exhaustive()
    }
}

impl Settled {
    /// The Turn, or the refusal of its writeback as an error.
    pub fn accepted(self) -> Result<TurnDetail> {
        if let Some(receipt) = self.receipt {
            receipt.accepted()?;
        }
        Ok(self.turn)
    }

    fn is_refused(&self) -> bool {
        self.receipt.as_ref().is_some_and(|receipt| receipt.result.is_err())
    }

    fn of(replies: Vec<Reply>) -> Result<Self> {
        let mut receipt = None;
        for reply in replies {
            match reply {
                Reply::Receipt(sent) => receipt = Some(sent),
                Reply::Invalid(invalid) => return Err(invalid.into()),
                Reply::Unrecorded(refusal) => return Err(refusal.into()),
                Reply::View(answer) => {
                    if let Some(turn) = answer?.downcast() {
                        return Ok(Self { turn, receipt });
                    }
                }
                Reply::Preview { .. } => {}
            }
        }
        Err(Error::from(Invalid::new("these are not the replies to a settlement")))
    }
}
