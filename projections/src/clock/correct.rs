//! Setting the ledger's time, forwards or back.

use crate::kit::*;

/// Sets the ledger's time to the clock's, forwards or back. Check the clock first.
///
/// Going back, all is as if each record with a later date had been written at the new time: its debits count in the
/// present period, and its deadlines move back with it. Receipts stay as they are.
#[input]
pub struct ClockCorrect {
    /// What went wrong with the clock, or why the ledger lay idle.
    pub reason: Text,
    /// The new time. It is required on a manual clock, and allowed on no other.
    pub to: Option<Time>,
}

/// What a correction did.
#[stored]
pub struct ClockCorrection {
    /// The ledger's time before.
    pub from: Time,
    /// Its time now.
    pub to: Time,
    /// How many records were dated after that, and now count as written then.
    pub redated: u64,
}

impl Rule for ClockCorrect {
    const ROLES: &[Role] = &[];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<ClockCorrection> {
        let from = cx.state.time();
        let to = cx.now;
        let first_redated = if to < from { Some(first_dated_after(cx, to)?) } else { None };
        cx.emit(ClockCorrected { from, to, first_redated, reason: self.reason.clone() });
        Ok(ClockCorrection { from, to, redated: first_redated.map_or(0, |first| cx.seq() - first) })
    }
}

/// The latest record must be one of them. Read through earlier corrections, dates never go back, so this can bisect.
fn first_dated_after(cx: &Cx<'_>, time: Time) -> Result<Seq, Fault> {
    let mut low = 1;
    let mut high = cx.state.seq();
    while low < high {
        let middle = low.midpoint(high);
        if cx.record(middle)?.at > time {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    Ok(high)
}

/// The ledger's time was set.
#[stored]
pub struct ClockCorrected {
    /// The ledger's time before.
    #[fixed]
    pub from: Time,
    /// Its time from now on.
    #[fixed]
    pub to: Time,
    /// If it went back, the first of the records that now count as written at `to`. The last is the one before this.
    pub first_redated: Option<Seq>,
    /// Why.
    pub reason: Text,
}

impl Apply for ClockCorrected {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        let header = &mut fold.state.header;
        // When the fold runs again, it has known of this correction from its start.
        if let Some(first) = self.first_redated
            && (1..fold.seq).contains(&first)
            && header.corrections.latest() < fold.seq
        {
            header.corrections.add(first, fold.seq, self.to);
            header.time = self.to;
            header.is_stale = true;
        }
        Ok(())
    }
}
