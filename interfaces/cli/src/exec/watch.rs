//! While the command runs: keeping its Turn alive, and ending it politely when work must stop.

use std::process::ExitStatus;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use nix::sys::signal::Signal;
use turnledger::prelude::*;

use super::job::{Interrupts, Job};
use super::{Held, note};

pub(super) const INTERRUPTED: &str = "It was interrupted.";

const TICK: Duration = Duration::from_millis(20);
/// How often the ledger is asked whether work may go on. Asking writes nothing.
const ASK_EVERY: Duration = Duration::from_millis(250);

/// Waits for the command. Returns how it ended, and why it was asked to if it was.
pub(super) fn until_it_ends(
    job: &mut Job,
    turn: &Held<'_>,
    interrupts: &Interrupts,
    ttl: Span,
    grace: Span,
) -> Result<(ExitStatus, Option<String>)> {
    let (asked, extended) = (Instant::now(), Instant::now());
    let mut pulse = Pulse { turn, ttl, asked, extended, epoch: turn.admission.epoch };
    let (reason, signal) = loop {
        if let Some(status) = job.status()? {
            return Ok((status, None));
        }
        if job.had_ctrl_c() || interrupts.latest().is_some() {
            break (INTERRUPTED.to_owned(), interrupts.latest());
        }
        // Work that the ledger cannot see is work that nobody allowed.
        if let Some(reason) = pulse.beat().unwrap_or_else(|error| Some(format!("The ledger failed: {error}."))) {
            break (reason, Some(Signal::SIGTERM));
        }
        thread::sleep(TICK);
    };
    note(format!("{reason} The command has {grace} to end."));
    signal.into_iter().for_each(|signal| job.signal(signal));
    let asked_to_end = Instant::now();
    while (job.status()?.is_none() || job.lingers()) && asked_to_end.elapsed() < grace.into() {
        thread::sleep(TICK);
    }
    Ok((job.kill()?, Some(reason)))
}

struct Pulse<'a> {
    turn: &'a Held<'a>,
    ttl: Span,
    asked: Instant,
    extended: Instant,
    /// The lease that came with the admission, until it is given up.
    epoch: Option<u64>,
}

impl Pulse<'_> {
    /// Extends the Turn when a third of its `ttl` has passed. Returns why work must stop, if it must.
    fn beat(&mut self) -> Result<Option<String>> {
        let is_due = self.extended.elapsed() >= Duration::from(self.ttl) / 3;
        if !is_due && self.asked.elapsed() < ASK_EVERY {
            return Ok(None);
        }
        self.asked = Instant::now();
        if is_due {
            self.extended = self.asked;
        }
        let Held { ledger, goal, admission, .. } = self.turn;
        let extend = TurnExtend::new(goal, &admission.turn).ttl(self.ttl);
        let answer = match ledger.preview(extend.clone())? {
            Ok(_) if is_due => self.renew_lease().and_then(|()| Ok(ledger.send(extend)?.result))?,
            answer => answer,
        };
        match answer {
            Ok(_) => self.stopped_run(),
            // The command has settled its own Turn, and is finishing.
            Err(Refusal::TurnClosed {
                settlement: Settlement::Paid | Settlement::Blocked | Settlement::Polled,
                ..
            }) => {
                let is_held = ledger.view(CardView::new(goal))?.status == Status::Paused;
                if is_held { Ok(Some("A hold stands.".into())) } else { self.stopped_run() }
            }
            Err(refusal) => Ok(Some(refusal.message())),
        }
    }

    fn renew_lease(&mut self) -> Result<()> {
        let Held { ledger, goal, agent, admission } = self.turn;
        if let (Some(todo), Some(epoch)) = (&admission.todo, self.epoch)
            && ledger.send(LeaseRenew::new(goal, todo, epoch).ttl(self.ttl).by(agent))?.result.is_err()
        {
            self.epoch = None;
        }
        Ok(())
    }

    fn stopped_run(&self) -> Result<Option<String>> {
        let Some(run) = &self.turn.admission.run else { return Ok(None) };
        let reason = self.turn.ledger.view(RunView::new(&self.turn.goal, run))?.reason;
        Ok(reason.map(|reason| Refusal::RunStopped { run: run.clone(), reason }.message()))
    }
}
