//! The usage file: JSON objects of units and amounts, which add up.
//!
//! A program may be killed halfway through a write, or log into the file by mistake. So every amount that can be read
//! counts, and whatever cannot be read makes the rest a lower bound.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::OpenOptions;
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use nix::fcntl::OFlag;
use serde::Deserializer;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;
use turnledger::prelude::{Decimal, Unit};

/// How much of the file is read.
const LIMIT: usize = 64 << 20;
/// What a program writes when it cannot tell.
const UNKNOWN: &[u8] = b"\"unknown\"";

#[derive(Default)]
pub(super) struct UsageFile {
    /// Fractions are kept until all have been added.
    sums: BTreeMap<String, Decimal>,
    /// Whether there may have been more.
    pub(super) is_unsure: bool,
    /// The first thing that could not be read.
    pub(super) problem: Option<String>,
}

impl UsageFile {
    pub(super) fn read(path: &Path) -> Self {
        let mut usage = Self::default();
        let mut bytes = Vec::new();
        match read_into(path, &mut bytes) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => usage.is_unsure = true,
            Err(error) => usage.note(error),
            Ok(length) if length > LIMIT => usage.note("it is longer than 64 MiB"),
            Ok(_) if bytes.trim_ascii().is_empty() => usage.note("it is empty"),
            Ok(_) => {}
        }
        usage.add_all(&bytes);
        usage
    }

    /// Each unit's sum.
    pub(super) fn sums(&self) -> impl Iterator<Item = (&str, Decimal)> {
        self.sums.iter().map(|(unit, sum)| (unit.as_str(), *sum))
    }

    /// Keeps only some units.
    pub(super) fn retain(&mut self, mut is_kept: impl FnMut(&str) -> bool) {
        self.sums.retain(|unit, _| is_kept(unit));
    }

    fn add_all(&mut self, mut rest: &[u8]) {
        while let [_, after_first @ ..] = rest {
            let mut passed = [UNKNOWN, "\u{feff}".as_bytes(), b" ", b"\t", b"\r", b"\n"].into_iter();
            if let Some(word) = passed.find(|word| rest.starts_with(word)) {
                self.is_unsure |= word == UNKNOWN;
                rest = &rest[word.len()..];
                continue;
            }
            let read = match rest {
                [b'{', ..] => serde_json::Deserializer::from_reader(&mut rest).deserialize_map(&mut *self).is_ok(),
                _ => false,
            };
            if !read {
                self.note(r#"it must hold only JSON objects, such as {"tokens": 5200}"#);
                // An object that was cut short may have swallowed the start of the next.
                let next = after_first.iter().position(|byte| *byte == b'{');
                rest = &after_first[next.unwrap_or(after_first.len())..];
            }
        }
    }

    fn note(&mut self, problem: impl fmt::Display) {
        self.is_unsure = true;
        self.problem.get_or_insert_with(|| problem.to_string());
    }
}

/// Adds each amount as it is read, so those of an object that is cut short count too.
impl<'de> Visitor<'de> for &mut UsageFile {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object of units and amounts")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some((unit, value)) = entries.next_entry::<String, Box<RawValue>>()? {
            // The number is read from its own digits. Dollars may be a string, as decimals often are in JSON.
            let digits = if unit == Unit::USD.as_str() { value.get().trim_matches('"') } else { value.get() };
            match digits.parse() {
                Ok(amount) => {
                    let sum = self.sums.entry(unit).or_default();
                    *sum = sum.plus(amount);
                }
                Err(problem) => self.note(format_args!("{unit} {problem}")),
            }
        }
        Ok(())
    }
}

fn read_into(path: &Path, bytes: &mut Vec<u8>) -> io::Result<usize> {
    // Opening a FIFO would wait for a writer, and the program has gone.
    let file = OpenOptions::new().read(true).custom_flags(OFlag::O_NONBLOCK.bits()).open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    file.take(LIMIT as u64 + 1).read_to_end(bytes)
}
