//! Group commit. All who are waiting when a commit ends go into the next one, and share its sync.
//!
//! A blocking caller that finds nobody else commits on its own thread, which spares it two wake-ups. An awaiting
//! caller never does, as that would block its executor.
//!
//! There is no timer and no batch size to tune. A sync takes as long for one record as for a thousand, so the busier
//! the ledger, the more callers gather during one, and the less each pays. The [engine](crate::engine) has what
//! happens to a group.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, JoinHandle};

use crossbeam_channel::{Receiver, Sender, TrySendError};
use event_listener::Event;
use turnledger_projections::prelude::{Reply, Request};

use crate::backend::Backend;
use crate::fork::locked;
use crate::{Error, Result};

/// How many callers may wait before the next has to wait to join them.
const CAPACITY: usize = 4096;
/// A group stops taking callers at this many requests.
const GROUP: usize = 8192;

struct Job {
    requests: Vec<Request>,
    answer: oneshot::Sender<Answer>,
    is_blocking: bool,
}

/// A caller's replies, and any that it is to pass on.
type Answer = (Result<Vec<Reply>>, Option<Round>);

/// The replies of a group, which are handed out when this is dropped.
///
/// Waking a thread costs more than deciding a command, so the committer leaves that to one of the blocked callers.
struct Round(Vec<(oneshot::Sender<Answer>, Result<Vec<Reply>>)>);

impl Drop for Round {
    fn drop(&mut self) {
        for (caller, replies) in self.0.drain(..) {
            deliver(caller, (replies, None));
        }
    }
}

fn deliver<T>(caller: oneshot::Sender<T>, answer: T) {
    if caller.send(answer).is_err() {
        tracing::debug!("a caller has stopped listening, and its commands stand");
    }
}

pub(crate) struct Queue {
    shared: Arc<Shared>,
    /// Callers who have queued, and have not yet woken to their answer.
    waiting: AtomicUsize,
    /// Started by the first caller that has to queue.
    committer: OnceLock<Result<(Sender<Job>, JoinHandle<()>)>>,
}

struct Shared {
    backend: Arc<dyn Backend>,
    committing: Mutex<()>,
    room: Event,
}

impl Queue {
    pub(crate) fn new(backend: Arc<dyn Backend>) -> Self {
        let shared = Arc::new(Shared { backend, committing: Mutex::new(()), room: Event::new() });
        Self { shared, waiting: AtomicUsize::new(0), committer: OnceLock::new() }
    }

    pub(crate) fn backend(&self) -> &Arc<dyn Backend> {
        &self.shared.backend
    }

    pub(crate) fn execute(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        if !requests.iter().any(|request| matches!(request, Request::Command(_))) || may_take_long(&requests) {
            return self.shared.backend.execute(requests);
        }
        if self.waiting.load(Relaxed) == 0
            && let Ok(_alone) = self.shared.committing.try_lock()
        {
            return self.shared.backend.execute(requests);
        }
        let (answer, answered) = oneshot::channel();
        let jobs = self.jobs()?;
        self.waiting.fetch_add(1, Relaxed);
        let replies = jobs.send(Job { requests, answer, is_blocking: true }).ok().and_then(|()| answered.recv().ok());
        self.waiting.fetch_sub(1, Relaxed);
        replies.map_or_else(committer_gone, |(replies, _round)| replies)
    }

    pub(crate) async fn execute_async(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        if may_take_long(&requests) {
            return self.execute_apart(requests).await;
        }
        let (answer, answered) = oneshot::channel();
        let mut job = Job { requests, answer, is_blocking: false };
        let mut room = None;
        while let Err(TrySendError::Full(returned)) = self.jobs()?.try_send(job) {
            job = returned;
            // Listen first and try once more before waiting, or room made in between would be missed.
            match room.take() {
                Some(listener) => listener.await,
                None => room = Some(self.shared.room.listen()),
            }
        }
        drop(room);
        answered.await.map_or_else(|_| committer_gone(), |(replies, _)| replies)
    }

    /// Answers on a thread that does nothing else.
    async fn execute_apart(&self, requests: Vec<Request>) -> Result<Vec<Reply>> {
        let (answer, answered) = oneshot::channel();
        let backend = self.shared.backend.clone();
        thread::Builder::new().name("turnledger-view".into()).spawn(move || {
            let replies = backend.execute(requests);
            // The caller may close the ledger as soon as it hears.
            drop(backend);
            deliver(answer, replies);
        })?;
        answered.await.unwrap_or_else(|_| committer_gone())
    }

    fn jobs(&self) -> Result<&Sender<Job>> {
        let committer = self.committer.get_or_init(|| {
            let (jobs, queued) = crossbeam_channel::bounded(CAPACITY);
            let shared = self.shared.clone();
            let thread =
                thread::Builder::new().name("turnledger-commit".into()).spawn(move || shared.commit_all(&queued))?;
            Ok((jobs, thread))
        });
        committer.as_ref().map(|(jobs, _)| jobs).map_err(Error::clone)
    }
}

impl Shared {
    /// The committer's whole life: it ends when the queue is dropped.
    fn commit_all(&self, queued: &Receiver<Job>) {
        while let Ok(first) = queued.recv() {
            // The group is gathered after the lock is had, so it takes in all who came during the commit before.
            let committing = locked(&self.committing);
            let mut requests = Vec::with_capacity(queued.len() + 1);
            let mut callers = Vec::new();
            let mut last_blocked = None;
            for job in [first].into_iter().chain(queued.try_iter()) {
                if job.is_blocking {
                    last_blocked = Some(callers.len());
                }
                callers.push((job.answer, job.requests.len()));
                requests.extend(job.requests);
                if requests.len() >= GROUP {
                    break;
                }
            }
            self.room.notify(usize::MAX);
            let mut replies = self.backend.execute(requests).map(Vec::into_iter);
            drop(committing);

            let mut round = Round(Vec::with_capacity(callers.len()));
            for (caller, count) in callers {
                let own = match &mut replies {
                    Ok(replies) => Ok(replies.take(count).collect()),
                    Err(error) => Err(error.clone()),
                };
                round.0.push((caller, own));
            }
            // With no blocked caller to pass the round to, it is dropped here, and so handed out from this thread.
            if let Some(place) = last_blocked {
                let (caller, own) = round.0.remove(place);
                deliver(caller, (own, Some(round)));
            }
        }
    }
}

/// Such requests join no group, whose other callers would wait for them and share their errors.
fn may_take_long(requests: &[Request]) -> bool {
    let is_long_view = |request: &Request| matches!(request, Request::View(query) if query.may_take_long());
    requests.iter().any(|request| is_long_view(request) || request.may_erase())
}

fn committer_gone() -> Result<Vec<Reply>> {
    Err(Error::Broken("the committing thread has stopped".into()))
}

impl Drop for Queue {
    fn drop(&mut self) {
        if let Some(Ok((jobs, committer))) = self.committer.take() {
            drop(jobs);
            // Waking a task can drop the last handle on the committer's own thread.
            if committer.thread().id() != thread::current().id() && committer.join().is_err() {
                tracing::error!("the committing thread has panicked");
            }
        }
    }
}
