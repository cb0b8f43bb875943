//! Free text. Secrets are removed from it before a command is compared, hashed or stored.

use smol_str::SmolStr;

use super::{Field, Invalid, LabelName, Map, secrets, string_type};

const MAX_TEXT_BYTES: usize = 64 << 10;
const MAX_LABEL_CHARS: usize = 128;
const MAX_LABELS: usize = 16;

string_type! {
    /// Text of up to 64 KiB that is not blank. It is stored as sent, unless it holds an unmistakable secret.
    Text
}

string_type! {
    /// What a program printed: like [`Text`], but it may be blank.
    Printed
}

string_type! {
    /// An error message. Anything that might be a secret is removed, as are stack frames, and 600 characters are kept.
    Diagnostic
}

string_type! {
    /// A label's value: [`Text`] of up to 128 characters.
    LabelValue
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
        not_blank(self)?;
        bounded(self)
    }

    fn scrub(&mut self) -> bool {
        replace(&mut self.0, secrets::clean_text)
    }
}

impl Field for Printed {
    fn check(&self) -> Result<usize, Invalid> {
        bounded(self)
    }

    fn scrub(&mut self) -> bool {
        replace(&mut self.0, secrets::clean_text)
    }
}

impl Field for Diagnostic {
    fn check(&self) -> Result<usize, Invalid> {
        bounded(self)
    }

    fn scrub(&mut self) -> bool {
        replace(&mut self.0, secrets::clean_diagnostic)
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

fn bounded(text: &str) -> Result<usize, Invalid> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Invalid::new(format_args!("has {} bytes, and the limit is {MAX_TEXT_BYTES}", text.len())));
    }
    Ok(text.len())
}

fn replace(text: &mut SmolStr, clean: fn(&str) -> std::borrow::Cow<'_, str>) -> bool {
    let cleaned = clean(text);
    let changed = cleaned != text.as_str();
    if changed {
        *text = SmolStr::new(cleaned);
    }
    changed
}
