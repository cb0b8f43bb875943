//! Taking free text out of the journal, while every hash stays.
//!
//! The [seal](crate::seal) is what lets a record lose its text. This subject says which text goes, and accounts for it.
//!
//! | Step | Where |
//! |---|---|
//! | The rule for [`TextErase`] checks what it can from the state, which knows nothing of who wrote what. | `erase.rs` |
//! | A [`Survey`] is shown the stored records. It completes the erasure's record, and gives a [`Plan`]. | `survey.rs`, `copies.rs` |
//! | The ledger stores the records as the plan leaves them, with the erasure's own after them, all at once. | the `turnledger` crate |
//! | It folds the journal again, so no row, snapshot or view of the past has the text. | the `turnledger` crate |
//! | Whoever checks a journal matches each text that is [`Missing`] with the erasure that took it. | `missing.rs` |

mod copies;
mod erase;
mod missing;
mod survey;

pub(crate) use erase::take_findings;
pub use erase::{ErasedCopy, Erasure, TextErase, TextErased};
pub use missing::Missing;
pub use survey::{Plan, Survey};
