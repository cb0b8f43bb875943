//! Budgets: a limit in one unit, shared by any number of Goals.
//!
//! Admission makes a reservation and settlement a debit. A debit counts for ever, for a rolling window from its
//! settlement, or to the end of the period in which its Turn was admitted. A grant adds room for just as long.
//!
//! A plain budget is one account. One with `each` has an account for every customer, Goal, agent or Turn, and those that
//! are idle leave memory.
//!
//! | File | Answers |
//! |---|---|
//! | `terms`, `calendar` | What a budget is, and when its periods begin. |
//! | `key`, `state` | Which account is meant, and what it holds. |
//! | `tally` | What counts now, and when room returns. |
//! | `ranking` | Which accounts are the fullest. |
//! | `room`, `stops` | Which budgets bind a Turn, whether it fits, and whether a Goal is stopped. |
//! | `posting` | How a reservation, a debit or a grant changes all that. |

mod calendar;
mod grant;
mod key;
mod periods;
mod posting;
mod ranking;
mod room;
mod set;
mod state;
mod stops;
mod tally;
mod terms;
mod views;
mod warnings;

pub use calendar::Period;
pub use grant::*;
pub use key::AccountValue;
pub(crate) use key::{AccountKey, Spender};
pub use periods::*;
pub(crate) use posting::{Debit, Posting, post};
pub(crate) use ranking::RankNode;
pub(crate) use room::{Bound, has_quota};
pub use set::*;
pub(crate) use state::{Account, Accounts, Budget, LimitChange, PeriodSums};
pub(crate) use stops::{Refused, Stoppage, is_capped, stops};
pub(crate) use tally::DeparturePage;
pub use terms::*;
pub use views::*;
pub use warnings::BudgetWarning;
pub(crate) use warnings::survey;
