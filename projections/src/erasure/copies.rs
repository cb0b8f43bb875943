//! Finds the copies that the ledger made of a text in later records, so that erasing it can take them too.
//!
//! Rows and views are folded from records, and so need no search. What a later command sends is its sender's own text,
//! and no copy. That leaves the texts that only a record's outcome has. One of those is a copy if it *quotes* a text
//! that goes: has it, or the beginning of a long one, between the bounds of words. No rule has to be listed here, so long
//! as a record that copies from a Goal also has that Goal's id.
//!
//! | A text that goes is found | As in |
//! |---|---|
//! | whole | an archive, a proposal's old contract, a refusal's validator |
//! | within other words, and perhaps cut short | `The tool timed out: …`, a resume note |
//! | around another command in back-quotes | `contract.propose` with `command`, the one rule that takes a text apart |
//!
//! A text may quote another by chance, as the objective `Ship the parser` does the summary `Ship`. So one that an
//! earlier record keeps whole is taken for a copy of that, and stays. Erasing it would hide nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

use foldhash::HashSet;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::erase::goals_of;
use crate::command::Command;
use crate::contracts::{ContractPropose, only_command};
use crate::record::Record;
use crate::values::{GoalId, Text};

/// A text is known by this much of its beginning, which a quotation that is cut short must keep.
const BEGINNING_BYTES: usize = 96;
/// A shorter text could be a word of the ledger's own, so it is quoted only after punctuation, as in `rejected: no`.
const DISTINCTIVE_BYTES: usize = 12;

/// The Goals that a text was in. `None` is a record of no Goal, which any record may copy.
type Origins = SmallVec<[Option<GoalId>; 1]>;

/// The texts that an erasure has taken so far, and those that it has left.
#[derive(Default)]
pub(super) struct Copies {
    beginnings: BTreeMap<SmolStr, Origins>,
    /// What stood before and after a back-quoted command.
    surroundings: BTreeMap<(String, String), Origins>,
    going: HashSet<Fingerprint>,
    staying: HashSet<Fingerprint>,
}

/// Stands for a whole text, so that memory does not follow their lengths.
type Fingerprint = [u8; 16];

impl Copies {
    /// Notes that these texts of the record go. A copy may have been copied in its turn, so note those too.
    pub(super) fn note_going(&mut self, record: &Record, texts: &[Text]) {
        let mut origins: Origins = goals_of(record).into_iter().cloned().map(Some).collect();
        if origins.is_empty() {
            origins.push(None);
        }
        for text in texts {
            self.going.insert(fingerprint(text));
            add_origins(self.beginnings.entry(beginning(text).into()).or_default(), &origins);
            if let Some(around) = surroundings(text) {
                add_origins(self.surroundings.entry(around).or_default(), &origins);
            }
        }
    }

    pub(super) fn note_staying(&mut self, text: &str) {
        self.staying.insert(fingerprint(text));
    }

    /// Whether an earlier record keeps this very text.
    pub(super) fn stays(&self, text: &str) -> bool {
        self.staying.contains(&fingerprint(text))
    }

    /// Whether a record with this text is worth decoding.
    pub(super) fn may_be_copy(&self, text: &str) -> bool {
        !self.beginnings.is_empty() && (self.quoted_in(text).next().is_some() || self.mended_into(text).is_some())
    }

    /// The record's texts that the ledger made from any that went earlier.
    pub(super) fn within(&self, record: &Record) -> Vec<Text> {
        let mut texts = record.texts();
        if texts.made.is_empty() {
            return texts.made;
        }
        let names: BTreeSet<String> = record.names().into_iter().collect();
        let is_in_reach =
            |origins: &Origins| origins.iter().any(|it| it.as_ref().is_none_or(|id| names.contains(id.as_str())));
        let is_fix =
            matches!(record.command(), Some(Command::ContractPropose(ContractPropose { command: Some(_), .. })));
        texts.made.retain(|text| {
            let is_same = self.going.contains(&fingerprint(text));
            if !is_same && self.stays(text) {
                return false;
            }
            // Words that the command itself brought are its sender's, even where the ledger has set them in its own.
            let was_sent = |quoted: &str| !is_same && texts.sent.iter().any(|sent| sent.contains(quoted));
            self.quoted_in(text).any(|(quoted, origins)| is_in_reach(origins) && !was_sent(quoted))
                || (is_fix && self.mended_into(text).is_some_and(is_in_reach))
        });
        texts.made
    }

    /// The beginnings that a text quotes.
    fn quoted_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, &'a Origins)> {
        let starts = text.char_indices().map(|(start, _)| start).filter(|start| is_between_words(text, *start));
        starts.flat_map(move |start| {
            let is_set_off = !text[..start].trim_end_matches(' ').ends_with(char::is_alphanumeric);
            self.beginnings_of(&text[start..]).filter(move |(quoted, _)| {
                let may_be_cut = quoted.len() >= BEGINNING_BYTES;
                (is_set_off || quoted.len() >= DISTINCTIVE_BYTES)
                    && (may_be_cut || is_between_words(text, start + quoted.len()))
            })
        })
    }

    /// The beginnings with which `rest` starts, longest first.
    fn beginnings_of<'a>(&'a self, mut rest: &'a str) -> impl Iterator<Item = (&'a str, &'a Origins)> {
        std::iter::from_fn(move || {
            // Any that it starts with sorts at or before the nearest, and so is shared with the nearest too.
            while !rest.is_empty() {
                let up_to_rest = (Bound::Unbounded, Bound::Included(rest));
                let (nearest, origins) = self.beginnings.range::<str, _>(up_to_rest).next_back()?;
                let shared = rest.chars().zip(nearest.chars()).take_while(|(one, other)| one == other);
                rest = &rest[..shared.map(|(letter, _)| letter.len_utf8()).sum()];
                if rest == nearest.as_str() {
                    rest = &rest[..rest.char_indices().next_back()?.0];
                    return Some((nearest.as_str(), origins));
                }
            }
            None
        })
    }

    fn mended_into(&self, text: &str) -> Option<&Origins> {
        self.surroundings.get(&surroundings(text)?)
    }
}

fn add_origins(known: &mut Origins, more: &Origins) {
    for origin in more {
        if let Err(index) = known.binary_search(origin) {
            known.insert(index, origin.clone());
        }
    }
}

fn fingerprint(text: &str) -> Fingerprint {
    let hash = blake3::hash(text.as_bytes());
    std::array::from_fn(|index| hash.as_bytes()[index])
}

fn beginning(text: &str) -> &str {
    let end = text.char_indices().map(|(end, _)| end).find(|end| *end >= BEGINNING_BYTES);
    &text[..end.unwrap_or(text.len())]
}

fn is_between_words(text: &str, index: usize) -> bool {
    let (before, after) = text.split_at(index);
    !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric))
}

fn surroundings(text: &str) -> Option<(String, String)> {
    let (before, _, after) = only_command(text)?;
    (!before.is_empty() || !after.is_empty()).then(|| (before.into(), after.into()))
}
