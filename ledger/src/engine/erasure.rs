//! Erasing text: the one commit that changes earlier records.
//!
//! An erasure has a commit to itself, and the engine's lock throughout.
//!
//! 1. The journal is surveyed. Most of that comes before a shared store is locked, so other hosts go on meanwhile.
//! 2. The command is decided like any other, and the survey completes its record.
//! 3. The cache is emptied. It goes first, since a crash that leaves none loses nothing.
//! 4. The store takes the text out and appends the record, both or neither.
//! 5. The journal is folded again, and only then is the caller answered.
//!
//! Other hosts learn of it as they learn of any record. A state knows how long the journal was when its fold began, so
//! it can tell an erasure that came later, and is then thrown away. That also catches a cache which was put back from
//! a backup.

use turnledger_projections::erasure::{Plan, Survey};
use turnledger_projections::prelude::*;
use turnledger_projections::seal::Seed;

use super::draft::{Decided, Pending};
use crate::erasures::UnderWay;
use crate::store::Store;
use crate::{Error, Result};

/// An erasure, or its preview, on its way through a commit.
pub(super) struct Erasing {
    /// There until the command is decided.
    survey: Option<Survey>,
    /// The last record that the survey has seen.
    surveyed: Seq,
    plan: Option<Plan>,
    _under_way: UnderWay,
}

impl Erasing {
    /// Surveys what the store has so far, if the request may erase.
    pub(super) fn begin(store: &dyn Store, request: &Request) -> Result<Option<Self>> {
        let Request::Command(order) = request else { return Ok(None) };
        let Some(mut survey) = Survey::of(&order.submission) else { return Ok(None) };
        let _under_way = UnderWay::begin();
        store.look()?;
        let surveyed = store.head().seq;
        show(&mut survey, store, 0, surveyed)?;
        Ok(Some(Self { survey: Some(survey), surveyed, plan: None, _under_way }))
    }

    /// Surveys the rest as far as `head`, and completes what was decided there.
    pub(super) fn complete(&mut self, store: &dyn Store, head: Seq, decided: &mut Decided<'_>) -> Result<()> {
        let Some(mut survey) = self.survey.take() else { return Ok(()) };
        show(&mut survey, store, self.surveyed, head)?;
        match decided {
            Decided::Write { due, record } => {
                // A record that falls due now may quote the text too. Its seed has no bearing on which texts go.
                for record in due {
                    let mut stored = Vec::new();
                    record.encode_new(Seed::default, &mut stored);
                    survey.visit(record.seq, &stored).map_err(|error| Error::damaged(record.seq, error))?;
                }
                self.plan = survey.finish(&mut record.outcome);
            }
            Decided::NoWrite(Pending::Ready(Reply::Preview { outcome, .. })) => drop(survey.finish(outcome)),
            Decided::NoWrite(_) => {}
        }
        Ok(())
    }

    /// What to take out, if the erasure was accepted.
    pub(super) fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }
}

/// Shows the survey the records after one and up to another.
fn show(survey: &mut Survey, store: &dyn Store, mut after: Seq, until: Seq) -> Result<()> {
    while after < until {
        let segment = store.read(after + 1)?.ok_or_else(|| Error::damaged(after + 1, "it is missing"))?;
        for frame in segment.frames().filter(|frame| frame.seq > after && frame.seq <= until) {
            // A folder's old files may hold the only sound copy of a damaged record, and they are about to go.
            frame.ensure_intact()?;
            survey.visit(frame.seq, frame.bytes).map_err(|error| Error::damaged(frame.seq, error))?;
        }
        after = segment.head().seq;
    }
    Ok(())
}
