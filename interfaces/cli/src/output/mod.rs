//! Getting text to a terminal or a pipe.
//!
//! Users' text may hold anything, so all that people read goes through a [`Page`], and all JSON through [`JsonLines`].
//! Neither lets a control sequence through to a terminal. Colour is dropped unless a terminal is there to show it.

mod command_line;
mod file;
mod json;
mod page;
mod progress;
mod sheet;
mod text;

use std::fmt;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};

pub(crate) use command_line::CommandLine;
pub(crate) use file::{file_named, write_whole};
pub(crate) use json::{JsonLines, print_json, to_json};
pub(crate) use page::Page;
pub(crate) use progress::{LiveLine, bytes_bar, records_bar};
pub(crate) use sheet::{bare, print_csv, unit_heading};
pub(crate) use text::{is_unsafe, one_line, safe, shorten};
pub(crate) use turnledger::wording::{count, number};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const COMMAND: Style = AnsiColor::Cyan.on_default();

/// The context of an error in writing output, which makes it a matter of storage and not of input.
#[derive(Debug)]
pub(crate) struct WriteFailed(pub(crate) String);

impl fmt::Display for WriteFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot write {}", self.0)
    }
}

/// Prints text that is known to be safe.
pub(crate) fn print(text: &str) -> Result<()> {
    delivered(anstream::stdout().write_all(text.as_bytes())).map(drop)
}

/// Whether a write to standard output had a reader. One that has left, as `head` does, is no error.
pub(crate) fn delivered(written: io::Result<()>) -> Result<bool> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true).context(WriteFailed("the output".into())),
    }
}
