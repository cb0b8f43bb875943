//! Text that came from a journal may be of any length and hold anything, so it is clipped and made inert.

use std::fmt::{self, Write};

use turnledger::prelude::AccountValue;

/// Copies `text`, ending it with an ellipsis after at most `limit_bytes` if it is longer.
pub(crate) fn clip(text: &str, limit_bytes: usize) -> String {
    if text.len() <= limit_bytes {
        return text.to_owned();
    }
    let end = (0..=limit_bytes).rfind(|&index| text.is_char_boundary(index)).unwrap_or(0);
    format!("{}…", &text[..end])
}

/// Shows text with its control characters spelt out, so that it cannot drive a terminal or reorder what is around it.
pub(crate) struct Inert<'a>(pub(crate) &'a str);

impl fmt::Display for Inert<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for character in self.0.chars() {
            if character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
                write!(formatter, "{}", character.escape_default())?;
            } else {
                formatter.write_char(character)?;
            }
        }
        Ok(())
    }
}

/// An account as a finding names it: `plan`, or `plan (acme, ada)`.
#[derive(Clone, Copy)]
pub(crate) struct AccountName<'a> {
    pub(crate) budget: &'a str,
    pub(crate) of: &'a [AccountValue],
}

impl fmt::Display for AccountName<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.of {
            [] => formatter.write_str(self.budget),
            of => write!(formatter, "{} ({})", self.budget, of.join(", ")),
        }
    }
}
