//! What `exec --meter`, `serve --meter` and `prices` share: where prices and providers come from.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::Args;
use turnledger::place;
use turnledger::prelude::{Hash, LabelName};
use turnledger_meter::proxy::{CAP_LABEL, Key, Upstreams};
use turnledger_meter::{MODEL_LABEL, Price, PriceFolder, Prices};

use crate::options::Options;

/// Where the files of prices are.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct PricePlace {
    /// The folder that holds the meter's prices [default: the ledger's]
    #[arg(long, global = true, value_name = "FOLDER", env = "TURNLEDGER_PRICES", hide_env_values = true)]
    prices: Option<PathBuf>,
}

impl PricePlace {
    pub(crate) fn path(&self, options: &Options) -> Option<PathBuf> {
        let has_folder = !place::is_url(&options.place) && !options.place.is_file();
        self.prices.clone().or_else(|| has_folder.then(|| options.place.clone()))
    }

    pub(crate) fn load(&self, options: &Options) -> Result<Prices> {
        if let Some(named) = &self.prices {
            ensure!(named.is_dir(), "{} is no folder of prices", named.display());
        }
        Ok(self.path(options).map_or(Ok(Prices::bundled()), |path| PriceFolder::new(path).load())?)
    }
}

/// The flags that go with `--meter`.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub(crate) struct Pricing {
    /// A price for the meter, in dollars a million tokens [repeatable]
    #[arg(long, value_name = "MODEL=IN/OUT", requires = "meter")]
    price: Vec<Price>,
    #[command(flatten)]
    place: PricePlace,
}

/// What a meter starts from.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) prices: Prices,
    pub(crate) upstreams: Upstreams,
    pub(crate) keys: Vec<Key>,
}

impl Setup {
    pub(crate) fn read(options: &Options, pricing: &Pricing) -> Result<Self> {
        let variable = |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
        Ok(Self {
            prices: pricing.place.load(options)?.with(pricing.price.iter().cloned()),
            upstreams: Upstreams::new(variable)?,
            keys: Key::all(variable)?,
        })
    }
}

/// Whether only the meter may give a call this label.
pub(crate) fn is_own_label(name: &LabelName) -> bool {
    [MODEL_LABEL, CAP_LABEL].contains(&name.as_str())
}

pub(crate) fn random() -> Result<Hash> {
    let mut random = Hash::default();
    getrandom::fill(&mut random.0).map_err(|error| anyhow!("the system gives no random numbers: {error}"))?;
    Ok(random)
}
