//! What one caller may take of the ledger: bytes of refusals, time under the committer's lock, and room in its queue.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep};

use crate::problem::Problem;

/// Bytes of recorded refusals: how many at once, and how many more each second.
const REFUSAL_BURST: f64 = (4 << 20) as f64;
const REFUSAL_RATE: f64 = 1024.0;
/// Seconds spent on views and previews: how many at once, and how many more each second.
const TIME_BURST: f64 = 2.0;
const TIME_RATE: f64 = 0.5;
/// How long after it arrived a request may still be kept waiting for time, in place of being turned away.
const PATIENCE: Duration = Duration::from_secs(1);
/// The most weight that a caller has before the committer. A plain command weighs 1.
pub(super) const MAX_WEIGHT: u32 = 2048;

pub(super) struct Quota {
    refusal_bytes: Mutex<Bucket>,
    /// Held while timed work runs. That goes one piece at a time, so that no second is counted twice.
    seconds: tokio::sync::Mutex<Bucket>,
    room: Semaphore,
}

/// A token bucket. Time is paid for afterwards, so its level can be below zero.
struct Bucket {
    level: f64,
    burst: f64,
    rate: f64,
    filled_at: Instant,
}

impl Bucket {
    fn full(burst: f64, rate: f64) -> Self {
        Self { level: burst, burst, rate, filled_at: Instant::now() }
    }

    fn add(&mut self, amount: f64) {
        let now = Instant::now();
        let refilled = self.level + (now - self.filled_at).as_secs_f64() * self.rate;
        self.level = (refilled.min(self.burst) + amount).clamp(-self.burst, self.burst);
        self.filled_at = now;
    }

    /// How long it is until the bucket holds this much.
    fn wait_for(&mut self, amount: f64) -> Duration {
        self.add(0.0);
        Duration::from_secs_f64((amount - self.level).max(0.0) / self.rate)
    }
}

/// The caller's turn at timed work, which is charged when this is dropped.
pub(super) struct Timer<'a> {
    seconds: tokio::sync::MutexGuard<'a, Bucket>,
    started: Instant,
    most: Duration,
}

impl Drop for Timer<'_> {
    fn drop(&mut self) {
        self.seconds.add(-self.started.elapsed().min(self.most).as_secs_f64());
    }
}

impl Quota {
    pub(super) fn new() -> Self {
        Self {
            refusal_bytes: Mutex::new(Bucket::full(REFUSAL_BURST, REFUSAL_RATE)),
            seconds: tokio::sync::Mutex::new(Bucket::full(TIME_BURST, TIME_RATE)),
            room: Semaphore::new(MAX_WEIGHT as usize),
        }
    }

    /// Sets bytes aside for commands that may be refused, or says when there will be that many.
    ///
    /// They are taken before the commands are sent, or many connections could all spend the same ones.
    pub(super) fn reserve_bytes(&self, bytes: usize) -> Result<(), Duration> {
        let mut bucket = self.refusal_bytes.lock();
        let wait = bucket.wait_for(bytes as f64);
        if !wait.is_zero() {
            return Err(wait);
        }
        bucket.add(-(bytes as f64));
        Ok(())
    }

    pub(super) fn refund_bytes(&self, bytes: usize) {
        self.refusal_bytes.lock().add(bytes as f64);
    }

    /// Starts timed work, for which `most` is charged at most. A caller that has had its share is first slowed down,
    /// and turned away once that would take long.
    pub(super) async fn start_timer(&self, arrived: Instant, most: Duration) -> Result<Timer<'_>, Problem> {
        let mut seconds = self.seconds.lock().await;
        let wait = seconds.wait_for(0.0);
        if !wait.is_zero() {
            if arrived.elapsed() + wait > PATIENCE {
                return Err(Problem::rate_limited("This caller has had its share of the ledger's time.", wait));
            }
            sleep(wait).await;
        }
        Ok(Timer { seconds, started: Instant::now(), most })
    }

    /// Waits until the caller's earlier requests leave room for this much weight.
    pub(super) async fn room_for(&self, weight: u32) -> Result<SemaphorePermit<'_>, Problem> {
        self.room.acquire_many(weight).await.map_err(Problem::unavailable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_caller_in_debt_for_time_is_turned_away_and_told_when_to_return() {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        runtime.block_on(async {
            let quota = Quota::new();
            let mut timer = quota.start_timer(Instant::now(), Duration::MAX).await.unwrap();
            timer.started -= Duration::from_secs(5);
            // So that the debt stands however slowly this test runs.
            timer.seconds.rate = 1e-6;
            drop(timer);
            let problem = quota.start_timer(Instant::now(), Duration::MAX).await.err().unwrap();
            assert_eq!(problem.status, 429);
            assert!(problem.retry_after.unwrap() > PATIENCE);
        });
    }
}
