//! What a language says of a request to a model, as the terms of a call.

use std::path::Path;
use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value;
use turnledger::prelude::{Amounts, Labels, TurnAdmit, TurnGuard};
use turnledger_meter::{CallTerms, Error, Price, PriceFolder, Prices};

use crate::failure::{Failure, Result};

/// A call that is to begin.
#[derive(Deserialize)]
pub(super) struct NewCall {
    /// The language's name for the Turn.
    pub(super) within: u64,
    /// As JSON, so that it may be deeper and looser than a command.
    request: String,
    reserve: Option<Amounts>,
    labels: Option<Labels>,
    prices: Option<Vec<String>>,
}

/// The prices in a ledger's folder, which are read for its first call.
#[derive(Default)]
pub(crate) struct PriceSource {
    folder: OnceLock<PriceFolder>,
    loaded: OnceLock<Prices>,
}

impl PriceSource {
    pub(crate) fn look_in(&self, place: &str) -> Result<()> {
        if Path::new(place).is_dir() {
            let folder = PriceFolder::new(std::path::absolute(place)?);
            self.folder.get_or_init(|| folder);
        }
        Ok(())
    }

    fn get(&self) -> Result<Prices> {
        if let Some(prices) = self.loaded.get() {
            return Ok(prices.clone());
        }
        let prices = self.folder.get().map(PriceFolder::load).transpose()?.unwrap_or_default();
        Ok(self.loaded.get_or_init(|| prices).clone())
    }
}

impl NewCall {
    pub(super) fn terms(self, source: &PriceSource, turn: &TurnGuard) -> Result<(CallTerms, TurnAdmit)> {
        let own: Result<Vec<Price>, _> = self.prices.iter().flatten().map(|price| price.parse()).collect();
        let prices = source.get()?.with(own?);
        let request = parsed(&self.request)?;
        let terms = match (self.reserve, request["model"].as_str()) {
            (Some(reserve), Some(model)) => CallTerms::reserving(&prices, model, reserve)?,
            _ => CallTerms::of(&prices, &request)?,
        };
        let admit = terms.admission(turn, self.labels.unwrap_or_default());
        Ok((terms, admit))
    }
}

/// A request or an answer.
pub(super) fn parsed(json: &str) -> Result<Value> {
    serde_json::from_str(json).map_err(Failure::invalid)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Ledger(error) => error.into(),
            Error::File(path, error) => Self::file(&path, error),
            other => Self::invalid(other),
        }
    }
}
