//! Checking a command on its face, before the ledger looks at any state.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use turnledger_macros::row;

use super::{GoalId, MAX_AMOUNT, secrets};

/// What is wrong on the face of a command or view. Nothing was recorded.
#[row]
#[derive(PartialEq, Eq)]
pub struct Invalid {
    field: String,
    problem: String,
}

impl Invalid {
    /// A problem with the request as a whole. It may quote the request, so secrets are taken out of it.
    pub fn new(problem: impl Display) -> Self {
        Self { field: String::new(), problem: secrets::clean_message(&problem.to_string()) }
    }

    /// A problem with one field.
    pub fn at(field: &str, problem: impl Display) -> Self {
        Self::new(problem).inside(field)
    }

    /// The dotted path of the field at fault, or nothing if no one field is.
    pub fn field(&self) -> &str {
        &self.field
    }

    /// Says where the problem is, such as on which line.
    #[must_use]
    pub fn located(self, place: impl Display) -> Self {
        Self { problem: format!("{} ({place})", self.problem), ..self }
    }

    pub(crate) fn inside(self, parent: &str) -> Self {
        let parent = secrets::clean_message(parent);
        Self { field: if self.field.is_empty() { parent } else { format!("{parent}.{}", self.field) }, ..self }
    }
}

impl Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field.as_str() {
            "" => f.write_str(&self.problem),
            field => write!(f, "{field}: {}", self.problem),
        }
    }
}

impl std::error::Error for Invalid {}

/// A part of a command.
pub(crate) trait Field {
    /// How many of it a list may hold.
    const MAX_ITEMS: usize = 1000;

    /// Checks the limits of the type, and returns how many bytes of text it holds.
    fn check(&self) -> Result<usize, Invalid> {
        Ok(0)
    }

    /// Removes secrets, and says whether that changed anything.
    fn scrub(&mut self) -> bool {
        false
    }
}

/// A struct that may have a `goal` field.
pub(crate) trait NamesGoal {
    fn named_goal(&self) -> Option<&GoalId>;
}

impl Field for bool {}
impl Field for i32 {}
impl Field for u32 {}

/// The one list of these is of the records to erase. Each erasure rewrites the journal, so one should be enough.
impl Field for u64 {
    const MAX_ITEMS: usize = 100_000;
}

impl Field for f64 {
    fn check(&self) -> Result<usize, Invalid> {
        if self.is_finite() { Ok(0) } else { Err(Invalid::new("must be a finite number")) }
    }
}

impl<T: Field> Field for Option<T> {
    fn check(&self) -> Result<usize, Invalid> {
        self.as_ref().map_or(Ok(0), T::check)
    }

    fn scrub(&mut self) -> bool {
        self.as_mut().is_some_and(T::scrub)
    }
}

impl<T: Field> Field for Vec<T> {
    fn check(&self) -> Result<usize, Invalid> {
        if self.len() > T::MAX_ITEMS {
            return Err(Invalid::new(format_args!("has {} items, and the limit is {}", self.len(), T::MAX_ITEMS)));
        }
        self.iter().map(|item| item.check().map(|bytes| bytes + 1)).sum()
    }

    fn scrub(&mut self) -> bool {
        self.iter_mut().fold(false, |changed, item| item.scrub() | changed)
    }
}

pub(crate) fn not_empty<T>(list: &[T]) -> Result<(), Invalid> {
    if list.is_empty() { Err(Invalid::new("must have at least one item")) } else { Ok(()) }
}

pub(crate) fn distinct<T: Ord + Display>(list: &[T]) -> Result<(), Invalid> {
    let mut seen = BTreeSet::new();
    list.iter().find(|item| !seen.insert(*item)).map_or(Ok(()), |item| Err(Invalid::new(format!("lists {item} twice"))))
}

pub(crate) fn at_least_one(number: &u32) -> Result<(), Invalid> {
    if *number == 0 { Err(Invalid::new("must be 1 or more")) } else { Ok(()) }
}

pub(crate) fn amount(number: &u64) -> Result<(), Invalid> {
    if *number > MAX_AMOUNT { Err(Invalid::new(format_args!("must be at most {MAX_AMOUNT}"))) } else { Ok(()) }
}

/// A field that must be there in the case described by `when`.
pub(crate) fn required<T>(field: &str, value: &Option<T>, applies: bool, when: &str) -> Result<(), Invalid> {
    if applies && value.is_none() { Err(Invalid::at(field, format_args!("is required {when}"))) } else { Ok(()) }
}

/// A field that may be there only in the case described by `when`.
pub(crate) fn only_if<T>(field: &str, value: &Option<T>, applies: bool, when: &str) -> Result<(), Invalid> {
    if !applies && value.is_some() { Err(Invalid::at(field, format_args!("is allowed only {when}"))) } else { Ok(()) }
}

pub(crate) fn one_of(word: &str, words: &[&str]) -> Result<usize, Invalid> {
    let index = words.iter().position(|known| *known == word);
    index.ok_or_else(|| Invalid::new(format_args!("must be one of {}", words.join(", "))))
}
