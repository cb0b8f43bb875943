//! `show agenda --wait`: blocking until there is something to do.

use std::time::{Duration, Instant};

use anyhow::Result;
use clap::{Args, ValueEnum};
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::options::Options;
use crate::render;

const NO_TIMEOUT: Span = Span::days(36_500);

/// The flags that the view `agenda` has beside its fields.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Waiting {
    /// Block until the agenda changes, or until it lists something of one kind
    #[arg(long, value_name = "FOR", num_args = 0..=1, default_missing_value = "change")]
    #[arg(conflicts_with_all = ["as_of", "now"])]
    wait: Option<Awaited>,
    /// Stop waiting after this long, with exit status 75
    #[arg(long, value_name = "DURATION", requires = "wait")]
    timeout: Option<Span>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Awaited {
    Change,
    Work,
    Audit,
    Measurement,
    Owner,
}

impl Waiting {
    pub(crate) const VIEW: &str = "agenda";

    /// Waits and prints the agenda, if a wait was asked for.
    pub(crate) fn run(self, options: &Options, ledger: &Ledger, view: &AgendaView) -> Result<Option<Exit>> {
        let Some(awaited) = self.wait else { return Ok(None) };
        let started = Instant::now();
        let timeout = Duration::from(self.timeout.map_or(NO_TIMEOUT, |timeout| timeout.min(NO_TIMEOUT)));
        let first = ledger.view(view.clone())?;
        let is_over = |agenda: &Agenda| match awaited {
            Awaited::Change => !agenda.lists_the_same(&first),
            Awaited::Work => !agenda.runnable.is_empty(),
            Awaited::Audit => !agenda.audits.is_empty(),
            Awaited::Measurement => !agenda.measurements.is_empty(),
            Awaited::Owner => !agenda.needs_owner.is_empty(),
        };
        let mut agenda = first.clone();
        while !is_over(&agenda) && started.elapsed() < timeout {
            agenda = ledger.wait_for_agenda(view, &agenda, timeout.saturating_sub(started.elapsed()))?;
        }
        let exit = if is_over(&agenda) { Exit::Done } else { Exit::TryLater };
        render::reply(options, None, &Reply::View(Ok(Answer::Agenda(Box::new(agenda)))))?;
        Ok(Some(exit))
    }
}
