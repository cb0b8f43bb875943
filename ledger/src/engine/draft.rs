//! One commit in the making: decisions become chained records, and the replies that tell of them.
//!
//! Encoding and hashing take nearly as long as deciding, so in a long commit a second thread does them meanwhile.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Select, Sender};
use crossbeam_utils::CachePadded;
use parking_lot::Mutex;
use turnledger_projections::prelude::*;

use crate::Result;
use crate::chain::{Head, Secret, Segment, entry_of};
use crate::store::COMMIT_BYTES;

/// Fewer requests than this do not repay starting a thread.
const WORTH_A_HELPER: usize = 256;
const HANDED_OVER_AT_ONCE: usize = 32;
const HANDOVERS_WAITING: usize = 16;
/// The helper waits this long for more before it sleeps, since waking it costs the committer more than a command does.
const STAYS_AWAKE: Duration = Duration::from_micros(100);
const USUAL_RECORD_BYTES: usize = 256;

/// A reply that waits for its commit to end.
#[expect(clippy::large_enum_variant, reason = "the common variant is the large one")]
pub(super) enum Pending {
    Ready(Reply),
    /// A view of the past, or a long one. It is answered outside the lock, as of this record and time.
    Deferred(Seq, Time),
}

/// What became of one request.
pub(super) enum Decided<'a> {
    /// Its own record, after those that fell due by then.
    Write {
        due: Vec<Record>,
        record: Record<&'a Submission>,
    },
    NoWrite(Pending),
}

/// What is written so far.
struct Shared<'a> {
    /// The helper writes this at every record, and the committer reads the flag, so they share no cache line.
    written: CachePadded<Mutex<Written<'a>>>,
    is_full: AtomicBool,
}

struct Written<'a> {
    records: Segment,
    secret: Secret,
    replies: &'a mut Vec<Pending>,
}

impl<'a> Shared<'a> {
    /// Draws the decisions while it holds the lock, so those from one channel keep their order whoever writes them.
    fn write(&self, decisions: impl IntoIterator<Item = Decided<'a>>) {
        let Written { records, secret, replies } = &mut *self.written.lock();
        for decided in decisions {
            match decided {
                Decided::NoWrite(pending) => replies.push(pending),
                Decided::Write { due, record } => {
                    for record in &due {
                        records.push_new(record, secret);
                    }
                    let hash = records.push_new(&record, secret);
                    replies.push(Pending::Ready(Reply::Receipt(Receipt::of(record, hash))));
                }
            }
            if records.bytes().len() >= COMMIT_BYTES {
                self.is_full.store(true, Relaxed);
            }
        }
    }

    /// Writes what is handed over, until no more will be.
    fn help(&self, handed: &Receiver<Vec<Decided<'a>>>) {
        let mut select = Select::new();
        select.recv(handed);
        let mut is_over = false;
        while !is_over {
            let idle = Instant::now();
            while select.try_ready().is_err() && idle.elapsed() < STAYS_AWAKE {
                thread::yield_now();
            }
            select.ready();
            let next = || handed.try_recv().inspect_err(|error| is_over = error.is_disconnected()).ok();
            self.write(std::iter::from_fn(next).flatten());
        }
    }
}

pub(super) struct Draft<'s, 'a> {
    shared: &'s Shared<'a>,
    helped: Option<Handover<'a>>,
}

struct Handover<'a> {
    /// Not yet handed over.
    latest: Vec<Decided<'a>>,
    give: Sender<Vec<Decided<'a>>>,
    take_back: Receiver<Vec<Decided<'a>>>,
}

/// Gives the records that `fill` drafts after `head`, and adds its replies. It is told of at most `commands` commands.
pub(super) fn drafted<'a, E>(
    head: Head,
    secret: Secret,
    commands: usize,
    replies: &'a mut Vec<Pending>,
    fill: impl FnOnce(&mut Draft<'_, 'a>) -> Result<(), E>,
) -> Result<Segment, E> {
    let mut records = Segment::after(head);
    records.reserve(COMMIT_BYTES.min(commands * USUAL_RECORD_BYTES));
    let shared =
        Shared { written: Mutex::new(Written { records, secret, replies }).into(), is_full: AtomicBool::new(false) };
    thread::scope(|scope| {
        let mut draft = Draft { shared: &shared, helped: None };
        if commands >= WORTH_A_HELPER {
            let (give, take_back) = crossbeam_channel::bounded(HANDOVERS_WAITING);
            let handed = take_back.clone();
            let shared = &shared;
            let helper = thread::Builder::new().name("turnledger-chain".into());
            // Whatever the helper does not get to is taken back, so all is well even if it never starts.
            if let Err(error) = helper.spawn_scoped(scope, move || shared.help(&handed)) {
                tracing::warn!(%error, "cannot start a thread to chain records");
            }
            draft.helped = Some(Handover { latest: Vec::with_capacity(HANDED_OVER_AT_ONCE), give, take_back });
        }
        fill(&mut draft)?;
        draft.go_on_alone();
        Ok(())
    })?;
    Ok(shared.written.into_inner().into_inner().records)
}

impl<'a> Draft<'_, 'a> {
    pub(super) fn add(&mut self, decided: Decided<'a>) {
        let Some(Handover { latest, give, take_back }) = &mut self.helped else { return self.shared.write([decided]) };
        if latest.len() == HANDED_OVER_AT_ONCE {
            if give.is_full() {
                self.shared.write(take_back.try_iter().flatten());
            }
            give.send(std::mem::replace(latest, Vec::with_capacity(HANDED_OVER_AT_ONCE))).expect("it holds a receiver");
        }
        latest.push(decided);
    }

    /// Whether it is time to commit. With a helper this is known a little late.
    pub(super) fn is_full(&self) -> bool {
        self.shared.is_full.load(Relaxed)
    }

    /// One of its own records.
    pub(super) fn entry(&mut self, seq: Seq) -> Result<Entry> {
        self.go_on_alone();
        entry_of(Some(&self.shared.written.lock().records), seq)
    }

    fn go_on_alone(&mut self) {
        if let Some(Handover { latest, give, take_back }) = self.helped.take() {
            drop(give);
            self.shared.write(take_back.try_iter().flatten().chain(latest));
        }
    }
}
