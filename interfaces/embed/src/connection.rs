//! A ledger as another language holds it: opened and closed by calls, and either waited for or awaited.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use turnledger::prelude::{Clock, Error, Ledger};

use crate::batcher::{self, Address};
use crate::call::{Operation, Options, Work};
use crate::failure::Result;
use crate::handle::Handle;
use crate::turn::{Reach, Turns};
use crate::{Answer, AnswerQueue, Call, Failure, checks, locked, waits};

/// A way to one ledger. It starts closed, and is opened by its first call.
///
/// Dropping it closes the ledger on a thread of its own, since a garbage collector may run on an event loop's.
pub struct Connection {
    shared: Arc<Shared>,
    /// The process that made it. A forked child has none of its threads, and may find any of its locks held.
    pid: u32,
}

#[derive(Default)]
struct Shared {
    handle: Handle,
    /// Held while closing, so that a second caller too returns only when it is done.
    closing: Mutex<()>,
    /// Started by the first awaited call.
    batcher: Mutex<Option<Batcher>>,
    /// The threads of awaited calls that share no commit.
    apart: Mutex<Vec<JoinHandle<()>>>,
    /// An export fails a commit that has any command in it, so its calls share none.
    is_export: AtomicBool,
    turns: Turns,
}

type Batcher = (Sender<(Operation, Address)>, JoinHandle<()>);

impl Default for Connection {
    fn default() -> Self {
        Self { shared: Arc::default(), pid: std::process::id() }
    }
}

impl Connection {
    /// Makes a call on this thread. A wait asks `is_interrupted` several times a second, and then answers nothing.
    pub fn call(&self, call: Call<'_>, is_interrupted: &mut dyn FnMut() -> bool) -> Answer {
        Failure::catching(|| self.read(call)?.map_or(Ok(Answer::Nothing), |work| self.shared.run(work, is_interrupted)))
            .into()
    }

    /// Starts a call, and never blocks. Its answer arrives in `queue`.
    pub fn submit(&self, call: Call<'_>, queue: &Arc<AnswerQueue>, ticket: u64) {
        let started = Failure::catching(|| match self.read(call)? {
            Some(work) => self.shared.start(work, (queue.clone(), ticket)),
            None => {
                queue.deliver([(ticket, Answer::Nothing)]);
                Ok(())
            }
        });
        if let Err(failure) = started {
            queue.deliver([(ticket, Answer::Failure(failure))]);
        }
    }

    /// `None` for what a forked child has no need to do.
    fn read(&self, call: Call<'_>) -> Result<Option<Work>> {
        match (self.pid == std::process::id(), call.method) {
            (true, _) => call.read().map(Some),
            (false, "close" | "turn.end") => Ok(None),
            (false, _) => Err(Error::Forked.into()),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let shared = self.shared.clone();
        if self.pid != std::process::id() {
            std::mem::forget(shared);
        } else if shared.handle.needs_closing() {
            let closing = thread::Builder::new().name("turnledger-close".into()).spawn(move || shared.close());
            if let Err(error) = closing {
                tracing::warn!(%error, "cannot start a thread to close a dropped ledger");
            }
        }
    }
}

impl Shared {
    fn start(self: &Arc<Self>, work: Work, address: Address) -> Result<()> {
        match work {
            Work::Shared(operation) if !self.is_export.load(SeqCst) => self.queue(operation, address),
            Work::Close => {
                self.handle.begin_closing();
                self.spawn(work, address).map(drop)
            }
            work => {
                let mut apart = locked(&self.apart);
                self.handle.ensure_open()?;
                apart.retain(|thread| !thread.is_finished());
                apart.push(self.spawn(work, address)?);
                Ok(())
            }
        }
    }

    fn spawn(self: &Arc<Self>, work: Work, (queue, ticket): Address) -> Result<JoinHandle<()>> {
        let shared = self.clone();
        queue.expect(ticket);
        let run = move || {
            let answer = Failure::catching(|| shared.run(work, &mut || queue.is_cancelled(ticket)));
            queue.cancel(ticket);
            queue.deliver([(ticket, answer.into())]);
        };
        Ok(thread::Builder::new().name("turnledger-call".into()).spawn(run)?)
    }

    fn queue(self: &Arc<Self>, operation: Operation, address: Address) -> Result<()> {
        let mut batcher = locked(&self.batcher);
        self.handle.ensure_open()?;
        let (operations, _) = match &mut *batcher {
            Some(batcher) => batcher,
            none => {
                let (operations, queued) = mpsc::channel();
                let shared = self.clone();
                let run = move || batcher::run(&shared.handle, &shared.turns, &queued);
                none.insert((operations, thread::Builder::new().name("turnledger-batcher".into()).spawn(run)?))
            }
        };
        operations.send((operation, address)).map_err(Failure::internal)
    }

    fn run(&self, work: Work, is_interrupted: &mut dyn FnMut() -> bool) -> Result<Answer> {
        match work {
            Work::Shared(operation) | Work::Long(operation) => {
                return self.handle.with_ledger(|ledger| operation.plan(ledger, &self.turns)?.run(ledger));
            }
            Work::Report(call) => self.turns.report(&call)?,
            Work::Close => self.close(),
            Work::Slow(method, options) => match method.as_str() {
                "open" | "init" | "in_memory" => self.open(&method, &options)?,
                "records" => return waits::records(&self.handle, &options, is_interrupted),
                "agenda" => return waits::agenda(&self.handle, &options, is_interrupted),
                _ => return checks::run(&self.handle, &method, &options),
            },
        }
        Ok(Answer::Nothing)
    }

    fn open(&self, method: &str, options: &Options) -> Result<()> {
        let (ledger, reach) = match (method, options.place.as_ref().filter(|place| !place.is_empty())) {
            ("in_memory", _) => (Ledger::in_memory(), Reach::Connection),
            ("init", Some(place)) => {
                (Ledger::init_with_clock(place, options.clock.unwrap_or(Clock::System))?, Reach::of(place)?)
            }
            (_, Some(place)) => (Ledger::open(place)?, Reach::of(place)?),
            (_, None) => return Err(Failure::invalid("place: is required")),
        };
        self.is_export.store(options.place.as_ref().is_some_and(|place| std::path::Path::new(place).is_file()), SeqCst);
        self.turns.reach(reach);
        if let Some(place) = &options.place {
            self.turns.prices.look_in(place)?;
        }
        tracing::debug!(method, "a connection is open");
        self.handle.set(ledger)
    }

    /// Answers the calls that were already made, settles the Turns that are still running, and lets the ledger go.
    fn close(&self) {
        let _closing = locked(&self.closing);
        self.handle.begin_closing();
        let batcher = locked(&self.batcher).take();
        let apart = std::mem::take(&mut *locked(&self.apart));
        // The sender is dropped here, which ends the batcher once it has answered all that is queued.
        for thread in batcher.map(|(_, thread)| thread).into_iter().chain(apart) {
            if thread.join().is_err() {
                tracing::error!("a thread that answers calls panicked");
            }
        }
        if let Some(ledger) = self.handle.take() {
            self.turns.end_all(&ledger);
        }
    }
}
