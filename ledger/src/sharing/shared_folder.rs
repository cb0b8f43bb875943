//! A folder as a backend: each call is made in whichever role this handle has, and again after a takeover.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use foldhash::{HashMap, HashSet};
use turnledger_projections::prelude::*;

use super::guest::Sent;
use super::seat::{Role, Seat};
use super::wire::{Call, Response};
use crate::backend::{Backend, Source};
use crate::chain::{Head, Segment};
use crate::error::{Error, Result};
use crate::folder::Folder;

/// The most requests that a guest sends in one frame.
const REQUESTS_PER_CALL: usize = 4096;
/// How often an owner looks at whether it should go on.
const WATCH_INTERVAL: Duration = Duration::from_millis(100);
/// How often a handle with no role looks for new records.
const POLL_INTERVAL: Duration = Duration::from_millis(20);

pub(crate) struct SharedFolder {
    seat: Arc<Seat>,
    activity: Arc<Activity>,
    /// Dropping the sender ends the thread.
    watcher: Option<(Sender<()>, JoinHandle<()>)>,
}

/// This process's own use of the ledger. Guests and waits are no use: they go on as well under another owner.
#[derive(Default)]
struct Activity {
    calls_begun: AtomicU64,
    calls_ended: AtomicU64,
    /// How long to own the folder with no use, or 0 for ever.
    idle_limit_ms: AtomicU64,
}

impl SharedFolder {
    pub(crate) fn join(folder: Folder) -> Result<Self> {
        let mut shared = Self { seat: Seat::take(folder)?, activity: Arc::default(), watcher: None };
        let (keep_watching, closing) = crossbeam_channel::bounded(0);
        let seat = shared.seat.clone();
        let activity = shared.activity.clone();
        let watcher =
            thread::Builder::new().name("turnledger-watch".into()).spawn(move || watch(&seat, &activity, &closing))?;
        shared.watcher = Some((keep_watching, watcher));
        Ok(shared)
    }

    /// Makes a call that writes nothing, and so can simply be made again.
    fn ask(&self, call: &Call) -> Result<Response> {
        loop {
            if let Some(response) = self.seat.with_role(|role| role.call(call))? {
                return Ok(response);
            }
        }
    }

    /// As [`Source::read`], but always of the journal itself.
    fn read_journal(&self, from: Seq) -> Result<Option<Segment>> {
        loop {
            let answered = self.seat.with_role(|role| match role {
                Role::Owner(owner) => owner.queue().backend().read(from).map(Some),
                Role::Guest(guest) => guest.call(&Call::Read(from))?.map(|it| it.into_segment(from)).transpose(),
            })?;
            if let Some(records) = answered {
                return Ok(records);
            }
        }
    }

    fn execute_in_parts(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        if requests.len() <= REQUESTS_PER_CALL || self.seat.with_role(|role| Ok(matches!(role, Role::Owner(_))))? {
            return self.execute_once(requests);
        }
        let mut requests = requests.into_iter();
        let mut replies = Vec::new();
        while requests.len() > 0 {
            replies.extend(self.execute_once(requests.by_ref().take(REQUESTS_PER_CALL).collect())?);
        }
        Ok(replies)
    }

    /// Has each command recorded exactly once, whatever becomes of the owner meanwhile.
    fn execute_once(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        let sent = self.seat.with_role(|role| match role {
            Role::Owner(owner) => owner.queue().execute(requests).map(Sent::Answered),
            Role::Guest(guest) => guest.execute(requests),
        })?;
        match sent {
            Sent::Answered(replies) => Ok(replies),
            Sent::Unanswered { requests, after } => self.recover(requests, after),
        }
    }

    /// Finds the receipts of the requests that the last owner recorded, and sends the others again.
    fn recover(&self, requests: Vec<Request>, after: Seq) -> Result<Vec<Reply>> {
        let mut recorded = self.recorded_since(after, &requests)?;
        let mut receipts = Vec::with_capacity(requests.len());
        let mut lost = Vec::new();
        for request in requests {
            let receipt = request_id(&request).and_then(|id| recorded.remove(&id));
            if receipt.is_none() {
                lost.push(request);
            }
            receipts.push(receipt);
        }
        tracing::info!(recorded = receipts.len() - lost.len(), resent = lost.len(), "the owner left during a call");

        let resent = if lost.is_empty() { Vec::new() } else { self.execute_once(lost)? };
        let mut resent = resent.into_iter();
        let mut replies = Vec::with_capacity(receipts.len());
        for receipt in receipts {
            replies.extend(receipt.map(Reply::Receipt).or_else(|| resent.next()));
        }
        Ok(replies)
    }

