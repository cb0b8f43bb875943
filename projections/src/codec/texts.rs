//! Free text, which a record of format 2 keeps apart from its other bytes.
//!
//! Each free text in a value has a *place*, counted from 0 in the order of encoding. When the texts are kept apart,
//! a place holds only the number of its text, and equal texts share a number.

use bincode::error::DecodeError;
use smol_str::SmolStr;

use super::numbering::{Numbering, glance};

/// Stands for erased text wherever it has no number. As a string's header it would repeat one that no value has.
pub(super) const ERASED: usize = u32::MAX as usize;

/// A place that reads `[erased]`.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Gap {
    pub(crate) place: usize,
    /// The number of the text that stood there. There is none if it was copied from text that was erased already.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) text: Option<usize>,
}

/// One of the different texts of a value.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Distinct {
    Present(SmolStr),
    /// With the number that its gaps give it.
    Erased(usize),
}

/// The texts of the value that is being written.
#[derive(Default)]
pub(super) struct Collected {
    pub(super) are_apart: bool,
    /// The text at each place, if someone has asked for that.
    pub(super) by_place: Option<Vec<Option<SmolStr>>>,
    pub(super) distinct: Numbering<Distinct>,
    /// Those still to come, last first.
    gaps: Vec<Gap>,
    places: usize,
}

impl Collected {
    #[inline]
    pub(super) fn keep_apart(&mut self, gaps: &[Gap]) {
        self.are_apart = true;
        self.gaps.extend(gaps.iter().rev());
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.are_apart = false;
        self.by_place = None;
        self.distinct.clear();
        self.gaps.clear();
        self.places = 0;
    }

    /// The number to write at the next place, unless the text itself is to stand there.
    #[inline]
    pub(super) fn note(&mut self, text: Option<&SmolStr>) -> Option<usize> {
        if let Some(by_place) = &mut self.by_place {
            by_place.push(text.cloned());
        }
        self.are_apart.then(|| self.number(text))
    }

    /// A gap stands for the text at its place, whatever that is.
    fn number(&mut self, text: Option<&SmolStr>) -> usize {
        let place = self.places;
        self.places += 1;
        let distinct = match self.gaps.pop_if(|gap| gap.place == place) {
            Some(gap) => gap.text.map(Distinct::Erased),
            None => text.cloned().map(Distinct::Present),
        };
        let Some(distinct) = distinct else { return ERASED };
        let seen = if let Distinct::Present(text) = &distinct { glance(text) } else { 0 };
        let next = self.distinct.all().len();
        self.distinct.note(&distinct, seen).unwrap_or(next)
    }
}

/// The texts of the value that is being read.
#[derive(Debug, Default)]
pub(super) struct Supplied {
    /// By their numbers, if they are kept apart. An erased one is `None`.
    pub(super) apart: Vec<Option<SmolStr>>,
    gaps: Vec<Gap>,
    places: usize,
}

impl Supplied {
    pub(super) fn new(apart: Vec<Option<SmolStr>>) -> Self {
        Self { apart, ..Self::default() }
    }

    /// Notes that the next place has a text of its own.
    #[inline]
    pub(super) fn pass(&mut self) {
        self.places += 1;
    }

    /// The text that this number gives the next place, unless it is erased.
    pub(super) fn take(&mut self, number: usize) -> Result<Option<SmolStr>, DecodeError> {
        let number = Some(number).filter(|number| *number != ERASED);
        let text = match number {
            Some(number) => self.apart.get(number).ok_or(DecodeError::Other("the number of no text"))?.clone(),
            None => None,
        };
        if text.is_none() {
            self.gaps.push(Gap { place: self.places, text: number });
        }
        self.pass();
        Ok(text)
    }

    /// The gaps with which to encode the value again. With any, its other texts would be kept apart, as they were not.
    pub(super) fn into_gaps(self) -> Vec<Gap> {
        if self.apart.is_empty() && self.gaps.len() < self.places { Vec::new() } else { self.gaps }
    }
}
