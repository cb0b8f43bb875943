//! Reads JSON Lines a line at a time, so that damage costs one line and size costs no memory.
//!
//! Lines are numbered as an editor numbers them. Blank ones are counted but not handed out.

use std::io::{self, BufRead, BufReader, Read};

use serde::Deserialize;
use serde_json::error::Category;

/// The longest line or record that is read. GLLA starts a new file at half of this.
pub(super) const LIMIT_BYTES: u64 = 16 << 20;

/// Why a line cannot be read.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("the line is longer than {} MiB", LIMIT_BYTES >> 20)]
    TooLong,
    #[error("the line is not UTF-8")]
    NotUtf8,
    #[error("the line is not a JSON object")]
    NotAnObject,
    #[error("the JSON is cut off")]
    Cut,
    #[error("the JSON is malformed at column {0}")]
    Malformed(usize),
    #[error("the JSON is not in this format's shape: {0}")]
    WrongShape(String),
}

impl From<serde_json::Error> for Unreadable {
    fn from(error: serde_json::Error) -> Self {
        match error.classify() {
            Category::Eof => Self::Cut,
            Category::Syntax | Category::Io => Self::Malformed(error.column()),
            Category::Data => {
                // The parser's own line number counts from the start of the text it was given.
                let message = error.to_string();
                Self::WrongShape(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).to_owned())
            }
        }
    }
}

/// Parses a JSON object. Serde alone would also fill a struct from an array.
pub(super) fn parse_object<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Unreadable> {
    if !text.trim_start().starts_with('{') {
        return Err(Unreadable::NotAnObject);
    }
    Ok(serde_json::from_str(text)?)
}

pub(super) struct Line<'a> {
    pub(super) number: u64,
    pub(super) text: Result<&'a str, Unreadable>,
}

pub(super) struct Lines<R> {
    reader: BufReader<R>,
    buffer: Vec<u8>,
    number: u64,
}

impl<R: Read> Lines<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader: BufReader::with_capacity(1 << 16, reader), buffer: Vec::new(), number: 0 }
    }

    pub(super) fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            self.buffer.clear();
            self.number += 1;
            let length = self.reader.by_ref().take(LIMIT_BYTES + 1).read_until(b'\n', &mut self.buffer)?;
            if length == 0 {
                return Ok(None);
            }
            if length as u64 > LIMIT_BYTES && !self.buffer.ends_with(b"\n") {
                self.reader.skip_until(b'\n')?;
                return Ok(Some(Line { number: self.number, text: Err(Unreadable::TooLong) }));
            }
            if !self.buffer.trim_ascii().is_empty() {
                let text = str::from_utf8(self.buffer.trim_ascii_end()).map_err(|_| Unreadable::NotUtf8);
                return Ok(Some(Line { number: self.number, text }));
            }
        }
    }
}
