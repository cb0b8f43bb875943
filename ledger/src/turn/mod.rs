//! The short way through a ledger: commands whose refusal is an error, and Turns that look after themselves.
//!
//! `exec` and the Turn helpers of Python and Node are all built on the [`TurnGuard`].

mod guard;
mod usage;

pub use guard::{Settled, TurnGuard};
use turnledger_projections::prelude::*;

use crate::{Ledger, Result};

impl Ledger {
    /// Sends one command, and gives its result. A refusal is [`Error::Refused`](crate::Error::Refused).
    ///
    /// [`Ledger::send`] gives the whole receipt instead, with a refusal inside it.
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// assert_eq!(ledger.execute(GoalOpen::new("g", "Ship it"))?.status, Status::Active);
    /// assert!(matches!(ledger.execute(GoalStop::new("g").by("agent:coder")), Err(Error::Refused(_))));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn execute<C: Op>(&self, command: impl Into<Addressed<C>>) -> Result<C::Output> {
        Ok(self.send(command)?.accepted()?)
    }

    /// Admits a Turn, and gives the guard that keeps it alive and settles it.
    ///
    /// An admission that was sent before, under the same id or key, is an error, since its first sender may be at work.
    /// To take such a Turn up, use [`TurnGuard::adopt`].
    ///
    /// ```
    /// # use turnledger::prelude::*;
    /// # let ledger = Ledger::in_memory().acting_as("owner:me");
    /// # ledger.execute(GoalOpen::new("g", "Ship it"))?;
    /// let turn = ledger.turn(TurnAdmit::new("g").reserve([("tokens", 8000)]))?;
    /// turn.report([("tokens", 5200)])?;
    /// assert_eq!(turn.settle(TurnOutcome::Progress)?.debits.of("tokens"), 5200);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn turn(&self, admit: impl Into<Addressed<TurnAdmit>>) -> Result<TurnGuard> {
        let admit = admit.into();
        let sender = match admit.clone().into_request(self.actor.as_ref())? {
            Request::Command(order) => self.acting_as(order.submission.by),
            Request::View(_) => self.clone(),
        };
        let receipt = sender.send::<TurnAdmit>(admit)?;
        if receipt.replayed {
            receipt.accepted()?;
            return Err(Invalid::at("turn", "was admitted before, and may be running elsewhere").into());
        }
        TurnGuard::adopt(&sender, receipt)
    }
}
