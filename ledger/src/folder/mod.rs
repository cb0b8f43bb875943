//! A ledger's folder, and the lock that makes one process its owner.
//!
//! ```text
//! turnledger    names the format. It is written last, so a folder without it is no ledger
//! .gitignore    keeps all of it out of git, whose resets would refund what was spent
//! journal/      sled's files, and the write-ahead log until the ledger is closed
//! erasure.*/    the new and the old journal, only while text is being erased
//! head          a recent durable head
//! cache/        snapshots and evicted rows, which may be deleted
//! run/          the owner's socket and process id
//! ```

mod claim;
mod create;
mod layout;
mod lock;
mod store;

pub(crate) use claim::Claim;
pub(crate) use create::create;
pub(crate) use layout::{CACHE, Folder, PATIENCE};
pub(crate) use lock::Lock;
pub(crate) use store::FolderStore;
