//! Waiting out the Turn that a killed `exec` left behind.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use turnledger::prelude::{CardView, Ledger, Refusal, Span, TurnAdmit, TurnState, TurnView};

use super::note::note;
use crate::signals::Interrupts;

/// A Turn with longer to live than this, and than our own `ttl`, is not one of ours.
const PATIENCE: Span = Span::minutes(1);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// If the agent's own unsettled Turn is in the way and is about to expire, waits until it has.
///
/// A Turn that is extended meanwhile is alive, and ends the wait. Admission then gives the refusal.
pub(super) fn wait_out_orphan(ledger: &Ledger, admit: &TurnAdmit, interrupts: &Interrupts) -> Result<()> {
    let Err(Refusal::UnsettledTurn { turn }) = ledger.preview(admit.clone())? else { return Ok(()) };
    let look = || ledger.view(TurnView::new(&admit.goal, &turn));
    let deadline = look()?.deadline;
    let left = deadline.since(ledger.view(CardView::new(&admit.goal))?.now);
    if left > PATIENCE.max(admit.ttl.unwrap_or_default()) {
        return Ok(());
    }
    note(format!("Turn {turn} is not settled. Waiting up to {}s for it to expire.", left.millis().div_ceil(1000)));
    // A manual clock never gets there, so the machine's clock ends the wait too.
    let give_up = Instant::now() + Duration::from(left) + Duration::from_secs(1);
    while Instant::now() < give_up && interrupts.latest().is_none() {
        let now = look()?;
        if now.state == TurnState::Settled || now.deadline != deadline {
            break;
        }
        thread::sleep(LOOK_EVERY);
    }
    Ok(())
}