    /// The receipts of those requests that are in the journal, all of which came after record `after`.
    fn recorded_since(&self, mut after: Seq, requests: &[Request]) -> Result<HashMap<RequestId, Receipt>> {
        let wanted: HashSet<_> = requests.iter().filter_map(request_id).collect();
        let mut recorded = HashMap::default();
        if wanted.is_empty() {
            return Ok(recorded);
        }
        // The saved head will not do here: the owner may have died between its sync and saving it.
        let end = self.ask(&Call::Head)?.into_head()?.seq;
        while after < end {
            let segment = self.read_journal(after + 1)?.ok_or_else(|| Error::damaged(after + 1, "it is missing"))?;
            for frame in segment.frames().filter(|frame| frame.seq > after) {
                let Entry { hash, record } = frame.entry()?;
                let id = record.submission.as_ref().and_then(|submission| submission.request);
                if let Some(id) = id.filter(|id| wanted.contains(id)) {
                    recorded.insert(id, Receipt::of(record, hash));
                }
            }
            after = segment.head().seq;
        }
        Ok(recorded)
    }
}

fn request_id(request: &Request) -> Option<RequestId> {
    if let Request::Command(order) = request { order.submission.request } else { None }
}

/// Looks after the folder whenever this handle owns it, since its process may make no call for hours.
fn watch(seat: &Seat, activity: &Activity, closing: &Receiver<()>) {
    let mut calls_seen = 0;
    let mut last_use = Instant::now();
    while closing.recv_timeout(WATCH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
        let calls_begun = activity.calls_begun.load(Relaxed);
        if calls_begun != calls_seen || calls_begun != activity.calls_ended.load(Relaxed) {
            calls_seen = calls_begun;
            last_use = Instant::now();
        }
        let limit = Duration::from_millis(activity.idle_limit_ms.load(Relaxed));
        seat.step_down_if(|owner| {
            if let Err(error) = owner.look_after() {
                tracing::warn!(%error, "the folder's owner cannot go on");
                return Some("it cannot serve");
            }
            let idle = last_use.elapsed().min(owner.age());
            (!limit.is_zero() && idle >= limit).then_some("it is idle")
        });
    }
}

impl Source for SharedFolder {
    fn head(&self) -> Result<Head> {
        match self.seat.head_if_unchanged() {
            Some(head) => Ok(head),
            None => self.ask(&Call::Head)?.into_head(),
        }
    }

    fn read(&self, from: Seq) -> Result<Option<Segment>> {
        if self.seat.head_if_unchanged().is_some_and(|head| head.seq < from) {
            return Ok(None);
        }
        let records = self.read_journal(from)?;
        if records.is_some() {
            self.activity.calls_begun.fetch_add(1, Relaxed);
            self.activity.calls_ended.fetch_add(1, Relaxed);
        }
        Ok(records)
    }

    fn latest_snapshot(&self) -> Result<Option<Seq>> {
        self.ask(&Call::LatestSnapshot)?.into_seq()
    }

    fn snapshot_digest(&self, seq: Seq) -> Result<Option<Hash>> {
        self.ask(&Call::SnapshotDigest(seq))?.into_digest()
    }
}

impl Backend for SharedFolder {
    fn execute(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        self.activity.calls_begun.fetch_add(1, Relaxed);
        let replies = self.execute_in_parts(requests);
        self.activity.calls_ended.fetch_add(1, Relaxed);
        replies
    }

    fn wait_past(&self, seq: Seq, timeout: Duration) -> Result<Head> {
        let start = Instant::now();
        loop {
            let left = timeout.saturating_sub(start.elapsed());
            if let Some(head) = self.seat.head_if_unchanged() {
                if head.seq > seq || left.is_zero() {
                    return Ok(head);
                }
                thread::sleep(left.min(POLL_INTERVAL));
            } else if let Some(response) = self.seat.with_role(|role| role.call(&Call::WaitPast(seq, left)))? {
                return response.into_head();
            }
        }
    }

    fn release_when_idle(&self, limit: Duration) {
        let limit_ms = u64::try_from(limit.as_millis()).unwrap_or(u64::MAX);
        self.activity.idle_limit_ms.store(limit_ms.max(1), Relaxed);
    }
}

impl Drop for SharedFolder {
    fn drop(&mut self) {
        if let Some((keep_watching, watcher)) = self.watcher.take() {
            drop(keep_watching);
            if watcher.join().is_err() {
                tracing::error!("the thread that watches the folder has panicked");
            }
        }
        self.seat.leave();
    }
}
