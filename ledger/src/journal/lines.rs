//! Reading JSON Lines as people save them, in bounded memory.

use std::io::{self, BufRead, Read};

use turnledger_projections::prelude::Invalid;

/// The lines of a file that are not blank, each with its number from 1.
///
/// A byte-order mark and carriage returns are dropped. A line that is too long or is not UTF-8 is [`Invalid`], and
/// the lines after it are still read.
///
/// ```
/// let lines = turnledger::internal::Lines::new("\u{feff}one\r\n\r\nfar too long\nfour".as_bytes(), 8);
/// let lines: Vec<_> = lines.map(|line| line.map(|(number, text)| (number, text.ok()))).collect::<Result<_, _>>()?;
/// assert_eq!(lines, [(1, Some("one".into())), (3, None), (4, Some("four".into()))]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Lines<R> {
    reader: R,
    max_bytes: usize,
    number: u64,
}

impl<R: BufRead> Lines<R> {
    /// Reads lines of up to `max_bytes`.
    pub fn new(reader: R, max_bytes: usize) -> Self {
        Self { reader, max_bytes, number: 0 }
    }

    /// The reader, to see what it has buffered.
    pub fn reader(&self) -> &R {
        &self.reader
    }

    /// The next line, which is `Some(Ok(""))` if it is blank.
    fn read(&mut self) -> io::Result<Option<Result<String, Invalid>>> {
        const MARK_AND_ENDING: usize = "\u{feff}\r\n".len();
        let mut bytes = Vec::with_capacity(256);
        let room = self.max_bytes + MARK_AND_ENDING;
        if self.reader.by_ref().take(room as u64).read_until(b'\n', &mut bytes)? == 0 {
            return Ok(None);
        }
        self.number += 1;
        let too_long =
            || Ok(Some(Err(Invalid::new(format_args!("is longer than the limit of {} bytes", self.max_bytes)))));
        let is_cut = bytes.len() == room && bytes.last() != Some(&b'\n');
        if is_cut {
            self.reader.skip_until(b'\n')?;
        }
        if memchr::memchr_iter(b'\r', &bytes).any(|at| bytes[..at].ends_with(b"}") && bytes[at..].starts_with(b"\r{")) {
            return Ok(Some(Err(Invalid::new("lines must end in LF or CRLF, not in CR alone"))));
        }
        if is_cut {
            return too_long();
        }
        let Ok(mut line) = String::from_utf8(bytes) else {
            return Ok(Some(Err(Invalid::new("is not UTF-8: save the file with that encoding"))));
        };
        line.truncate(line.trim_ascii_end().len());
        line.drain(..line.len() - line.trim_start_matches('\u{feff}').trim_ascii_start().len());
        if line.len() > self.max_bytes { too_long() } else { Ok(Some(Ok(line))) }
    }

    /// As `next`, but a blank line is `Some("")` and is not waited past, for a caller that must not block.
    pub fn next_or_blank(&mut self) -> Option<io::Result<(u64, Result<String, Invalid>)>> {
        Some(self.read().transpose()?.map(|line| (self.number, line)))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = io::Result<(u64, Result<String, Invalid>)>;

    fn next(&mut self) -> Option<Self::Item> {
        std::iter::from_fn(|| self.next_or_blank()).find(|line| !matches!(line, Ok((_, Ok(text))) if text.is_empty()))
    }
}
