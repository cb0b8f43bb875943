//! While the command runs: noticing that work must stop, and ending it politely.
//!
//! The ledger is asked on a thread of its own, since an answer may take long, and the command must still be suspended,
//! interrupted or seen to end meanwhile. A ledger that does not answer stops nothing until the Turn's time is up.

use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use nix::sys::signal::Signal::{self, SIGTERM};
use turnledger::Head;
use turnledger::prelude::{CardView, Error, Ledger, Refusal, Settlement, Span, Status, TurnGuard};

use super::cover::Cover;
use super::handover::Handover;
use super::job::{Job, NoTerminal};
use super::note::note;
use crate::signals::Interrupts;

pub(super) const INTERRUPTED: &str = "It was interrupted.";
pub(super) const NO_TERMINAL: &str = "It needs the terminal, and is in the background for good.";
pub(super) const TIMED_OUT: &str = "It ran for longer than --timeout allows.";

const TICK: Duration = Duration::from_millis(20);
/// How often the ledger is asked whether work may go on. Asking writes nothing.
const ASK_EVERY: Duration = Duration::from_millis(250);
/// How long an answer may take before the ledger counts as not answering.
const SILENCE: Duration = Duration::from_secs(2);

/// What the ledger said.
#[derive(Clone)]
enum Verdict {
    GoOn,
    /// The command has settled its own Turn, and is finishing.
    Finish,
    Stop(String),
}

/// A verdict or the failure to get one, with the time at which it was asked for.
type Answer = (Instant, Result<Verdict, Error>);

pub(super) struct Watch<'a> {
    pub(super) ledger: &'a Ledger,
    /// The Turn that allows the command, if it needs one.
    pub(super) turn: Option<&'a TurnGuard>,
    pub(super) handover: &'a Handover,
    pub(super) interrupts: &'a Interrupts,
    pub(super) grace: Span,
    /// How long the command may run.
    pub(super) timeout: Option<Span>,
}

