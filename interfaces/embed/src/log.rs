//! The ledger's `tracing` events, queued for another language to log.
//!
//! An event may come from a thread that holds the ledger's lock. So it is only ever queued here, and the language takes
//! it on a thread of its own: no hook, and no wait for Python's GIL, can hold up the ledger.

use std::fmt::Debug;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, TryLockError};
use std::time::SystemTime;

use serde::Serialize;
use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Metadata, Subscriber, span};

/// The most records that wait. Later ones are counted and dropped.
const CAPACITY: usize = 1024;

const LEVELS: [LevelFilter; 5] =
    [LevelFilter::OFF, LevelFilter::ERROR, LevelFilter::WARN, LevelFilter::INFO, LevelFilter::DEBUG];

/// An index into [`LEVELS`].
static LEVEL: AtomicUsize = AtomicUsize::new(0);
static IS_SUBSCRIBED: AtomicBool = AtomicBool::new(false);
/// Lets a call see that nothing waits, without the lock.
static HAS_RECORDS: AtomicBool = AtomicBool::new(false);
static QUEUE: Mutex<Queue> = Mutex::new(Queue { records: Vec::new(), dropped: 0, pid: 0, wake: None });

/// One event.
#[derive(Debug, Serialize)]
pub struct Record {
    /// `error`, `warn`, `info` or `debug`.
    pub level: String,
    /// The Rust module that it comes from.
    pub target: &'static str,
    /// What happened, and then each field as `name=value`.
    pub message: String,
    /// When it happened, in seconds since 1970.
    pub time: f64,
}

struct Queue {
    records: Vec<Record>,
    dropped: u64,
    /// The process whose records these are.
    pid: u32,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

/// Queues events of this level and above, in the whole process. Any other costs one comparison.
pub fn set_level(level: LevelFilter) {
    let index = LEVELS.iter().rposition(|known| *known <= level).unwrap_or_default();
    if LEVEL.swap(index, SeqCst) == index {
        return;
    }
    if !IS_SUBSCRIBED.swap(true, SeqCst) && tracing::subscriber::set_global_default(Enqueue).is_err() {
        tracing::warn!("events go to the subscriber that was set first");
    }
    tracing_core::callsite::rebuild_interest_cache();
}

/// Has `wake` called, from any thread, when the queue stops being empty. It must not block.
pub fn on_arrival(wake: impl Fn() + Send + Sync + 'static) {
    let wake = Arc::new(wake);
    if let Some(mut queue) = queue() {
        queue.wake = Some(wake.clone());
    }
    // Whoever was woken for those that wait already may be gone.
    wake();
}

/// Takes all that has arrived.
pub fn take() -> Vec<Record> {
    if !HAS_RECORDS.load(SeqCst) {
        return Vec::new();
    }
    HAS_RECORDS.store(false, SeqCst);
    let Some(mut queue) = queue() else { return Vec::new() };
    let mut records = std::mem::take(&mut queue.records);
    let dropped = std::mem::take(&mut queue.dropped);
    if dropped > 0 {
        records.push(Record::new("warn", module_path!(), format!("events were dropped count={dropped}")));
    }
    records
}

/// A forked child may find the lock held by a thread that it does not have, so the wait for it has an end.
fn queue() -> Option<MutexGuard<'static, Queue>> {
    for _ in 0..10_000 {
        let mut queue = match QUEUE.try_lock() {
            Ok(queue) => queue,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => {
                std::thread::yield_now();
                continue;
            }
        };
        // What a child inherits is its parent's to log.
        if queue.pid != std::process::id() {
            queue.pid = std::process::id();
            queue.records.clear();
            queue.dropped = 0;
        }
        return Some(queue);
    }
    None
}

impl Record {
    fn new(level: &str, target: &'static str, message: String) -> Self {
        let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        Self { level: level.to_lowercase(), target, message, time }
    }

    fn of(event: &Event<'_>) -> Self {
        let mut message = String::new();
        let mut fields = String::new();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => message = format!("{value:?}"),
            name => fields += &format!(" {name}={value:?}"),
        });
        Self::new(event.metadata().level().as_str(), event.metadata().target(), message + &fields)
    }
}

struct Enqueue;

impl Subscriber for Enqueue {
    /// Libraries' events are left out, since they may quote users' text.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && metadata.target().starts_with("turnledger")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LEVELS[LEVEL.load(SeqCst)])
    }

    fn event(&self, event: &Event<'_>) {
        let record = Record::of(event);
        let Some(mut queue) = queue() else { return };
        if queue.records.len() < CAPACITY {
            queue.records.push(record);
        } else {
            queue.dropped += 1;
        }
        let wake = queue.wake.clone();
        drop(queue);
        if !HAS_RECORDS.swap(true, SeqCst)
            && let Some(wake) = wake
        {
            wake();
        }
    }

    // No span is enabled, so the rest is never called.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
