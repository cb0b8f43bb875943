//! Where both readers write down what they see, each thing with the line that it came from.

use std::fmt::Display;

use jiff::Timestamp;

use super::outcomes::GoalOutcomes;
use crate::finding::{Finding, Findings};
use crate::timeline::{Happening, Moment, Position, Timelines};

const CANNOT_DECIDE: &str = "cannot_decide";

/// A line of a journal, and the time that it gives.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) file: &'a str,
    pub(super) line: u64,
    pub(super) at: Option<Timestamp>,
}

/// A note on something that goes on, such as a streak. It keeps its first line, and its message follows the count.
#[derive(Clone, Copy, Default)]
pub(super) enum RunningNote {
    #[default]
    Unwritten,
    Listed(usize),
    /// It was past the limit for its code.
    Counted,
}

#[derive(Default)]
pub(super) struct Observations {
    pub(super) findings: Findings,
    pub(super) timelines: Timelines,
    pub(super) outcomes: GoalOutcomes,
}

impl Observations {
    pub(super) fn happened(&mut self, goal: &str, place: Place<'_>, what: Happening, detail: &str) {
        let position = || Position::Line(place.file.to_owned(), place.line);
        self.timelines.cover(place.at);
        self.timelines.record(goal, || Moment { at: place.at, position: position(), what, detail: detail.to_owned() });
    }

    pub(super) fn fault(&mut self, code: &'static str, place: Place<'_>, message: String) {
        self.findings.push(Finding::fault(code, message).in_file(place.file).at_line(place.line));
    }

    pub(super) fn note(&mut self, code: &'static str, place: Place<'_>, message: String) {
        self.findings.push(Finding::note(code, message).in_file(place.file).at_line(place.line));
    }

    /// Writes the note the first time, and rewords it after that.
    pub(super) fn keep_note(&mut self, note: &mut RunningNote, code: &'static str, place: Place<'_>, message: String) {
        match *note {
            RunningNote::Unwritten => {
                let finding = Finding::note(code, message).in_file(place.file).at_line(place.line);
                *note = self.findings.push_open(finding).map_or(RunningNote::Counted, RunningNote::Listed);
            }
            RunningNote::Listed(index) => self.findings.reword(index, &message),
            RunningNote::Counted => {}
        }
    }

    pub(super) fn unreadable(&mut self, place: Place<'_>, reason: impl Display) {
        self.fault("unreadable_line", place, reason.to_string());
    }

    /// A check that the files cannot decide must not look like one that passed.
    pub(super) fn cannot_decide(&mut self, place: Place<'_>, message: String) {
        self.note(CANNOT_DECIDE, place, message);
    }

    pub(super) fn cannot_decide_from(&mut self, file: &str, defect: &str, question: &str) {
        let message = format!("this file {defect}, so the audit cannot decide {question}");
        self.findings.push(Finding::note(CANNOT_DECIDE, message).in_file(file));
    }
}
