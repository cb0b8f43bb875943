//! `prices`: what the meter takes models to cost.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand};
use serde_json::json;
use turnledger_meter::proxy::download;
use turnledger_meter::{Price, PriceFolder, TABLE_URL};

use crate::exit::Exit;
use crate::metering::PricePlace;
use crate::options::Options;
use crate::output::GOOD;

/// Show and set what the meter takes models to cost
#[derive(Args)]
pub(crate) struct Prices {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    place: PricePlace,
}

#[derive(Subcommand)]
enum Action {
    /// Show a model's rates, in dollars a million tokens
    Show {
        /// The model, as a request names it
        model: String,
    },
    /// Give models prices of your own, which override the table's
    Set {
        /// Dollars a million tokens. /READ/WRITE may follow for cached tokens, and then @TOKENS for the context window
        #[arg(value_name = "MODEL=IN/OUT", required = true)]
        price: Vec<Price>,
    },
    /// Take a newer table of genai-prices
    Update {
        /// A file or URL
        #[arg(value_name = "FILE|URL", default_value = TABLE_URL)]
        source: PathBuf,
    },
}

impl Prices {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        match &self.action {
            Action::Show { model } => {
                let quote = self.place.load(options)?.quote(model)?;
                options.answer(&json!({ "ok": true, "model": model, "price": quote }), |page| {
                    let rates = [quote.input, quote.output, quote.cache_read, quote.cache_write];
                    let window = quote.context_window.map_or("unknown".into(), |window| window.to_string());
                    let row = rates.map(|rate| format!("${rate}")).into_iter().chain([window]).collect();
                    page.table(&["input", "output", "cache read", "cache write", "context window"], &[row]);
                })?;
            }
            Action::Set { price: prices } => {
                self.folder_to_change(options)?.set(prices)?;
                let prices: Vec<String> = prices.iter().map(Price::to_string).collect();
                options.answer(&json!({ "ok": true, "prices": prices }), |page| {
                    page.labelled(GOOD, "ok:", format!("Meters that start from now on use {}.", prices.join(", ")));
                })?;
            }
            Action::Update { source } => {
                let folder = self.folder_to_change(options)?;
                let table = match source.to_str().filter(|source| source.contains("://")) {
                    Some(url) => download(url).context("cannot fetch the table")?,
                    None => fs::read_to_string(source).with_context(|| format!("cannot read {}", source.display()))?,
                };
                let models = folder.update(&table)?;
                options.answer(&json!({ "ok": true, "models": models }), |page| {
                    page.labelled(GOOD, "ok:", format!("Meters that start from now on price {models} models by it."));
                })?;
            }
        }
        Ok(Exit::Done)
    }

    /// Whoever sets prices decides what a budget buys.
    fn folder_to_change(&self, options: &Options) -> Result<PriceFolder> {
        super::token::ensure_owner(options, "prices")?;
        let path = self.place.path(options).context("this ledger has no folder for prices: name one with --prices")?;
        if path == options.place {
            // Says so if there is no ledger.
            options.ledger()?;
        }
        ensure!(path.is_dir(), "{} is no folder", path.display());
        Ok(PriceFolder::new(path))
    }
}
