//! GLLA's journal: snapshots of one goal slot and one loop slot, among lines of commentary.
//!
//! The commentary misses most pauses and verdicts, so it is read only for its times and the auditor's errors.
//! What happened is worked out by comparing each `state` line with the one before.

mod audits;
mod goals;
mod loops;
mod recent;
mod snapshot;
mod summary;
mod verdicts;

use jiff::Timestamp;

use self::goals::Goals;
use self::loops::Loops;
use self::snapshot::{Entry, Snapshot};
pub use self::summary::GllaSummary;
use super::error::JournalError;
use super::lines::{Unreadable, parse_object};
use super::observations::{Observations, Place};
use super::source::Source;

/// The files of a `.pi-glla` folder, oldest first.
pub(super) fn files(folder: &Source) -> Result<Vec<Source>, JournalError> {
    let mut files = folder.join("ledger-segments").children()?;
    files.retain(|file| file.name.ends_with(".jsonl") && rotated_at_ms(file).is_some());
    files.sort_by_key(rotated_at_ms);
    files.push(folder.join("active.jsonl"));
    files.retain(|file| file.path.is_file());
    Ok(files)
}

fn rotated_at_ms(segment: &Source) -> Option<u64> {
    segment.base_name().strip_prefix("segment-")?.split(['-', '.']).next()?.parse().ok()
}

pub(super) fn audit(files: &[Source], observations: &mut Observations) -> Result<GllaSummary, JournalError> {
    let mut reader = Reader::default();
    let mut last_line = None;
    for file in files {
        reader.is_at_file_start = true;
        file.read_lines(observations, |text, place, observations| {
            last_line = Some((file, place.line));
            reader.read(text, place, observations)
        })?;
    }
    if let Some((file, line)) = last_line {
        reader.goals.finish(Place { file: &file.name, line, at: reader.last_time }, observations);
    }
    Ok(GllaSummary { loops: reader.loops.count(), ..reader.goals.summary() })
}

#[derive(Default)]
struct Reader {
    goals: Goals,
    loops: Loops,
    is_at_file_start: bool,
    first_time: Option<Timestamp>,
    last_time: Option<Timestamp>,
    last_snapshot_time: Option<Timestamp>,
}

impl Reader {
    fn read(&mut self, text: &str, place: Place<'_>, observations: &mut Observations) -> Result<(), Unreadable> {
        let entry: Entry = parse_object(text)?;
        let snapshot = entry.snapshot()?;
        let place = Place { at: entry.time(), ..place };

        // A new file opens with a copy of the last snapshot, whose old time is no step back.
        let is_first_line = std::mem::take(&mut self.is_at_file_start);
        let is_copy = is_first_line && snapshot.is_some() && place.at.is_some() && place.at == self.last_snapshot_time;
        if !is_copy {
            self.check_clock(place, observations);
        }
        if let Some(snapshot) = snapshot {
            self.merge(snapshot, place, observations);
        } else if let Some(reported) = entry.auditor_error() {
            self.goals.observe_error(&reported);
        }
        Ok(())
    }

    fn check_clock(&mut self, place: Place<'_>, observations: &mut Observations) {
        let Some(now) = place.at else {
            let message = "the line has no readable time, so the audit cannot decide whether it is in order";
            return observations.cannot_decide(place, message.to_owned());
        };
        self.first_time.get_or_insert(now);
        if let Some(before) = self.last_time.replace(now).filter(|&before| now < before) {
            observations.note("clock_went_back", place, format!("the clock went back from {before} to {now}"));
        }
    }

    fn merge(&mut self, snapshot: Snapshot, place: Place<'_>, observations: &mut Observations) {
        self.last_snapshot_time = place.at;
        if let Some(slot) = snapshot.goal {
            self.goals.observe(slot, self.first_time, place, observations);
        }
        if let Some(slot) = snapshot.r#loop {
            self.loops.observe(slot, place, observations);
        }
    }
}
