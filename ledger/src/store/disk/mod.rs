//! The journal in a folder: sled, behind a write-ahead log.
//!
//! A durable write to sled waits for another thread, and twice for the disk. So a commit goes to the [log](wal), which
//! takes one sync, and a thread of its own *seals* the logged records into sled a megabyte at a time. Going idle seals
//! the rest. So do closing and opening after a crash, which then remove the log.
//!
//! | Module | Job |
//! |---|---|
//! | [`store`] | opening, committing and closing |
//! | [`records`] | reading from sled and the log as one, and checking them on opening |
//! | [`sled`], [`wal`], [`saved_head`] | the three things that are written |
//! | [`sled_log`], [`rescue`] | keeping sled's opening from destroying anything |
//! | [`swap`] | replacing the whole journal, to erase text |
//! | [`fragments`] | what salvage can find |

mod fragments;
mod records;
mod rescue;
mod saved_head;
mod sled;
mod sled_log;
mod store;
pub(crate) mod swap;
pub(crate) mod wal;

pub(crate) use fragments::Fragments;
pub(crate) use store::DiskStore;