impl Watch<'_> {
    /// Waits for the command. Returns how it ended, and why it was asked to if it was.
    pub(super) fn until_it_ends(
        &self,
        job: &mut Job,
        cover: Option<Cover<'_>>,
    ) -> Result<(ExitStatus, Option<String>)> {
        thread::scope(|scope| {
            let (answer, answers) = crossbeam_channel::unbounded();
            // The asker ends when this is dropped.
            let (ask_now, asked_now) = crossbeam_channel::bounded(1);
            thread::Builder::new().name("turnledger-watch".into()).spawn_scoped(scope, move || {
                self.keep_asking(&asked_now, &answer, cover);
            })?;
            match self.until_it_must_stop(job, &ask_now, &answers)? {
                Ok(status) => Ok((status, None)),
                Err((reason, signal)) => Ok((self.end_politely(job, &reason, signal)?, Some(reason))),
            }
        })
    }

    /// The command's status if it ends by itself, and otherwise why it must and the signal that tells it so.
    fn until_it_must_stop(
        &self,
        job: &mut Job,
        ask_now: &Sender<()>,
        answers: &Receiver<Answer>,
    ) -> Result<Result<ExitStatus, (String, Option<Signal>)>> {
        let stop = |reason: String| Ok(Err((reason, Some(SIGTERM))));
        let started_at = Instant::now();
        let mut is_failing = false;
        let mut is_finishing = false;
        let mut answered_at = Instant::now();
        // When `exec` was found to have been continued. Only a later answer lets the command go on.
        let mut continued_at = None;
        loop {
            if let Some(status) = job.status()? {
                return Ok(Ok(status));
            }
            if let Err(NoTerminal) = job.attend() {
                return stop(NO_TERMINAL.into());
            }
            if self.timeout.is_some_and(|timeout| started_at.elapsed() > timeout.into()) {
                return stop(TIMED_OUT.into());
            }
            if job.had_ctrl_c() || self.interrupts.latest().is_some() {
                return Ok(Err((INTERRUPTED.into(), self.interrupts.latest())));
            }
            if job.is_suspended() && continued_at.is_none() {
                continued_at = Some(Instant::now());
                answered_at = Instant::now();
                // If this finds no room, the asker has been told already.
                ask_now.try_send(()).ok();
            }
            match answers.recv_timeout(TICK) {
                Ok((_, Ok(Verdict::Stop(reason)))) => return stop(reason),
                Ok((asked_at, Ok(verdict))) => {
                    is_failing = false;
                    is_finishing = matches!(verdict, Verdict::Finish);
                    answered_at = Instant::now();
                    if continued_at.take_if(|continued_at| *continued_at <= asked_at).is_some() {
                        job.resume();
                    }
                }
                Ok((_, Err(error))) if !error.is_storage() => return stop(format!("The ledger failed: {error}.")),
                Ok((_, Err(error))) => {
                    if !std::mem::replace(&mut is_failing, true) {
                        note(format!("The ledger failed: {error}. The command may go on until its Turn expires."));
                    }
                }
                Err(_) => {}
            }
            // Work that the ledger cannot see is work that nobody allowed. While it answers, its own clock decides.
            let is_silent = is_failing || answered_at.elapsed() > SILENCE;
            if is_silent && !is_finishing && self.is_overdue() {
                return stop("The ledger has not answered, and the Turn's time is up.".into());
            }
        }
    }

    /// A verdict stands until there is a new record or time runs out. Looking only at the head until then leaves the
    /// ledger idle, so that this process does not own its folder while the command works.
    fn keep_asking(&self, asked_now: &Receiver<()>, answer: &Sender<Answer>, mut cover: Option<Cover<'_>>) {
        let mut standing: Option<(Head, Verdict)> = None;
        loop {
            match asked_now.recv_timeout(ASK_EVERY) {
                Ok(()) => standing = None,
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let asked_at = Instant::now();
            let verdict = self.ledger.head().and_then(|head| {
                let verdict = match standing.take() {
                    Some((seen, Verdict::GoOn)) if seen == head && !self.is_overdue() => Verdict::GoOn,
                    Some((seen, Verdict::Finish)) if seen == head => Verdict::Finish,
                    _ => self.ask()?,
                };
                standing = Some((head, verdict.clone()));
                match (verdict, &mut cover) {
                    (Verdict::GoOn, Some(cover)) => Ok(cover.keep_up()?.map_or(Verdict::GoOn, Verdict::Stop)),
                    (verdict, _) => Ok(verdict),
                }
            });
            if answer.send((asked_at, verdict)).is_err() {
                return;
            }
        }
    }

    fn is_overdue(&self) -> bool {
        self.turn.is_some_and(TurnGuard::is_overdue)
    }

    fn ask(&self) -> Result<Verdict, Error> {
        let Some(turn) = self.turn else { return Ok(Verdict::GoOn) };
        match turn.check() {
            Ok(()) => Ok(Verdict::GoOn),
            Err(Error::Refused(refusal)) if is_settled_by_itself(&refusal) => {
                let is_held = self.ledger.view(CardView::new(turn.goal()))?.status == Status::Paused;
                Ok(if is_held { Verdict::Stop("A hold stands.".into()) } else { Verdict::Finish })
            }
            Err(Error::Refused(refusal)) => Ok(Verdict::Stop(refusal.message())),
            Err(error) => Err(error),
        }
    }

    fn end_politely(&self, job: &mut Job, reason: &str, signal: Option<Signal>) -> Result<ExitStatus> {
        note(format!("{reason} The command has {} to end.", self.grace));
        let usage_before = self.handover.usage_version();
        job.signal(signal);
        let asked_at = Instant::now();
        while (job.status()?.is_none() || job.lingers()) && asked_at.elapsed() < self.grace.into() {
            if job.attend().is_err() {
                break;
            }
            if job.is_suspended() && asked_at.elapsed() < self.grace.into() {
                job.resume();
            }
            thread::sleep(TICK);
        }
        let status = job.kill()?;
        // Ending with no last report is as good as being killed. After Ctrl-C that report may have come already.
        if let Some(turn) = self.turn.filter(|_| signal.is_some() && self.handover.usage_version() == usage_before) {
            turn.report_killed();
        }
        Ok(status)
    }
}

fn is_settled_by_itself(refusal: &Refusal) -> bool {
    use Settlement::{Blocked, Paid, Polled};
    matches!(refusal, Refusal::TurnClosed { settlement: Paid | Blocked | Polled, .. })
}
