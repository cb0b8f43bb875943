//! Prices: the table of `genai-prices`, and one's own over it.

mod folder;
mod price;
mod tariff;

use std::sync::Arc;

pub use folder::PriceFolder;
use genai_prices::Calculator;
pub use price::Price;
use serde::Serialize;
use serde_json::Value;
pub(crate) use tariff::Tariff;
use turnledger::prelude::Amounts;

use crate::bill::{Bill, Counts};
use crate::error::{Error, Result};

/// Where the newest table is published.
pub const TABLE_URL: &str = genai_prices::REMOTE_DATA_URL;

/// What models cost. It is cheap to clone.
#[derive(Debug, Clone, Default)]
pub struct Prices {
    /// A table that replaces the bundled one.
    table: Option<Arc<Calculator>>,
    /// The last for a model wins.
    own: Arc<Vec<Price>>,
}

/// A model's standard rates for a short prompt, in dollars a million tokens.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[expect(missing_docs, reason = "the fields are named after the units")]
pub struct Quote {
    pub input: f64,
    pub output: f64,
    pub cache_read: f64,
    pub cache_write: f64,
    pub context_window: Option<u64>,
}

impl Prices {
    /// The table that came with this release.
    pub fn bundled() -> Self {
        Self::default()
    }

    /// These prices, with some of one's own over them.
    #[must_use]
    pub fn with(mut self, prices: impl IntoIterator<Item = Price>) -> Self {
        Arc::make_mut(&mut self.own).extend(prices);
        self
    }

    /// What to book for a provider's answer. For a usage object alone, which names no model, give `model`.
    pub fn usage(&self, answer: &Value, model: Option<&str>) -> Result<Amounts> {
        let bill = Bill::read(answer).ok_or_else(|| Error::Invalid("the answer holds no usage".into()))?;
        let model = model.or(answer["model"].as_str());
        let model = model.ok_or_else(|| Error::Invalid("the answer names no model, so give one".into()))?;
        let picos = self.tariff(model, None).picos(&bill.counts, &bill.terms);
        Ok(bill.counts.amounts(Some(picos.ok_or_else(|| Error::Unpriced(model.into()))?)))
    }

    /// What a model costs.
    pub fn quote(&self, model: &str) -> Result<Quote> {
        let tariff = self.tariff(model, None);
        let none = Counts::default();
        let rate = |counts: Counts| {
            let picos = tariff.picos(&counts, &[]).zip(tariff.picos(&none, &[]));
            picos.map(|(with, without)| (with - without) as f64 / 1e9).ok_or_else(|| Error::Unpriced(model.into()))
        };
        Ok(Quote {
            input: rate(Counts { input: 1000, ..none })?,
            output: rate(Counts { output: 1000, ..none })?,
            cache_read: rate(Counts { cache_read: 1000, ..none })?,
            cache_write: rate(Counts { cache_write: 1000, ..none })?,
            context_window: tariff.window,
        })
    }

    /// The rates of a model as of now, at the provider that `url` names if the table knows it.
    pub(crate) fn tariff(&self, model: &str, url: Option<&str>) -> Tariff<'_> {
        let own = self.own.iter().rfind(|price| price.model.eq_ignore_ascii_case(model));
        Tariff::find(self.table(), own, model, url)
    }

    pub(crate) fn table(&self) -> &Calculator {
        self.table.as_deref().unwrap_or_else(|| Calculator::bundled())
    }
}
