//! Budgets: a limit in one unit, shared by any number of Goals.
//!
//! Admission makes a reservation and settlement a debit. A debit is dated at its Turn's admission, and counts for
//! ever, for a rolling window, or until the next day or month.

mod accounts;
mod set;
mod views;

pub(crate) use accounts::{Accounts, Budget, Posting, accounts_of, each_budget, ensure_room, post};
pub use set::*;
pub use views::*;
