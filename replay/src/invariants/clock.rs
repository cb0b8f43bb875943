//! Corrections of the clock: only an owner makes one, and one that goes back redates the records after its time.

use turnledger::prelude::{Event, Outcome, Record, Role, Seq, Time};

use super::check::Check;

/// The corrections that went back, each with the latest time that it leaves to the records before it.
/// Both rise, since a correction makes needless any earlier one that went less far.
#[derive(Default)]
pub(super) struct Ceilings(Vec<(Seq, Time)>);

impl Ceilings {
    pub(super) fn lower(&mut self, correction: &Record) {
        self.0.retain(|(_, time)| *time < correction.at);
        self.0.push((correction.seq, correction.at));
    }

    /// Dates a record no later than the corrections after it allow, with the deadlines that the books keep.
    pub(super) fn redate(&self, record: &mut Record) {
        let Some((_, ceiling)) = self.0.get(self.0.partition_point(|(seq, _)| *seq <= record.seq)) else { return };
        let lead_ms = record.at.millis().saturating_sub(ceiling.millis());
        if lead_ms <= 0 {
            return;
        }
        record.at = *ceiling;
        let Outcome::Accepted { events, .. } = &mut record.outcome else { return };
        for event in events {
            let deadline = match event {
                Event::TurnAdmitted(admitted) => &mut admitted.deadline,
                Event::TurnExtended(extended) => &mut extended.deadline,
                Event::LeaseGranted(granted) => &mut granted.deadline,
                _ => continue,
            };
            *deadline = Time::from_millis(deadline.millis().saturating_sub(lead_ms));
        }
    }
}

/// Setting the time renews budgets and ends leases, so it is for an owner alone.
pub(super) fn correct(check: &mut Check<'_>) {
    if !check.is_sent_by(Role::Owner) {
        check.fault("clock_set_without_owner", "The ledger's time was set, and no owner asked for that.".into());
    }
}
