//! The thread that keeps a ledger's guarded Turns alive, however busy their own threads are.
//!
//! Each Turn is extended when a third of its `ttl` has passed, so two tries can fail before it expires. Turns that are
//! due at about the same time share one commit. The thread starts with the first Turn, and ends soon after the last.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use turnledger_projections::prelude::*;

use crate::Result;
use crate::fork::{Unforked, locked};
use crate::queue::Queue;

const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
/// How long the thread stays with nothing to keep, so that Turns taken one after another do not each start one.
const LINGER: Duration = Duration::from_secs(1);

/// What the keeper needs to know of a Turn.
#[derive(Clone)]
pub(crate) struct Terms {
    pub(crate) queue: Arc<Unforked<Queue>>,
    /// Who admitted the Turn, and so extends it.
    pub(crate) by: Actor,
    /// Whose Turn it is, and so who renews its lease.
    pub(crate) agent: Actor,
    pub(crate) goal: GoalId,
    pub(crate) turn: TurnId,
    pub(crate) ttl: Span,
    /// The Todo and epoch of the lease that came with the admission, until it is lost.
    pub(crate) lease: Option<(TodoId, u64)>,
}

#[derive(Default)]
pub(crate) struct Keeper {
    table: Mutex<Table>,
    changed: Condvar,
}

#[derive(Default)]
struct Table {
    turns: HashMap<u64, Kept>,
    last_id: u64,
    has_thread: bool,
    /// When the thread will look again by itself.
    wake_at: Option<Instant>,
}

struct Kept {
    terms: Terms,
    due: Instant,
    /// When the ledger last agreed to a full `ttl`.
    extended_at: Instant,
    is_being_extended: bool,
}

/// An extension that the ledger accepted.
struct Extended {
    has_lease: bool,
}

impl Keeper {
    /// Keeps a Turn alive until the id that this returns is released. One that is `stale` is extended at once.
    pub(crate) fn keep(self: &Arc<Self>, terms: Terms, is_stale: bool) -> Result<u64> {
        let now = Instant::now();
        let due = if is_stale { now } else { now + terms.period() };
        let mut table = locked(&self.table);
        if !table.has_thread {
            let keeper = self.clone();
            thread::Builder::new().name("turnledger-keeper".into()).spawn(move || keeper.run())?;
            table.has_thread = true;
        }
        if table.wake_at.is_none_or(|wake_at| due < wake_at) {
            table.wake_at = Some(due);
            self.changed.notify_all();
        }
        table.last_id += 1;
        let id = table.last_id;
        table.turns.insert(id, Kept { terms, due, extended_at: now, is_being_extended: false });
        Ok(id)
    }

    /// Stops keeping a Turn. It waits for an extension that is under way, which would otherwise be refused after the
    /// settlement, and would hold the ledger open after its last handle was dropped.
    pub(crate) fn release(&self, id: u64) {
        let is_in_use = |table: &mut Table| table.turns.get(&id).is_some_and(|kept| kept.is_being_extended);
        let waited = self.changed.wait_while(locked(&self.table), is_in_use);
        waited.unwrap_or_else(PoisonError::into_inner).turns.remove(&id);
    }

    /// Whether a whole `ttl` has passed on this machine with no extension.
    pub(crate) fn is_overdue(&self, id: u64) -> bool {
        let table = locked(&self.table);
        table.turns.get(&id).is_some_and(|kept| kept.extended_at.elapsed() >= Duration::from(kept.terms.ttl))
    }

    fn run(&self) {
        while let Some(table) = self.wait_until_due() {
            let (ids, due) = take_due(table);
            let asked_at = Instant::now();
            let extended = extend(&due).unwrap_or_else(|error| {
                tracing::warn!(turns = due.len(), %error, "Turns could not be kept alive, and will be tried again");
                Vec::new()
            });
            // These hold the ledger open, so they go before anyone is told that the Turns are free.
            drop(due);
            let mut extended = extended.into_iter();
            let mut table = locked(&self.table);
            for id in ids {
                let Some(kept) = table.turns.get_mut(&id) else { continue };
                kept.is_being_extended = false;
                if let Some(Extended { has_lease }) = extended.next().flatten() {
                    kept.extended_at = asked_at;
                    kept.due = asked_at + kept.terms.period();
                    kept.terms.lease.take_if(|_| !has_lease);
                } else {
                    kept.due = Instant::now() + kept.terms.pause();
                }
            }
            table.wake_at = table.turns.values().map(|kept| kept.due).min();
            self.changed.notify_all();
        }
    }

