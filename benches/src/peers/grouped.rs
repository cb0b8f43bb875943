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
        let (writer, (jobs, queued)) = (Arc::new(Mutex::new(writer)), crossbeam_channel::bounded::<Job>(4096));
        let shared = writer.clone();
        let committer = std::thread::spawn(move || {
            for first in &queued {
                let mut writer = shared.lock();
                let (steps, mut answers): (Vec<_>, Vec<_>) = [first].into_iter().chain(queued.try_iter()).unzip();
                let written =
                    writer.write(&Vec::from_iter(steps.into_iter().flatten())).map_err(|error| error.to_string());
                drop(writer);
                answers
                    .pop()
                    .into_iter()
                    .for_each(|last| drop(last.send(Answer(written.clone(), std::mem::take(&mut answers)))));
            }
        });
        Self { writer, waiting: AtomicUsize::new(0), committer: Some((jobs, committer)) }
    }

    pub(crate) fn commit(&self, steps: Vec<Operation>) -> Result<()> {
        if let Some(mut writer) = (self.waiting.load(Relaxed) == 0).then(|| self.writer.try_lock()).flatten() {
            return writer.write(&steps);
        }
        let (answer, answered) = oneshot::channel();
        self.waiting.fetch_add(1, Relaxed);
        self.committer.iter().zip([(steps, answer)]).for_each(|((jobs, _), job)| drop(jobs.send(job)));
        let written = answered.recv();
        self.waiting.fetch_sub(1, Relaxed);
        let Answer(written, others) = written?;
        others.into_iter().for_each(|other| drop(other.send(Answer(written.clone(), Vec::new()))));
        written.map_err(|error| anyhow!(error))
    }
}

impl<W> Drop for Grouped<W> {
    fn drop(&mut self) {
        if let Some((jobs, committer)) = self.committer.take() {
            drop(jobs);
            let _ = committer.join();
        }
    }
}
