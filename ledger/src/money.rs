//! Money as people type it, turned into the whole numbers that the ledger counts.
//!
//! The ledger itself knows only units and whole amounts. The command line, Python and Node pass each request through
//! [`Money::convert`] first, so that `usd` means dollars and is counted as `usd_micros`.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value};
use turnledger_projections::prelude::*;
use turnledger_projections::wording;

use crate::{Ledger, Result};

/// The fields of commands and views that hold amounts by unit, and whether a fraction there may be rounded up. A bill
/// must never be lost, but a limit is not raised unasked.
const AMOUNTS: [(&str, bool); 3] = [("reserve", true), ("usage", true), ("budgets", false)];
/// The fields that list units.
const UNITS: [&str; 2] = ["estimated", "free"];

/// Converts the requests of one call. It asks the ledger only when one of them speaks of money.
pub struct Money<'a> {
    ledger: &'a Ledger,
    dollar_unit: Option<Unit>,
    /// The units of the budgets that these requests set, which the ledger may not have yet.
    budgets: HashMap<String, Unit>,
    /// What was rounded up, in sentences.
    pub warnings: Vec<String>,
}

impl<'a> Money<'a> {
    /// For requests to this ledger.
    pub fn new(ledger: &'a Ledger) -> Self {
        Self { ledger, dollar_unit: None, budgets: HashMap::new(), warnings: Vec::new() }
    }

    /// For the usage of this Turn. If it reserved a unit named `usd`, the ledger has one.
    pub(crate) fn for_turn(ledger: &'a Ledger, turn: &TurnDetail) -> Self {
        Self { dollar_unit: turn.reserve.get(&Unit::USD).map(|_| Unit::USD), ..Self::new(ledger) }
    }

    /// Whether [`convert`](Self::convert) might change this compact JSON. It is quick, and errs towards yes.
    pub fn may_be_in(json: &str) -> bool {
        json.contains("\"usd\"") || json.contains("\"budget.grant\"")
    }

    /// The unit that `usd` stands for: `usd_micros`, unless the ledger has a unit of that very name.
    pub fn dollar_unit(&mut self) -> Result<Unit> {
        let unit = match self.dollar_unit.take() {
            Some(unit) => unit,
            // No Turn was admitted before the earliest time, so this reads none.
            None if self.ledger.view(SettlementsView::new().until(Time::MIN))?.has_unit_usd == Some(true) => Unit::USD,
            None => Unit::USD_MICROS,
        };
        Ok(self.dollar_unit.insert(unit).clone())
    }

    /// The unit that the ledger counts for one that was typed, and the amount in it.
    pub fn counted(&mut self, unit: &str, amount: Decimal) -> Result<(Unit, Decimal)> {
        if unit == Unit::USD.as_str() && self.dollar_unit()? == Unit::USD_MICROS {
            return Ok((Unit::USD_MICROS, amount.in_micros()));
        }
        Ok((unit.into(), amount))
    }

