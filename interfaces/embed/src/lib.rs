//! What Turnledger's Python and Node packages share: all but their syntax.
//!
//! A language makes a [`Call`] on a [`Connection`], as a method's name and JSON. It either waits for the [`Answer`], or
//! has it put in the [`AnswerQueue`] of its event loop. The [`model`] says which parts of an answer are times, durations
//! and large numbers, and the type declarations of both languages are written from it.
//!
//! The locks here are the standard library's, which keep no table of threads for a `fork` to leave stale.

pub mod log;
pub mod model;

mod answer;
mod answer_queue;
mod batcher;
mod call;
mod checks;
mod connection;
mod failure;
mod handle;
mod plan;
mod turn;
mod waits;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use answer::Answer;
pub use answer_queue::AnswerQueue;
pub use call::Call;
pub use connection::Connection;
pub use failure::Failure;

/// A panic is reported to the call that met it, and is no reason to fail every later one.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
