//! The two files in which prices are kept.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use genai_prices::Calculator;
use turnledger::internal::WholeFile;

use super::{Price, Prices};
use crate::error::{Error, Result};

const OWN: &str = "prices.txt";
const TABLE: &str = "price-table.json";

/// A folder, usually the ledger's, that may hold `prices.txt`, with a [`Price`] a line, and a newer table.
#[derive(Debug, Clone)]
pub struct PriceFolder(PathBuf);

impl PriceFolder {
    /// The folder at this path.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The prices that it gives. Without either file they are the bundled ones.
    pub fn load(&self) -> Result<Prices> {
        let path = self.0.join(TABLE);
        let table = read(&path)?.map(|text| table(&text).map_err(|error| invalid(&path, error))).transpose()?;
        let own = self.lines()?.into_iter().filter_map(|(_, price)| price);
        Ok(Prices { table: table.map(Arc::new), ..Prices::default() }.with(own))
    }

    /// Keeps prices of one's own, in place of any for the same models. Other lines stay as they are.
    pub fn set(&self, prices: &[Price]) -> Result<()> {
        let lock = File::open(&self.0).and_then(|folder| folder.lock().map(|()| folder));
        let _lock = lock.map_err(|error| Error::File(self.0.clone(), error))?;
        let is_replaced = |old: &Price| prices.iter().any(|new| new.model.eq_ignore_ascii_case(&old.model));
        let kept = self.lines()?.into_iter().filter(|(_, price)| !price.as_ref().is_some_and(is_replaced));
        let lines = kept.map(|(line, _)| line).chain(prices.iter().map(Price::to_string));
        self.write(OWN, &lines.map(|line| line + "\n").collect::<String>())
    }

    /// Keeps a table in the format of `genai-prices`, if it can be read, and says how many models it has.
    pub fn update(&self, text: &str) -> Result<usize> {
        let models = table(text)?.providers().map(|provider| provider.models().count()).sum();
        if models == 0 {
            return Err(Error::Invalid("this table has no models".into()));
        }
        self.write(TABLE, text)?;
        Ok(models)
    }

    /// Each line of `prices.txt`, with its price unless it is blank or a comment.
    fn lines(&self) -> Result<Vec<(String, Option<Price>)>> {
        let path = self.0.join(OWN);
        let mut lines = Vec::new();
        let text = read(&path)?.unwrap_or_default();
        for (line, number) in without_mark(&text).lines().flat_map(|line| line.split('\r')).zip(1..) {
            let text = Some(line.trim()).filter(|text| !text.is_empty() && !text.starts_with('#'));
            let price = text.map(str::parse::<Price>).transpose();
            lines.push((line.into(), price.map_err(|error| invalid(&path, format_args!("line {number}: {error}")))?));
        }
        Ok(lines)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        let write = || -> io::Result<()> {
            let file = WholeFile::create(&path, true)?;
            file.as_file().write_all(text.as_bytes())?;
            file.keep()
        };
        write().map_err(|error| Error::File(path.clone(), error))
    }
}

fn table(text: &str) -> Result<Calculator> {
    Calculator::from_json(without_mark(text))
        .map_err(|error| Error::Invalid(format!("this is no table of genai-prices: {error}")))
}

fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::File(path.into(), error)),
    }
}

fn invalid(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("{}: {problem}", path.display()))
}
