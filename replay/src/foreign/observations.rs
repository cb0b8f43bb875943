//! Where both readers write down what they see, each thing with the line that it came from.

use std::fmt::Display;

use jiff::Timestamp;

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

#[derive(Default)]
pub(super) struct Observations {
    pub(super) findings: Findings,
    pub(super) timelines: Timelines,
}

impl Observations {
    pub(super) fn happened(&mut self, goal: &str, place: Place<'_>, what: Happening, detail: &str) {
        let position = || Position::Line(place.file.to_owned(), place.line);
        self.timelines.record(goal, || Moment { at: place.at, position: position(), what, detail: detail.to_owned() });
    }

    pub(super) fn fault(&mut self, code: &'static str, place: Place<'_>, message: String) {
        self.findings.push(Finding::fault(code, message).in_file(place.file).at_line(place.line));
    }

    pub(super) fn note(&mut self, code: &'static str, place: Place<'_>, message: String) {
        self.findings.push(Finding::note(code, message).in_file(place.file).at_line(place.line));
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
