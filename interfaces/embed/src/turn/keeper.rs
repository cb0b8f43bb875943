//! The thread that keeps Turns alive. It needs neither the GIL nor an event loop, so a body that hogs those is safe.

use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use turnledger::prelude::{LeaseRenew, Ledger, Reply};

use super::{Held, Running, Table, request};
use crate::failure::Result;
use crate::locked;

type Watched = (Mutex<Table>, Condvar);

/// A Turn that is about to be extended: its id, its admission and its lease's epoch.
type Due = (u64, Arc<Held>, Option<u64>);

const SHORTEST_PAUSE: Duration = Duration::from_millis(5);

pub(super) fn keep(watched: &Arc<Watched>, ledger: &Ledger, id: u64, running: Running) -> Result<()> {
    let mut table = locked(&watched.0);
    if table.wake_at.is_none_or(|wake_at| running.due < wake_at) {
        table.wake_at = Some(running.due);
        watched.1.notify_one();
    }
    table.running.insert(id, running);
    if table.keeper.is_none() {
        let (watched, ledger) = (watched.clone(), ledger.clone());
        let keep_all = move || {
            while let Some(due) = wait_until_due(&watched) {
                // After a failure they are tried again soon, and at worst expire and are settled late.
                let _ = extend(&watched, &ledger, due);
            }
        };
        table.keeper = Some(thread::Builder::new().name("turnledger-keeper".into()).spawn(keep_all)?);
    }
    Ok(())
}

/// Ends the thread, and hands over the Turns that it kept.
pub(super) fn stop(watched: &Watched) -> Vec<Running> {
    let keeper = locked(&watched.0).keeper.take();
    watched.1.notify_one();
    keeper.map(thread::JoinHandle::join);
    locked(&watched.0).running.drain().map(|(_, running)| running).collect()
}

/// `None` once the keeper is stopped.
fn wait_until_due((table, changed): &Watched) -> Option<Vec<Due>> {
    let mut table = locked(table);
    loop {
        table.keeper.as_ref()?;
        match table.wake_at.map(|wake_at| wake_at.saturating_duration_since(Instant::now())) {
            Some(Duration::ZERO) => break,
            Some(left) => table = changed.wait_timeout(table, left).unwrap_or_else(PoisonError::into_inner).0,
            None => table = changed.wait(table).unwrap_or_else(PoisonError::into_inner),
        }
    }
    let (now, mut due) = (Instant::now(), Vec::new());
    for (id, running) in &mut table.running {
        // Those that are nearly due go too, so that many Turns take few commits.
        let soon = now + (running.held.period() / 4).max(SHORTEST_PAUSE);
        if running.due <= soon {
            running.due = soon;
            due.push((*id, running.held.clone(), running.epoch));
        }
    }
    table.wake_at = table.running.values().map(|running| running.due).min();
    Some(due)
}

/// Asks first, so that a hold does not fill the journal with refusals.
fn extend((table, _): &Watched, ledger: &Ledger, due: Vec<Due>) -> Result<()> {
    let is_accepted = |reply: &Reply| reply.code().is_none();
    let asked = Instant::now();
    let previews = ledger.apply(due.iter().map(|(_, held, _)| held.extension(true)).collect())?;
    let due: Vec<_> = due.into_iter().zip(previews).filter(|(_, it)| is_accepted(it)).map(|(due, _)| due).collect();
    let renewal = |(_, held, epoch): &Due| {
        let renew = LeaseRenew::new(&held.goal, held.admission.todo.as_ref()?, (*epoch)?).ttl(held.ttl);
        Some(request(&held.agent, renew, false))
    };
    let requests = due.iter().flat_map(|due| renewal(due).into_iter().chain([due.1.extension(false)]));
    let mut accepted = ledger.apply(requests.collect())?.into_iter().map(|reply| is_accepted(&reply));
    let mut table = locked(table);
    for turn @ (id, held, _) in &due {
        let has_lease = renewal(turn).is_some() && accepted.next() == Some(true);
        if let (Some(true), Some(running)) = (accepted.next(), table.running.get_mut(id)) {
            (running.due, running.epoch) = (asked + held.period(), running.epoch.filter(|_| has_lease));
        }
    }
    table.wake_at = table.running.values().map(|running| running.due).min();
    Ok(())
}
