//! Amounts as people type them: `tokens=8000` or `usd=0.50`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};
use turnledger::money::Money;
use turnledger::prelude::{Amounts, Decimal, Ledger, Unit};

use crate::output::{Page, WARNING};

/// Reads `UNIT=AMOUNT`.
pub(crate) fn entry(typed: &str) -> Result<(String, Value)> {
    let (unit, amount) = typed.split_once('=').context("must be a unit, = and an amount")?;
    let amount = match amount.parse::<u64>() {
        Ok(whole) => whole.into(),
        Err(_) if unit == Unit::USD.as_str() => dollars(amount)?,
        Err(_) if unit == Unit::USD_MICROS.as_str() => bail!("must be a whole number of millionths, or usd=0.50"),
        Err(_) => bail!("the amount must be a whole number, such as 8000"),
    };
    Ok((unit.into(), amount))
}

/// Reads dollars. They stay text until [`convert`], so that no digit is lost.
pub(crate) fn dollars(typed: &str) -> Result<Value> {
    typed.parse::<Decimal>()?;
    Ok(typed.into())
}

/// Turns the dollars of a request into what the ledger counts.
pub(crate) fn convert(ledger: &Ledger, request: &mut Map<String, Value>) -> Result<()> {
    let mut money = Money::new(ledger);
    money.convert(request)?;
    for warning in &money.warnings {
        Page::for_log().labelled(WARNING, "warning:", warning).eprint();
    }
    Ok(())
}

/// The entries of a repeated flag as amounts, if it was given.
pub(crate) fn of_flag(ledger: &Ledger, flag: &str, entries: &[(String, Value)]) -> Result<Option<Amounts>> {
    let mut amounts = Map::new();
    for (unit, amount) in entries {
        ensure!(amounts.insert(unit.clone(), amount.clone()).is_none(), "--{flag} gives {unit} twice");
    }
    let mut request = Map::from_iter([(flag.to_owned(), amounts.into())]);
    convert(ledger, &mut request)?;
    let amounts: Amounts = serde_json::from_value(request[flag].take())?;
    Ok(Some(amounts).filter(|amounts| !amounts.is_empty()))
}
