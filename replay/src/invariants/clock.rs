//! The ledger's time. Setting it renews budgets and ends leases, so that is for an owner alone.

use turnledger::prelude::Role;

use super::check::Check;

pub(super) fn correct(check: &mut Check<'_>) {
    if !check.is_sent_by(Role::Owner) {
        check.fault("clock_set_without_owner", "The ledger's time was set, and no owner asked for that.".into());
    }
}
