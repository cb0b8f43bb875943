//! Finds the copies that the ledger made of a text in later records, so that erasing it can take them too.
//!
//! Rows and views are folded from records, and so need no search. What a later command sends is its sender's own text,
//! and no copy. That leaves the texts that only a record's outcome has, and the rules make those in four ways:
//!
//! | A rule | As in |
//! |---|---|
//! | repeats a text whole | an archive, a proposal's old contract, a refusal's validator |
//! | quotes one after a colon and a space, and may cut the end off a long one | `The tool timed out: …` |
//! | sets out the summaries of acts that landed | a resume note's `text` |
//! | puts another command between a criterion's back-quotes | `contract.propose` with `command` |
//!
//! Text is copied only within its Goal, except into a resume note, which names the Goal that it came from. A rule that
//! copies text in any other way must be taught here.

use std::collections::{BTreeMap, BTreeSet};

use crate::command::Command;
use crate::contracts::{ContractPropose, only_command};
use crate::event::Event;
use crate::record::Record;
use crate::runs::ResumeNote;
use crate::values::{GoalId, Text};

/// A quotation that is cut short keeps at least this many characters.
const QUOTED_CHARS: usize = 512;

/// The texts that an erasure has taken so far. Show it the records in order, from the first that loses any.
///
/// ```
/// # use turnledger_projections::{Copies, prelude::*};
/// fn erase(journal: &mut [Record], named: &[Seq]) {
///     let mut copies = Copies::default();
///     for record in journal {
///         let going = if named.contains(&record.seq) { record.texts().all() } else { copies.within(record) };
///         copies.note(record, &going);
///         if let Some(erased) = record.erased(|text| going.iter().any(|it| it == text)) {
///             *record = erased;
///         }
///     }
/// }
/// ```
#[derive(Debug, Default)]
pub struct Copies(BTreeMap<GoalId, Traces>);

/// What the texts that went from one Goal can be known by.
#[derive(Debug, Default)]
struct Traces {
    whole: BTreeSet<Text>,
    beginnings: BTreeSet<String>,
    /// What stood before and after a back-quoted command.
    surroundings: BTreeSet<(String, String)>,
}

impl Copies {
    /// Notes that these texts of the record go. A copy may have been copied in its turn, so note those too.
    pub fn note(&mut self, record: &Record, going: &[Text]) {
        if going.is_empty() {
            return;
        }
        for goal in goals_of(record) {
            let traces = self.0.entry(goal.clone()).or_default();
            for text in going {
                traces.add(text);
            }
        }
    }

    /// The record's texts that the ledger made from any that went earlier.
    pub fn within(&self, record: &Record) -> Vec<Text> {
        let sources = goals_of(record).into_iter().chain(resume_note(record).map(|note| &note.goal));
        let traces: Vec<&Traces> = sources.filter_map(|goal| self.0.get(goal)).collect();
        if traces.is_empty() {
            return Vec::new();
        }
        let mut made = record.texts().made;
        made.retain(|text| traces.iter().any(|traces| traces.show_in(text, record)));
        made
    }
}

impl Traces {
    fn add(&mut self, text: &Text) {
        self.whole.insert(text.clone());
        self.beginnings.insert(beginning(text).into());
        self.surroundings.extend(surroundings(text));
    }

    fn show_in(&self, text: &Text, record: &Record) -> bool {
        self.whole.contains(text)
            || self.is_quoted(text)
            || self.is_set_out(text, record)
            || self.is_mended(text, record)
    }

    fn is_quoted(&self, text: &str) -> bool {
        let mut quotations = text.match_indices(": ").map(|(index, colon)| &text[index + colon.len()..]);
        quotations.any(|quotation| self.beginnings.contains(beginning(quotation)))
    }

    fn is_set_out(&self, text: &Text, record: &Record) -> bool {
        let sets_out = |note: &ResumeNote| note.landed.iter().any(|summary| self.whole.contains(summary));
        resume_note(record).is_some_and(|note| note.text == *text && sets_out(note))
    }

    fn is_mended(&self, text: &str, record: &Record) -> bool {
        let Some(Command::ContractPropose(ContractPropose { command: Some(fix), .. })) = record.command() else {
            return false;
        };
        only_command(text).is_some_and(|(_, command, _)| fix.text == command)
            && surroundings(text).is_some_and(|around| self.surroundings.contains(&around))
    }
}

fn beginning(text: &str) -> &str {
    text.char_indices().nth(QUOTED_CHARS).map_or(text, |(end, _)| &text[..end])
}

fn surroundings(text: &str) -> Option<(String, String)> {
    let (before, _, after) = only_command(text)?;
    (!before.is_empty() || !after.is_empty()).then(|| (before.into(), after.into()))
}

/// The Goal that its command names, or those of the ledger's own events.
fn goals_of(record: &Record) -> BTreeSet<&GoalId> {
    match record.command().and_then(|command| command.goal()) {
        Some(goal) => BTreeSet::from([goal]),
        None => record.events().iter().filter_map(Event::goal).collect(),
    }
}

fn resume_note(record: &Record) -> Option<&ResumeNote> {
    record.events().iter().find_map(|event| match event {
        Event::RunStarted(started) => started.note.as_deref(),
        _ => None,
    })
}
