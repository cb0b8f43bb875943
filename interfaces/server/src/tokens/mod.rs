//! Tokens. Each is 256 random bits bound to one actor and one scope of one ledger, so a plain hash is enough to keep it
//! from whoever reads the file.
//!
//! They live in a file of their own and not in the journal: a journal is exported and shown to others, and nothing
//! ever leaves it.

mod bearers;
mod file;
mod keyring;
mod secret;

pub use bearers::{Bearer, Bearers};
pub(crate) use file::system_time;
pub use file::{Token, TokenFile};
pub(crate) use keyring::Keyring;
pub(crate) use secret::hash_of;
