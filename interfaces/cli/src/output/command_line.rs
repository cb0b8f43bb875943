//! Commands that are printed for the reader to run.

use std::fmt;

use super::is_unsafe;

/// A command, quoted for a shell. A flag and its value are one part, so that no line break comes between them.
#[derive(Clone, Default)]
pub(crate) struct CommandLine {
    pub(super) parts: Vec<String>,
}

impl CommandLine {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    pub(crate) fn word(mut self, word: &str) -> Self {
        self.parts.push(quoted(word));
        self
    }

    /// Adds a value that no flag names, as the last word.
    pub(crate) fn operand(self, value: &str) -> Self {
        if value.starts_with('-') { self.word("--").word(value) } else { self.word(value) }
    }

    pub(crate) fn flag(mut self, name: &str, value: &str) -> Self {
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        self.parts.push(format!("--{name}{joint}{}", quoted(value)));
        self
    }
}

impl fmt::Display for CommandLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.parts.join(" "))
    }
}

/// Control characters take the `$'…'` form, which is the only one that a terminal can show.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-./:=@,+".contains(letter);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into();
    }
    if !word.contains(is_unsafe) {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    let spell = |letter: char| match letter {
        '\'' | '\\' => format!("\\{letter}"),
        _ if is_unsafe(letter) => letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
        _ => letter.into(),
    };
    format!("$'{}'", word.chars().map(spell).collect::<String>())
}
