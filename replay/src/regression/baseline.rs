//! A baseline file: an opening line with its version, a line for each step, and a closing line, so that a cut shows.

use std::io::{BufRead, BufWriter, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use turnledger::internal::Lines;
use turnledger::prelude::{Hash, Seq};

use super::steps::Step;
use crate::error::{Error, Result};

const VERSION: u32 = 1;
const LINE_LIMIT_BYTES: usize = 64 << 20;

#[derive(Serialize, Deserialize)]
struct Opening {
    turnledger_baseline: u32,
}

/// The last record that the baseline covers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Closing {
    pub(super) records: Seq,
    pub(super) head: Hash,
}

pub(super) struct BaselineWriter<W: Write>(BufWriter<W>);

impl<W: Write> BaselineWriter<W> {
    pub(super) fn new(out: W) -> Result<Self> {
        let mut writer = Self(BufWriter::new(out));
        writer.line(&Opening { turnledger_baseline: VERSION })?;
        Ok(writer)
    }

    pub(super) fn step(&mut self, step: &Step) -> Result<()> {
        self.line(step)
    }

    pub(super) fn finish(mut self, (records, head): (Seq, Hash)) -> Result<()> {
        self.line(&Closing { records, head })?;
        self.0.flush().map_err(Error::Write)
    }

    fn line(&mut self, value: &impl Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, value).map_err(|error| Error::Write(error.into()))?;
        self.0.write_all(b"\n").map_err(Error::Write)
    }
}

pub(super) enum Line {
    Step(Step),
    Closing(Closing),
}

/// Reads a baseline one line ahead.
pub(super) struct BaselineReader<R> {
    lines: Lines<R>,
    number: u64,
    pub(super) ahead: Line,
}

impl<R: BufRead> BaselineReader<R> {
    pub(super) fn new(input: R) -> Result<Self> {
        let mut reader =
            Self { lines: Lines::new(input, LINE_LIMIT_BYTES), number: 0, ahead: Line::Step(Step::default()) };
        let text = reader.text()?.unwrap_or_default();
        match serde_json::from_str(&text) {
            Ok(Opening { turnledger_baseline: VERSION }) => reader.next_step(0).map(|_| reader),
            Ok(Opening { turnledger_baseline: other }) => {
                Err(reader.bad(format!("it has version {other}, not {VERSION}")))
            }
            Err(_) => Err(reader.bad("this is not a file that `replay --record` wrote")),
        }
    }

    /// The next step, unless it is of a record after `seq`.
    pub(super) fn next_step(&mut self, seq: Seq) -> Result<Option<Step>> {
        let reached = match &self.ahead {
            Line::Step(step) if step.seq <= seq => step.seq,
            _ => return Ok(None),
        };
        let text = self.text()?.ok_or_else(|| self.bad("the file is cut off after this line"))?;
        let next = match self.parse(&text) {
            Ok(Step { seq, .. }) if seq < reached => return Err(self.bad("it is out of order")),
            Ok(step) => Line::Step(step),
            Err(error) => Line::Closing(self.parse(&text).map_err(|_| error)?),
        };
        if matches!(next, Line::Closing(_)) && self.text()?.is_some() {
            return Err(self.bad("it follows the closing line"));
        }
        let Line::Step(step) = std::mem::replace(&mut self.ahead, next) else { return Ok(None) };
        Ok(Some(step))
    }

    fn text(&mut self) -> Result<Option<String>> {
        let Some((number, text)) = self.lines.next().transpose().map_err(Error::ReadBaseline)? else {
            return Ok(None);
        };
        self.number = number;
        text.map(Some).map_err(|invalid| self.bad(invalid))
    }

    fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        serde_json::from_str(text).map_err(|error| self.bad(error))
    }

    fn bad(&self, problem: impl ToString) -> Error {
        Error::BadBaseline { line: self.number.max(1), problem: problem.to_string() }
    }
}
