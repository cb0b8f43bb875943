//! One ledger for many processes.
//!
//! sled allows one process, so the first to lock a folder is its *owner*. It answers the others, its *guests*, over a
//! socket in the folder. No server is started: a handle takes whichever role is free when it has a call to make.
//!
//! ```text
//!             gets the lock                          finds the socket
//!   owner  <-----------------  no role  ----------------------------->  guest
//!          ----------------->           <-----------------------------
//!          steps down, or closes                the owner hangs up
//! ```
//!
//! **Stepping down.** An owner that cannot serve must not keep others from it. So it steps down when a write has
//! failed, when its files are no longer the folder's, before its process is suspended, and if asked to, when idle.
//!
//! **A takeover.** A guest whose owner hangs up does not know whether its commands were recorded. It has marked each
//! with a request id, which the record holds. Once it has a new role, the old owner can write no more, so it looks
//! for those ids in the journal and sends only the commands that are not there. No command runs twice.
//!
//! **Another history.** With each new role, a handle checks that the journal still has the last record that it saw.
//! If not, the folder was replaced or put back, and going on would spend the same budget again.
//!
//! | Module | Job |
//! |---|---|
//! | [`shared_folder`] | the backend: each call, made in whichever role, and again after a takeover |
//! | [`seat`] | holding a role, and changing it |
//! | [`owner`], [`listener`] | the open store, and serving guests |
//! | [`guest`] | calling the owner |
//! | [`wire`], [`socket`] | what they say, and where |
//! | [`offline`] | reading without ever becoming the owner |

mod guest;
mod listener;
mod offline;
mod owner;
mod seat;
mod shared_folder;
mod socket;
pub(crate) mod wire;

pub(crate) use offline::read_only;
pub use seat::while_released;
pub(crate) use shared_folder::SharedFolder;
