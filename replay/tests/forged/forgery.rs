//! Writing an honest journal, altering it, and chaining it again.

use std::fs::File;

use turnledger::journal::{ExportWriter, chain};
use turnledger::prelude::*;
use turnledger_replay::{Report, replay, verify};

pub(crate) const OWNER: &str = "owner:olga";
pub(crate) const HOST: &str = "host:runner";
pub(crate) const AGENT: &str = "agent:coder";
pub(crate) const AUDITOR: &str = "auditor:reviewer";

/// What deciding each command again reports. It catches these forgeries too, and would not if the rules were wrong.
const OF_THE_RULES: [&str; 2] = ["receipt_differs", "impossible_record"];

/// The note that any journal gets from which text was erased.
const OF_ERASURE: &str = "text_erased";

/// An honest ledger, with a Goal `g`.
pub(crate) struct Story {
    ledger: Ledger,
    now: Time,
}

impl Story {
    pub(crate) fn new() -> Self {
        Self::of(GoalOpen::new("g", "Mend the parser"))
    }

    pub(crate) fn of(goal: GoalOpen) -> Self {
        Self { ledger: Ledger::in_memory(), now: Time::EPOCH }.then(OWNER, goal)
    }

    pub(crate) fn at(self, time: &str) -> Self {
        Self { now: time.parse().unwrap(), ..self }
    }

    #[track_caller]
    pub(crate) fn then(self, by: &str, command: impl Into<Command>) -> Self {
        self.ledger.send(command.into().by(by).at(self.now)).unwrap().accepted().unwrap();
        self
    }

    #[track_caller]
    pub(crate) fn refused(self, by: &str, command: impl Into<Command>) -> Self {
        self.ledger.send(command.into().by(by).at(self.now)).unwrap().accepted().unwrap_err();
        self
    }

    /// Checks that the honest journal is clean, and hands it over to be altered.
    #[track_caller]
    pub(crate) fn forge(self) -> Forgery {
        let entries = (1..=self.ledger.head().unwrap().seq).map(|seq| self.ledger.entry(seq).unwrap());
        let honest = Forgery { lines: entries.map(|entry| serde_json::to_string(&entry).unwrap()).collect() };
        let report = honest.replay();
        assert!(report.findings.listed().iter().all(|finding| finding.code == OF_ERASURE), "{:#?}", report.findings);
        honest
    }
}

/// A journal as lines of JSON. Each method finds its record by a text, and takes the last that has it.
#[derive(Clone)]
#[must_use]
pub(crate) struct Forgery {
    lines: Vec<String>,
}

impl Forgery {
    #[track_caller]
    pub(crate) fn without(mut self, record: &str) -> Self {
        self.lines.remove(self.find(record));
        self
    }

    #[track_caller]
    pub(crate) fn repeating(mut self, record: &str) -> Self {
        self.lines.push(self.lines[self.find(record)].clone());
        self
    }

    #[track_caller]
    pub(crate) fn moving_last(mut self, record: &str) -> Self {
        let index = self.find(record);
        self.lines[index..].rotate_left(1);
        self
    }

    #[track_caller]
    pub(crate) fn replacing(mut self, record: &str, old: &str, new: &str) -> Self {
        let index = self.find(record);
        assert!(self.lines[index].contains(old), "{old} is not in {}", self.lines[index]);
        self.lines[index] = self.lines[index].replace(old, new);
        self
    }

    #[track_caller]
    pub(crate) fn without_event(mut self, name: &str) -> Self {
        let index = self.find(name);
        let mut entry = Entry::from_json(&self.lines[index]).unwrap();
        let Outcome::Accepted { events, .. } = &mut entry.record.outcome else { panic!("a refusal has no events") };
        events.retain(|event| event.name() != name);
        self.lines[index] = serde_json::to_string(&entry).unwrap();
        self
    }

    /// Asserts that the invariants find just this, at that record.
    #[track_caller]
    pub(crate) fn trips(self, code: &str, record: &str) {
        self.trips_each(&[code], record);
    }

    #[track_caller]
    pub(crate) fn trips_each(self, codes: &[&str], record: &str) {
        let report = self.replay();
        let found = report.findings.listed().iter().filter(|finding| !OF_THE_RULES.contains(&finding.code));
        let found: Vec<_> =
            found.filter(|finding| finding.code != OF_ERASURE).map(|finding| (finding.code, finding.seq)).collect();
        let seq = Some(self.find(record) as Seq + 1);
        assert_eq!(found, codes.iter().map(|code| (*code, seq)).collect::<Vec<_>>(), "{:#?}", report.findings.listed());
        assert!(!report.ok);
    }

    /// Asserts that deciding that record's command again gives another outcome.
    #[track_caller]
    pub(crate) fn differs_at(self, record: &str) {
        let report = self.replay();
        let place = ("receipt_differs", Some(self.find(record) as Seq + 1));
        assert!(report.findings.listed().iter().any(|it| (it.code, it.seq) == place), "{:#?}", report.findings);
    }

    #[track_caller]
    fn find(&self, text: &str) -> usize {
        self.lines.iter().rposition(|line| line.contains(text)).expect("some record has the text")
    }

    fn replay(&self) -> Report {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("export.jsonl");
        let mut export = ExportWriter::new(File::create(&path).unwrap());
        let mut hash = Hash::default();
        for (line, seq) in self.lines.iter().zip(1..) {
            let record = Record { seq, ..Entry::from_json(line).unwrap().record };
            hash = chain(&hash, &record.to_bytes());
            export.write(&Entry { hash, record }).unwrap();
        }
        export.finish().unwrap();
        assert!(verify(&path).unwrap().ok, "the chain is sound");
        replay(&path).unwrap()
    }
}
