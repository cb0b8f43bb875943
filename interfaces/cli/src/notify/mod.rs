//! `--notify`: telling the owner of each new need, warning and completion.
//!
//! One thread watches the ledger for [`news`], and one for each target sees to its [`delivery`], so nothing that is slow
//! or down holds up work. Nothing remembers which needs were told: a process that starts tells all that stand, under
//! the ids that they had before.

mod delivery;
mod news;

use std::collections::VecDeque;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Context, Result};
use clap::Args;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use turnledger::prelude::*;

use delivery::{Courier, Parcel, Target};
use news::{Message, Newsroom};

use crate::exec::note;
use crate::output::{self, count};

const LOOK_EVERY: Duration = Duration::from_millis(250);
/// An agenda is worked out under the writers' lock, so the pauses are this much longer than the looks.
const REST: u32 = 20;
/// How long a process that is ending goes on trying to deliver.
const LAST_TRIES: Duration = Duration::from_secs(20);
/// How far the bookmark may lag, when nothing has been told.
const BOOKMARK_EVERY: Seq = 10_000;

/// Whom to tell.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Targets {
    /// Tell this webhook or program, in JSON, of each new need, warning and completion [repeatable]
    #[arg(long, value_name = "URL|PROGRAM", env = "TURNLEDGER_NOTIFY", hide_env_values = true)]
    notify: Vec<String>,
}

impl Targets {
    /// A webhook's URL is a secret, so it is not checked by clap, which would quote it.
    pub(crate) fn read(&self) -> Result<Vec<Target>> {
        self.notify.iter().map(|typed| Target::parse(typed)).collect()
    }
}

/// What they are told of.
pub(crate) enum Audience {
    Goal(GoalId),
    /// The file keeps the record up to which all was delivered, so that no completion is missed while nothing watches.
    Ledger {
        bookmark: PathBuf,
    },
}

/// It does nothing if there is nobody to tell.
pub(crate) struct Notifier(Option<(Sender<Halted>, JoinHandle<()>)>);

/// A Goal, why work on it stopped, and after which record.
type Halted = (GoalId, String, Seq);

impl Notifier {
    pub(crate) fn start(ledger: &Ledger, targets: Vec<Target>, audience: Audience) -> Result<Self> {
        if targets.is_empty() {
            return Ok(Self(None));
        }
        let head = ledger.head()?.seq;
        let (goal, bookmark) = match audience {
            Audience::Goal(goal) => (Some(goal), None),
            Audience::Ledger { bookmark } => (None, Some(bookmark)),
        };
        let seen = bookmark.as_deref().map_or(Ok(head), |path| open_bookmark(path, head))?;
        let watcher = Watcher {
            newsroom: Newsroom::new(ledger, goal, seen)?,
            couriers: targets.into_iter().map(Courier::start).collect::<Result<_>>()?,
            under_way: VecDeque::new(),
            bookmark: bookmark.map(|path| (path, seen)),
            has_told: false,
        };
        let (sender, halts) = crossbeam_channel::unbounded();
        let thread = thread::Builder::new().name("turnledger-notify".into()).spawn(move || watcher.run(&halts))?;
        Ok(Self(Some((sender, thread))))
    }

    /// Tells of a stop that the ledger does not show as a need.
    pub(crate) fn tell_of_halt(&self, goal: &GoalId, why: &str, seq: Seq) {
        if self.0.as_ref().is_some_and(|(sender, _)| sender.send((goal.clone(), why.into(), seq)).is_err()) {
            tracing::warn!("the thread that tells the owner has ended");
        }
    }

    /// Looks once more, and gives what is undelivered a last chance.
    pub(crate) fn finish(self) {
        let Some((sender, thread)) = self.0 else { return };
        drop(sender);
        if thread.join().is_err() {
            tracing::warn!("the thread that tells the owner failed");
        }
    }
}

struct Watcher {
    newsroom: Newsroom,
    couriers: Vec<Courier>,
    /// Oldest first, each with the latest record that had been told of in full before it.
    under_way: VecDeque<(Seq, Arc<Parcel>)>,
    /// The file, and what it holds.
    bookmark: Option<(PathBuf, Seq)>,
    /// Whether anything was sent since the bookmark was saved.
    has_told: bool,
}

impl Watcher {
    fn run(mut self, halts: &Receiver<Halted>) {
        loop {
            let started = Instant::now();
            self.look();
            match halts.recv_timeout(LOOK_EVERY.max(started.elapsed() * REST)) {
                Ok((goal, why, seq)) => self.send(self.newsroom.seen(), &self.newsroom.of_halt(&goal, &why, seq)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
        self.look();
        for courier in &self.couriers {
            courier.hurry();
        }
        let started = Instant::now();
        while self.undelivered() > 0 && started.elapsed() < LAST_TRIES {
            thread::sleep(Duration::from_millis(20));
        }
        self.save_bookmark();
        if self.undelivered() > 0 {
            note(format!("{} could not be delivered.", count(self.undelivered(), "notification")));
        }
    }

    fn look(&mut self) {
        let before = self.newsroom.seen();
        let mut messages = Vec::new();
        if let Err(error) = self.newsroom.gather(&mut messages) {
            tracing::warn!(%error, "cannot look for what to tell the owner");
        }
        for message in &messages {
            self.send(before, message);
        }
        self.save_bookmark();
    }

    fn send(&mut self, before: Seq, message: &Message) {
        let parcel = Arc::new(Parcel::new(output::to_json(message).to_string(), self.couriers.len()));
        for courier in &self.couriers {
            courier.take(parcel.clone());
        }
        self.under_way.push_back((before, parcel));
        self.has_told = true;
    }

    fn undelivered(&mut self) -> usize {
        self.under_way.retain(|(_, parcel)| !parcel.is_delivered());
        self.under_way.len()
    }

    fn save_bookmark(&mut self) {
        let is_all_told = self.undelivered() == 0;
        let told = self.under_way.front().map_or(self.newsroom.seen(), |(before, _)| *before);
        let Some((path, saved)) = &mut self.bookmark else { return };
        if told > *saved && (self.has_told || told >= *saved + BOOKMARK_EVERY) {
            match write_bookmark(path, told) {
                Ok(()) => *saved = told,
                Err(error) => tracing::warn!(%error, "cannot save how far the owner has been told"),
            }
            self.has_told = !is_all_told;
        }
    }
}

/// The record after which to tell of completions: on a first start, the latest.
fn open_bookmark(path: &Path, head: Seq) -> Result<Seq> {
    match fs::read_to_string(path) {
        Ok(text) => {
            Ok(text.trim().parse::<Seq>().with_context(|| format!("{} holds no seq", path.display()))?.min(head))
        }
        Err(error) if error.kind() == io::ErrorKind::NotFound => write_bookmark(path, head).map(|()| head),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

fn write_bookmark(path: &Path, seq: Seq) -> Result<()> {
    output::write_whole(path, true, |mut file| Ok(writeln!(file, "{seq}")?))
}