    /// Typed amounts, by the units that the ledger counts.
    pub fn summed<'u>(&mut self, typed: impl Iterator<Item = (&'u str, Decimal)>) -> Result<BTreeMap<Unit, Decimal>> {
        let mut sums = BTreeMap::<Unit, Decimal>::new();
        for (unit, amount) in typed {
            let (unit, amount) = self.counted(unit, amount)?;
            let sum = sums.entry(unit).or_default();
            *sum = sum.plus(amount);
        }
        Ok(sums)
    }

    /// Rewrites the fields of a command or view. An amount in `usd` may be a number, or a decimal in a string.
    pub fn convert(&mut self, request: &mut Map<String, Value>) -> Result<()> {
        for (field, may_round) in AMOUNTS {
            if let Some(Value::Object(amounts)) = request.get_mut(field) {
                self.convert_amounts(field, amounts, may_round)?;
            }
        }
        for field in UNITS {
            for unit in request.get_mut(field).and_then(Value::as_array_mut).into_iter().flatten() {
                if *unit == Unit::USD.as_str() {
                    *unit = self.dollar_unit()?.as_str().into();
                }
            }
        }
        match request.get("op").and_then(Value::as_str) {
            Some("budget.set") => self.convert_limit(request),
            Some("budget.grant") => self.convert_grant(request),
            _ => Ok(()),
        }
    }

    fn convert_amounts(&mut self, field: &str, amounts: &mut Map<String, Value>, may_round: bool) -> Result<()> {
        let Some(typed) = amounts.get(Unit::USD.as_str()).filter(|typed| !typed.is_null()) else { return Ok(()) };
        let (unit, amount) = self.dollars(&format!("{field}.usd"), typed, may_round)?;
        amounts.shift_remove(Unit::USD.as_str());
        if amounts.insert(unit.to_string(), amount.into()).is_some_and(|other| !other.is_null()) {
            return Err(Invalid::at(field, "gives both usd and usd_micros, which are one unit").into());
        }
        Ok(())
    }

    /// A plain whole limit with the unit `usd` is how a ledger comes to have that unit.
    fn convert_limit(&mut self, request: &mut Map<String, Value>) -> Result<()> {
        let text = |field| request.get(field).and_then(Value::as_str);
        let (Some(budget), Some(unit), Some(limit)) = (text("budget"), text("unit"), request.get("limit")) else {
            return Ok(());
        };
        let budget = budget.to_owned();
        let mut unit = Unit::from(unit);
        if unit == Unit::USD && is_decimal(limit) {
            let (counted, limit) = self.dollars("limit", limit, false)?;
            request.insert("unit".into(), counted.as_str().into());
            request.insert("limit".into(), limit.into());
            unit = counted;
        } else if unit == Unit::USD {
            self.dollar_unit = Some(Unit::USD);
        }
        self.budgets.insert(budget, unit);
        Ok(())
    }

    /// A grant names no unit. A plain whole amount is in its budget's, and a decimal is dollars.
    fn convert_grant(&mut self, request: &mut Map<String, Value>) -> Result<()> {
        let typed = request.get("amount").filter(|amount| is_decimal(amount));
        let (Some(budget), Some(typed)) = (request.get("budget").and_then(Value::as_str), typed) else { return Ok(()) };
        let unit = match self.budgets.get(budget) {
            Some(unit) => unit.clone(),
            None => self.ledger.view(BudgetView::new(budget))?.unit,
        };
        let dollars = decimal("amount", typed)?;
        let amount = if unit == Unit::USD_MICROS {
            dollars.in_micros()
        } else if unit == Unit::USD {
            dollars
        } else {
            return Err(Invalid::at("amount", format_args!("must be a whole number of {unit}, and not dollars")).into());
        };
        let amount = self.whole("amount", &unit, amount, false)?;
        request.insert("amount".into(), amount.into());
        Ok(())
    }

    fn dollars(&mut self, field: &str, typed: &Value, may_round: bool) -> Result<(Unit, u64)> {
        let (unit, amount) = self.counted(&Unit::USD, decimal(field, typed)?)?;
        let amount = self.whole(field, &unit, amount, may_round)?;
        Ok((unit, amount))
    }

    fn whole(&mut self, field: &str, unit: &Unit, amount: Decimal, may_round: bool) -> Result<u64, Invalid> {
        if amount.rounded_up() > MAX_AMOUNT {
            return Err(Invalid::at(field, format_args!("must be at most {}", wording::amount(MAX_AMOUNT, unit))));
        }
        match amount.whole() {
            Some(whole) => Ok(whole),
            None if *unit == Unit::USD => {
                Err(Invalid::at(field, "must be a whole number, since this ledger has a unit named usd"))
            }
            None if may_round => {
                let rounded = wording::amount(amount.rounded_up(), unit);
                self.warnings
                    .push(format!("{field} has more than six decimal places, and was rounded up to {rounded}."));
                Ok(amount.rounded_up())
            }
            None => Err(Invalid::at(field, "must have at most six decimal places")),
        }
    }
}

/// Reads a JSON number or string as a decimal. A float counts as the shortest decimal that gives it, as it was typed.
pub fn decimal(field: &str, typed: &Value) -> Result<Decimal, Invalid> {
    let text = typed.as_str().map_or_else(|| typed.to_string(), String::from);
    text.parse().map_err(|problem| Invalid::at(field, problem))
}

fn is_decimal(amount: &Value) -> bool {
    amount.is_string() || amount.is_f64()
}