    /// `None` when the thread is to end.
    fn wait_until_due(&self) -> Option<MutexGuard<'_, Table>> {
        let mut table = locked(&self.table);
        loop {
            let left = table.wake_at.map_or(LINGER, |wake_at| wake_at.saturating_duration_since(Instant::now()));
            if left.is_zero() {
                return Some(table);
            }
            let (woken, wait) =
                self.changed.wait_timeout(table, left.min(LINGER)).unwrap_or_else(PoisonError::into_inner);
            table = woken;
            if wait.timed_out() && table.turns.is_empty() {
                table.has_thread = false;
                table.wake_at = None;
                return None;
            }
        }
    }
}

/// Marks the Turns that are due. Those that are nearly due go too, so that many Turns take few commits.
fn take_due(mut table: MutexGuard<'_, Table>) -> (Vec<u64>, Vec<Terms>) {
    let now = Instant::now();
    let mut ids = Vec::new();
    let mut due = Vec::new();
    for (id, kept) in &mut table.turns {
        if kept.due <= now + kept.terms.pause() {
            kept.is_being_extended = true;
            ids.push(*id);
            due.push(kept.terms.clone());
        }
    }
    (ids, due)
}

/// Extends each Turn that the ledger will have extended. It asks first, so that a hold does not fill the journal with
/// refusals.
fn extend(due: &[Terms]) -> Result<Vec<Option<Extended>>> {
    let Some(first) = due.first() else { return Ok(Vec::new()) };
    let queue = first.queue.get()?;
    let previews = queue.execute(due.iter().map(|terms| terms.extension(true)).collect())?;

    let mut requests = Vec::new();
    for (terms, preview) in due.iter().zip(&previews) {
        match preview.code() {
            Some(code) => tracing::debug!(%code, "a Turn is not kept alive"),
            None => requests.extend(terms.renewal().into_iter().chain([terms.extension(false)])),
        }
    }
    let mut replies = queue.execute(requests)?.into_iter();
    let mut is_next_accepted = |what: &str| {
        let code = replies.next().and_then(|reply| reply.code());
        if let Some(code) = code {
            tracing::info!(%code, "{what} was refused");
        }
        code.is_none()
    };

    let mut extended = Vec::new();
    for (terms, preview) in due.iter().zip(&previews) {
        if preview.code().is_some() {
            extended.push(None);
            continue;
        }
        let has_lease = terms.lease.is_some() && is_next_accepted("a lease's renewal");
        extended.push(is_next_accepted("a Turn's extension").then_some(Extended { has_lease }));
    }
    Ok(extended)
}

impl Terms {
    /// How often the Turn is extended.
    fn period(&self) -> Duration {
        (Duration::from(self.ttl) / 3).max(SHORTEST_PAUSE)
    }

    /// How soon it is tried again after a failure.
    fn pause(&self) -> Duration {
        (self.period() / 4).max(SHORTEST_PAUSE)
    }

    fn extension(&self, preview: bool) -> Request {
        request(&self.by, TurnExtend::new(&self.goal, &self.turn).ttl(self.ttl).into(), preview)
    }

    fn renewal(&self) -> Option<Request> {
        let (todo, epoch) = self.lease.as_ref()?;
        Some(request(&self.agent, LeaseRenew::new(&self.goal, todo, *epoch).ttl(self.ttl).into(), false))
    }
}

fn request(by: &Actor, command: Command, preview: bool) -> Request {
    let submission = Submission { by: by.clone(), key: None, request: None, command };
    Request::Command(Order { submission, at: None, preview })
}
