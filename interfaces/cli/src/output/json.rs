//! JSON on standard output.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{delivered, is_unsafe};

/// Prints one value on one line.
pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let mut lines = JsonLines::new();
    delivered(lines.push(value).and_then(|()| lines.flush())).map(drop)
}

/// A value as JSON. It goes by way of text, since a total may be too wide for a `Value` to take directly.
pub(crate) fn to_json(value: &impl Serialize) -> Value {
    serde_json::to_string(value).and_then(|json| serde_json::from_str(&json)).unwrap_or_default()
}

/// Buffered standard output for lines of JSON.
///
/// JSON leaves some control characters bare. For a terminal they are escaped too, which changes no value.
pub(crate) struct JsonLines {
    out: BufWriter<Stdout>,
    /// The start of a line that is on its way to a terminal.
    unfinished: Option<Vec<u8>>,
    has_lost_its_reader: bool,
    /// Kept, so that a line allocates nothing.
    line: Vec<u8>,
}

impl JsonLines {
    pub(crate) fn new() -> Self {
        Self {
            out: BufWriter::with_capacity(1 << 16, io::stdout()),
            unfinished: io::stdout().is_terminal().then(Vec::new),
            has_lost_its_reader: false,
            line: Vec::new(),
        }
    }

    pub(crate) fn push(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = std::mem::take(&mut self.line);
        line.clear();
        serde_json::to_writer(&mut line, value)?;
        line.push(b'\n');
        self.write_all(&line).map(|()| self.line = line)
    }

    /// Whether a write has failed because the pipe was closed.
    pub(crate) fn has_lost_its_reader(&self) -> bool {
        self.has_lost_its_reader
    }

    fn noting<T>(&mut self, result: io::Result<T>) -> io::Result<T> {
        result.inspect_err(|error| self.has_lost_its_reader |= error.kind() == io::ErrorKind::BrokenPipe)
    }

    fn pass_on(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(unfinished) = &mut self.unfinished else { return self.out.write(bytes) };
        let (lines, rest) = bytes.split_at(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        if !lines.is_empty() {
            unfinished.extend(lines);
            for letter in String::from_utf8_lossy(&std::mem::take(unfinished)).chars() {
                match letter != '\n' && is_unsafe(letter) {
                    true => write!(self.out, "\\u{:04x}", u32::from(letter))?,
                    false => write!(self.out, "{letter}")?,
                }
            }
        }
        unfinished.extend(rest);
        Ok(bytes.len())
    }
}

impl Write for JsonLines {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.pass_on(bytes);
        self.noting(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        let flushed = self.out.flush();
        self.noting(flushed)
    }
}
