//! A few connections for reading, made when they are needed, and the rule for trying again.

use std::io;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::connection::Connection;
use super::failure::{Attempt, Failure};
use super::settings::Settings;
use crate::{Error, Result};

const READERS: usize = 3;
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

pub(super) struct Pool {
    pub(super) settings: Settings,
    /// A place for each reader that is not at work. Those with a connection come last.
    free: Mutex<Vec<Option<Connection>>>,
    freed: Condvar,
}

impl Pool {
    pub(super) fn new(settings: Settings) -> Self {
        Self { settings, free: Mutex::new((0..READERS).map(|_| None).collect()), freed: Condvar::new() }
    }

    /// Does work that may be done twice, through restarts and lost connections.
    pub(super) fn read<T>(&self, work: impl Fn(&Connection) -> Attempt<T>) -> Result<T> {
        self.persist(|| self.once(&work))
    }

    pub(super) fn once<T>(&self, work: impl FnOnce(&Connection) -> Attempt<T>) -> Attempt<T> {
        let mut free = self.free.lock();
        if self.freed.wait_while_for(&mut free, |free| free.is_empty(), self.settings.retry_timeout).timed_out() {
            return Err(Failure::new("every connection is waiting for an answer"));
        }
        let mut place = free.pop().flatten();
        drop(free);
        let result = self.on(&mut place, work);
        let mut free = self.free.lock();
        let index = if place.is_some() { free.len() } else { 0 };
        free.insert(index, place);
        self.freed.notify_one();
        result
    }

    /// Works on the connection in `place`, which is made if it is missing and dropped if the work fails.
    pub(super) fn on<T>(
        &self,
        place: &mut Option<Connection>,
        work: impl FnOnce(&Connection) -> Attempt<T>,
    ) -> Attempt<T> {
        let spare = || self.free.lock().iter_mut().find_map(Option::take);
        let connection = place.take().or_else(spare).map_or_else(|| Connection::open(&self.settings), Ok)?;
        let result = work(&connection)?;
        *place = Some(connection);
        Ok(result)
    }

    /// Tries until it works, or fails for good, or has been failing for too long.
    pub(super) fn persist<T>(&self, mut attempt: impl FnMut() -> Attempt<T>) -> Result<T> {
        let mut first_failure = None;
        loop {
            let failure = match attempt() {
                Ok(result) => return Ok(result),
                Err(failure) => failure,
            };
            let failing_for = first_failure.get_or_insert_with(Instant::now).elapsed();
            if !failure.may_pass() || failing_for >= self.settings.retry_timeout {
                return Err(self.error(&failure));
            }
            tracing::debug!(problem = failure.message, "a call to the database failed, and is tried again");
            std::thread::sleep((failing_for / 2).min(LONGEST_PAUSE));
        }
    }

    pub(super) fn error(&self, failure: &Failure) -> Error {
        io::Error::new(failure.kind, format!("{}: {}", self.settings.place.display(), failure.message)).into()
    }
}
