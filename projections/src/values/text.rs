//! Free text. Secrets are removed from it before a command is compared, hashed or stored.

use std::borrow::Cow;
use std::ops::Deref;

use smol_str::SmolStr;

use super::{ERASED, Erasable, Field, Invalid, LabelName, Map, secrets, string_type};

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_LABEL_CHARS: usize = 128;
const MAX_LABELS: usize = 16;

string_type! {
    /// Text of up to 64 KiB that is not blank. It is stored as sent, unless it holds an unmistakable secret.
    erasable Text
}

string_type! {
    /// What a program printed: like [`Text`], but it may be blank.
    erasable Printed
}

string_type! {
    /// An error message. Anything that might be a secret is removed, as are stack frames, and 600 characters are kept.
    erasable Diagnostic
}

string_type! {
    /// A label's value: [`Text`] of up to 128 characters.
    LabelValue
}

string_type! {
    /// An id or one of the ledger's own words, as a fact of a refusal. It is no free text, and is never erased.
    Word
}

/// Up to 16 names with short values, by which settlements can be grouped.
pub type Labels = Map<LabelName, LabelValue>;

impl<N: Into<LabelName>, V: Into<LabelValue>, const COUNT: usize> From<[(N, V); COUNT]> for Labels {
    fn from(labels: [(N, V); COUNT]) -> Self {
        labels.into_iter().map(|(name, value)| (name.into(), value.into())).collect()
    }
}

impl Labels {
    /// The check on a command's labels.
    pub(crate) fn few(&self) -> Result<(), Invalid> {
        if self.len() > MAX_LABELS { Err(Invalid::new(format_args!("may have {MAX_LABELS} names"))) } else { Ok(()) }
    }
}

impl Field for Text {
    fn check(&self) -> Result<usize, Invalid> {
        self.0.present().map_or(Ok(()), |text| not_blank(text))?;
        bounded(&self.0)
    }

    fn scrub(&mut self) -> bool {
        scrub(&mut self.0, secrets::clean_text)
    }
}

impl Field for Printed {
    fn check(&self) -> Result<usize, Invalid> {
        bounded(&self.0)
    }

    fn scrub(&mut self) -> bool {
        scrub(&mut self.0, secrets::clean_text)
    }
}

impl Field for Diagnostic {
    fn check(&self) -> Result<usize, Invalid> {
        bounded(&self.0)
    }

    fn scrub(&mut self) -> bool {
        scrub(&mut self.0, secrets::clean_diagnostic)
    }
}

impl Field for LabelValue {
    fn check(&self) -> Result<usize, Invalid> {
        not_blank(self)?;
        if self.chars().count() > MAX_LABEL_CHARS {
            return Err(Invalid::new(format_args!("must have at most {MAX_LABEL_CHARS} characters")));
        }
        Ok(self.len())
    }

    fn scrub(&mut self) -> bool {
        replace(&mut self.0, secrets::clean_text)
    }
}

pub(crate) fn not_blank(text: &str) -> Result<(), Invalid> {
    if text.trim_start().is_empty() { Err(Invalid::new("must not be blank")) } else { Ok(()) }
}

fn bounded(text: &Erasable) -> Result<usize, Invalid> {
    let Some(text) = text.present() else { return Ok(0) };
    if text.len() > MAX_TEXT_BYTES {
        return Err(Invalid::new(format_args!("has {} bytes, and the limit is {MAX_TEXT_BYTES}", text.len())));
    }
    Ok(text.len())
}

/// Erased text that a caller has read and now sends back is sent as the letters that it reads as.
fn scrub(text: &mut Erasable, clean: fn(&str) -> Cow<'_, str>) -> bool {
    if text.present().is_none() {
        *text = ERASED.into();
    }
    replace(text, clean)
}

fn replace<T: Deref<Target = str> + From<SmolStr>>(text: &mut T, clean: fn(&str) -> Cow<'_, str>) -> bool {
    let cleaned = clean(text);
    let changed = cleaned != **text;
    if changed {
        *text = SmolStr::new(cleaned).into();
    }
    changed
}
