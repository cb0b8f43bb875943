//! Exact replay: every recorded command is decided again, and the result compared with its record.
//!
//! Two threads share the work. One walks the chain, decodes the records and checks the invariants. It hands them in
//! batches to the caller's thread, which runs the rules and then gives each batch back to be freed where it was
//! allocated. Only a few batches are under way at a time, so memory does not follow the journal's length.

mod judge;
mod recall;
mod redating;
mod views;

use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::{mem, panic, thread};

use turnledger::internal::Rebuild;
use turnledger::prelude::Entry;

use self::judge::Judge;
use self::redating::Redating;
pub(crate) use self::views::Views;
use crate::error::{Error, Result};
use crate::finding::{Finding, Findings};
use crate::invariants::Invariants;
use crate::report::Report;
use crate::source::{Medium, Opened, Source};
use crate::walk::walk;

const BATCH_BYTES: usize = 64 << 10;
const BATCHES_WAITING: usize = 8;

/// Verifies a journal, decides each of its commands again, and checks the invariants and the latest snapshot.
///
/// # Errors
///
/// Fails if the journal cannot be read or is in a newer format. Damage and forgery are findings.
pub fn replay(source: impl Into<Source>) -> Result<Report> {
    replay_with(&source.into().open()?, &mut ())
}

/// Follows a replay, and may ask for views along the way.
pub(crate) trait Observer {
    /// Called once `entry` has been applied.
    fn observe(&mut self, _entry: &Entry, _views: &mut Views<'_>, _findings: &mut Findings) -> Result<()> {
        Ok(())
    }

    /// Called after the last record that could be replayed.
    fn finish(&mut self, _views: &mut Views<'_>, _findings: &mut Findings) -> Result<()> {
        Ok(())
    }
}

impl Observer for () {}

pub(crate) fn replay_with(source: &Opened, observer: &mut impl Observer) -> Result<Report> {
    let mut judge = match &source.medium {
        Medium::Store(journal) => {
            let head = journal.head()?.seq;
            Judge::new(Rebuild::beside(journal), journal.latest_snapshot()?.zip(Some(journal)), head)
        }
        Medium::Export(_) => Judge::new(Rebuild::detached(), None, 0),
    };
    let mut findings = Findings::default();
    let (mut report, invariants) = thread::scope(|scope| {
        let (send, batches) = sync_channel(BATCHES_WAITING);
        let (give_back, used) = channel();
        let reader = scope.spawn(move || read(source, &send, &used));
        // An early return drops `batches`, which stops the reader before the scope waits for it.
        for batch in batches {
            for entry in &batch {
                if judge.judge(&entry.record, &mut findings)? {
                    observer.observe(entry, &mut judge.views(), &mut findings)?;
                }
            }
            if give_back.send(batch).is_err() {
                tracing::trace!("the reader has finished, so a batch is freed here");
            }
        }
        reader.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    })?;
    let is_exact = judge.has_exact_views();
    invariants.finish(|view| if is_exact { judge.views().ask(view) } else { Ok(None) }, &mut findings)?;
    if let Some(note) = judge.note_on_erased_text() {
        findings.push(note);
    }
    observer.finish(&mut judge.views(), &mut findings)?;
    if report.intact < report.records {
        let message = "the chain is broken here, so this record and those after it were not replayed";
        findings.push(Finding::note("not_replayed", message).at_seq(report.intact + 1));
    }
    report.merge(findings);
    Ok(report)
}

fn read(source: &Opened, send: &SyncSender<Vec<Entry>>, used: &Receiver<Vec<Entry>>) -> Result<(Report, Invariants)> {
    let mut invariants = Invariants::new();
    let mut redating = Redating::of(&source.medium);
    let mut batch = Vec::new();
    let mut batch_bytes = 0;
    let mut undecodable = None;
    // The rules hang up only when they have an error of their own, which is the one that the caller sees.
    let hung_up = |_| Error::Write(std::io::ErrorKind::BrokenPipe.into());
    let mut report = walk(source, |link, findings| {
        // The walk still checks the chain to its end, but no state follows a record that cannot be decoded.
        if undecodable.is_some() {
            return Ok(());
        }
        batch_bytes += link.size_bytes;
        let seq = link.seq;
        match link.entry() {
            Ok(entry) => {
                redating.prepare(&mut invariants, &entry.record)?;
                invariants.check(&entry.record, findings)?;
                batch.push(entry);
            }
            Err(error) => {
                findings.push(Finding::fault("unreadable_record", error.to_string()).at_seq(seq));
                undecodable = Some(seq);
            }
        }
        if batch_bytes >= BATCH_BYTES {
            let mut next = used.try_recv().unwrap_or_default();
            next.clear();
            batch_bytes = 0;
            send.send(mem::replace(&mut batch, next)).map_err(hung_up)?;
        }
        Ok(())
    })?;
    send.send(batch).map_err(hung_up)?;
    report.intact = undecodable.map_or(report.intact, |seq| seq - 1);
    Ok((report, invariants))
}
