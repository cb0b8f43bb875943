//! A sentence in parts, so that whoever shows it can tell the ledger's words from what users wrote.

use std::fmt::{self, Display};

use turnledger_macros::{shown, stored};

use super::figures::amounts;
use crate::budgets::AccountValue;
use crate::values::{
    ActId, Actor, BudgetId, ByUnit, ClaimId, Diagnostic, GoalId, LabelName, LabelValue, Model, ObligationId,
    ProposalId, RunId, Span, Text, Time, TodoId, TurnId, WorkerId, WorkspaceId, Zone,
};

/// Words for people. Their texts, joined, are the sentence. The wording may change in any release.
#[shown]
#[derive(Default)]
pub struct Sentence {
    /// Its parts, in order.
    pub parts: Vec<Part>,
}

/// A stretch of a sentence.
#[shown]
pub struct Part {
    /// What it holds.
    pub kind: PartKind,
    /// Plain text, never markup.
    pub text: String,
}

/// What a part of a sentence holds.
#[stored]
pub enum PartKind {
    /// The ledger's own words.
    Words,
    /// An id that a user chose.
    Name,
    /// A user's or a program's text, which may have several lines and run in either direction.
    Quote,
    /// A time in RFC 3339, to be shown in the reader's own way.
    Time,
}

/// Makes a [`Sentence`], as `format!` makes a string. The type of each argument says what kind of part it becomes.
macro_rules! say {
    ($template:literal $(, $argument:expr)* $(,)?) => {{
        // The compiler checks that there is one `{}` for each argument.
        _ = format_args!(concat!($template) $(, stringify!($argument))*);
        $crate::wording::Sentence::fill($template, &[$(&$argument),*])
    }};
}
pub(crate) use say;

impl Sentence {
    /// The sentence as one text, with each time as `show_time` has it.
    pub fn to_text(&self, show_time: impl Fn(Time) -> String) -> String {
        let show = |part: &Part| match part.kind {
            PartKind::Time => part.text.parse().map_or_else(|_| part.text.clone(), &show_time),
            _ => part.text.clone(),
        };
        self.parts.iter().map(show).collect()
    }

    pub(crate) fn fill(template: &str, arguments: &[&dyn Phrase]) -> Self {
        let mut sentence = Self::default();
        for (index, words) in template.split("{}").enumerate() {
            sentence.push(PartKind::Words, words);
            if let Some(argument) = arguments.get(index) {
                argument.add_to(&mut sentence);
            }
        }
        sentence
    }

    /// With a full stop, unless it ends in a text that brought its own.
    pub(crate) fn ended(mut self) -> Self {
        if let Some(last) = self.parts.last_mut() {
            last.text.truncate(last.text.trim_end().len());
            if !last.text.ends_with(['.', '?', '!']) {
                self.push(PartKind::Words, ".");
            }
        }
        self
    }

    pub(crate) fn push(&mut self, kind: PartKind, text: &str) {
        match self.parts.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.kind == PartKind::Words && kind == PartKind::Words => last.text.push_str(text),
            _ => self.parts.push(Part { kind, text: text.into() }),
        }
    }
}

impl Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.iter().try_for_each(|part| f.write_str(&part.text))
    }
}

/// Something that can stand in a sentence. A plain string is taken for the ledger's own words.
pub(crate) trait Phrase {
    fn add_to(&self, sentence: &mut Sentence);
}

macro_rules! phrases {
    ($($kind:ident: $($type:ty),*;)*) => {$($(
        impl Phrase for $type {
            fn add_to(&self, sentence: &mut Sentence) {
                sentence.push(PartKind::$kind, &self.to_string());
            }
        }
    )*)*};
}

phrases! {
    Words: str, String, u32, u64, f64, Span;
    Name: Zone, LabelName, ActId, Actor, BudgetId, ClaimId, GoalId, Model, ObligationId, ProposalId, RunId, TodoId, TurnId, WorkerId,
        WorkspaceId;
    Quote: Text, Diagnostic, AccountValue, LabelValue;
    Time: Time;
}

impl Phrase for Sentence {
    fn add_to(&self, sentence: &mut Sentence) {
        for part in &self.parts {
            sentence.push(part.kind, &part.text);
        }
    }
}

impl<V: Copy + Into<u128>> Phrase for ByUnit<V> {
    fn add_to(&self, sentence: &mut Sentence) {
        sentence.push(PartKind::Words, &amounts(self));
    }
}

impl<T: Phrase + ?Sized> Phrase for &T {
    fn add_to(&self, sentence: &mut Sentence) {
        T::add_to(self, sentence);
    }
}

/// The lead and the thing, or nothing if there is no such thing.
pub(crate) fn maybe(lead: &str, thing: &Option<impl Phrase>) -> Sentence {
    thing.as_ref().map(|thing| say!("{}{}", lead, thing)).unwrap_or_default()
}

/// The things, with `separator` between them.
pub(crate) fn listed(things: impl IntoIterator<Item: Phrase>, separator: &str) -> Sentence {
    let mut sentence = Sentence::default();
    for thing in things {
        if !sentence.parts.is_empty() {
            sentence.push(PartKind::Words, separator);
        }
        thing.add_to(&mut sentence);
    }
    sentence
}

/// A word of the ledger's, as prose has it: `manual action`.
pub(crate) fn spoken(word: impl Display) -> String {
    word.to_string().replace('_', " ")
}
