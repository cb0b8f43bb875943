//! Group commit for the peers, built as Turnledger's is, so that concurrent callers share a sync there too.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow};
use crossbeam_channel::Sender;
use parking_lot::Mutex;

use crate::Operation;

type Job = (Vec<Operation>, oneshot::Sender<Answer>);

/// How the commit went, and the other callers whom this one is to wake.
struct Answer(Result<(), String>, Vec<oneshot::Sender<Answer>>);

pub(crate) trait Writer: Send + 'static {
    fn write(&mut self, steps: &[Operation]) -> Result<()>;
}

pub(crate) struct Grouped<W> {
    pub(crate) writer: Arc<Mutex<W>>,
    waiting: AtomicUsize,
    committer: Option<(Sender<Job>, JoinHandle<()>)>,
}

impl<W: Writer> Grouped<W> {
    pub(crate) fn new(writer: W) -> Self {
        let writer = Arc::new(Mutex::new(writer));
        let (jobs, queued) = crossbeam_channel::bounded::<Job>(4096);
        let shared = writer.clone();
        let committer = std::thread::spawn(move || {
            for first in &queued {
                let mut writer = shared.lock();
                let (steps, mut answers): (Vec<_>, Vec<_>) = [first].into_iter().chain(queued.try_iter()).unzip();
                let written =
                    writer.write(&Vec::from_iter(steps.into_iter().flatten())).map_err(|error| error.to_string());
                drop(writer);
                if let Some(last) = answers.pop() {
                    wake(last, Answer(written, answers));
                }
            }
        });
        Self { writer, waiting: AtomicUsize::new(0), committer: Some((jobs, committer)) }
    }

    pub(crate) fn commit(&self, steps: Vec<Operation>) -> Result<()> {
        if self.waiting.load(Relaxed) == 0
            && let Some(mut writer) = self.writer.try_lock()
        {
            return writer.write(&steps);
        }
        let (answer, answered) = oneshot::channel();
        self.waiting.fetch_add(1, Relaxed);
        if let Some((jobs, _)) = &self.committer {
            jobs.send((steps, answer)).map_err(|_| anyhow!("the committer has stopped"))?;
        }
        let written = answered.recv();
        self.waiting.fetch_sub(1, Relaxed);
        let Answer(written, others) = written?;
        for other in others {
            wake(other, Answer(written.clone(), Vec::new()));
        }
        written.map_err(|error| anyhow!(error))
    }
}

fn wake(caller: oneshot::Sender<Answer>, answer: Answer) {
    caller.send(answer).expect("a caller waits for its answer");
}

impl<W> Drop for Grouped<W> {
    fn drop(&mut self) {
        if let Some((jobs, committer)) = self.committer.take() {
            drop(jobs);
            committer.join().expect("the committer panicked");
        }
    }
}
