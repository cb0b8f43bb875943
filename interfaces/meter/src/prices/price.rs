//! A price of one's own.

use std::fmt;
use std::str::FromStr;

use crate::bill::Counts;
use crate::error::Error;

const FORM: &str = "a price is MODEL=IN/OUT in dollars a million tokens, such as my-model=3/15, \
    or in full MODEL=IN/OUT/CACHE_READ/CACHE_WRITE@CONTEXT_WINDOW";

/// A model's price, written `MODEL=IN/OUT` in dollars a million tokens.
///
/// `/READ/WRITE` may follow for cached tokens, which otherwise cost `IN`, and then `@TOKENS` for the context window.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Price {
    pub(super) model: String,
    /// Picodollars a token: input, output, cache reads and cache writes.
    rates: [u64; 4],
    pub(super) window: Option<u64>,
}

impl Price {
    /// The model that it is for.
    pub fn model(&self) -> &str {
        &self.model
    }

    pub(super) fn is_free(&self) -> bool {
        self.rates == [0; 4]
    }

    pub(super) fn picos(&self, counts: &Counts) -> u128 {
        let tokens = [counts.input, counts.output, counts.cache_read, counts.cache_write];
        tokens.into_iter().zip(self.rates).map(|(tokens, rate)| u128::from(tokens) * u128::from(rate)).sum()
    }
}

impl FromStr for Price {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text).ok_or_else(|| Error::Invalid(FORM.into()))
    }
}

fn parse(text: &str) -> Option<Price> {
    let (model, terms) = text.rsplit_once('=')?;
    let model = model.trim();
    if model.is_empty() || model.starts_with('#') || model.contains(char::is_control) {
        return None;
    }
    let (rates, window) = match terms.split_once('@') {
        Some((rates, window)) => (rates, Some(window.trim().parse().ok().filter(|window| *window > 0)?)),
        None => (terms, None),
    };
    let rates = match rates.split('/').map(rate).collect::<Option<Vec<_>>>()?[..] {
        [input, output] => [input, output, input, input],
        [input, output, read, write] => [input, output, read, write],
        _ => return None,
    };
    Some(Price { model: model.into(), rates, window })
}

/// Dollars a million tokens, to six places, are whole picodollars a token.
fn rate(text: &str) -> Option<u64> {
    let text = text.trim().trim_start_matches('$');
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_number = text.contains(|c: char| c.is_ascii_digit()) && !text.starts_with('+') && fraction.len() <= 6;
    format!("{whole}{fraction:0<6}").parse().ok().filter(|_| is_number)
}

impl fmt::Display for Price {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [input, output, read, write] = self.rates.map(|rate| {
            let dollars = format!("{}.{:06}", rate / 1_000_000, rate % 1_000_000);
            dollars.trim_end_matches('0').trim_end_matches('.').to_owned()
        });
        write!(f, "{}={input}/{output}", self.model)?;
        if read != input || write != input {
            write!(f, "/{read}/{write}")?;
        }
        self.window.map_or(Ok(()), |window| write!(f, "@{window}"))
    }
}
