//! What may run. Admission, `pick`, previews, `next`, the agenda and the card all ask the guards in this folder, so
//! advice never disagrees with what the ledger then decides.

mod agenda;
mod choice;
mod guards;
mod needs;
mod next;

pub use agenda::*;
pub(crate) use choice::{Choice, choose, pick};
pub(crate) use guards::{Applicant, LeaseProof, Target, admits, check_free, ensure_budgets_admit, ensure_todo_admits};
pub use needs::*;
pub use next::*;
