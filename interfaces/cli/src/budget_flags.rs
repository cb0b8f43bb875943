//! The shorter ways to type a budget's terms: `--usd 20`, `--each customer`, `--starts 22:00` and `--of acme,ada`.

use anyhow::{Context, Result, bail, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgMatches};
use jiff::civil::{self, DateTime};
use serde_json::{Map, Value};
use turnledger::prelude::*;

use crate::amounts;
use crate::calendar::Calendar;

const USD: &str = "usd";
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// A month that has 31 days and begins on a Monday, for a `--starts` that gives no date.
const ANY_MONTH: civil::Date = civil::date(2024, 1, 1);

/// Adds to the flags of the command `op`, if it is one of a budget's.
pub(crate) fn add_to(command: clap::Command, op: &str) -> clap::Command {
    let usd = Arg::new(USD).long(USD).value_name("DOLLARS").value_parser(amounts::dollars).allow_negative_numbers(true);
    let unless_usd = |flag: Arg| flag.required(false).required_unless_present(USD).conflicts_with(USD);
    match op {
        "budget.set" => command
            .arg(
                usd.help("The limit in dollars, such as 20 or 0.50, in place of --unit and --limit").help_heading(None),
            )
            .mut_arg("unit", unless_usd)
            .mut_arg("limit", |flag| unless_usd(flag).value_parser(whole_or_dollars))
            .mut_arg("resets", |flag| flag.value_parser(periods()))
            .mut_arg("warn-at", |flag| flag.value_name("PERCENT").value_parser(percentage))
            .mut_arg("each", |flag| {
                let help = "Keep an account with the whole limit for each goal, agent, turn or value of a label, \
                            such as customer or customer,user";
                flag.value_name("WORD,...").value_delimiter(',').help(help)
            })
            .mut_arg("zone", |flag| flag.help("The time zone of its periods, such as Europe/Berlin, +09:00 or local"))
            .mut_arg("starts", |flag| {
                flag.help(
                    "When a period begins, such as 22:00, fri, 15 or 2027-01-15T06:00. In your zone unless --zone",
                )
            }),
        "budget.grant" => command
            .arg(usd.help("The amount in dollars, such as 10 or 0.50").help_heading(None))
            .mut_arg("amount", |flag| unless_usd(flag).value_parser(whole_or_dollars)),
        _ => command,
    }
}

fn periods() -> impl TypedValueParser<Value = Value> {
    const PERIODS: [(&str, &str); 3] = [("day", "daily"), ("week", "weekly"), ("month", "monthly")];
    PossibleValuesParser::new(PERIODS.map(|(word, adjective)| PossibleValue::new(word).alias(adjective))).map(|typed| {
        Value::from(PERIODS.iter().find(|(_, adjective)| *adjective == typed).map_or(&*typed, |(word, _)| word))
    })
}

fn whole_or_dollars(typed: &str) -> Result<Value> {
    typed.parse::<u64>().map(Value::from).or_else(|_| amounts::dollars(typed))
}

fn percentage(typed: &str) -> Result<Value> {
    Ok(typed.trim_end_matches('%').parse::<u32>().ok().context("must be a whole percentage, such as 80")?.into())
}

/// Writes out, in a command's or view's fields, what was typed the short way. Dollars are left for [`amounts`].
pub(crate) fn expand(ledger: &Ledger, name: &str, matches: &ArgMatches, fields: &mut Map<String, Value>) -> Result<()> {
    if let Some(Value::Array(typed)) = fields.get("of")
        && let Some(budget) = existing(ledger, fields.get("budget").and_then(Value::as_str))?
    {
        let typed: Vec<String> = typed.iter().filter_map(Value::as_str).map(String::from).collect();
        fields.insert("of".into(), account(&budget, &typed).into());
    }
    match name {
        "budget.set" => {
            expand_limit(matches, fields)?;
            expand_terms(ledger, fields)
        }
        "budget.grant" => {
            fields.extend(matches.get_one::<Value>(USD).map(|dollars| ("amount".into(), dollars.clone())));
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The budget, if one is named and the ledger has it.
pub(crate) fn existing(ledger: &Ledger, budget: Option<&str>) -> Result<Option<BudgetBalance>> {
    let Some(budget) = budget else { return Ok(None) };
    match ledger.view(BudgetView::new(budget)) {
        Ok(budget) => Ok(Some(budget)),
        // The request itself will be told what is wrong with it.
        Err(Error::Refused(_) | Error::Invalid(_)) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// The values of `--of`. A value may have a comma, so one is split only where the budget needs just that many.
pub(crate) fn account(budget: &BudgetBalance, typed: &[String]) -> Vec<String> {
    match typed {
        [joined] if Some(joined.split(',').count()) == budget.each.as_ref().map(Vec::len) => {
            joined.split(',').map(String::from).collect()
        }
        values => values.to_vec(),
    }
}

/// The calendar by which a budget resets, if it does.
pub(crate) fn calendar_of(budget: &BudgetBalance) -> Result<Option<Calendar>> {
    Ok(match (&budget.zone, budget.resets) {
        (Some(zone), _) => Some(Calendar::named(zone)?),
        (None, Some(_)) => Some(Calendar::at_offset(budget.utc_offset.unwrap_or_default())?),
        (None, None) => None,
    })
}

fn expand_limit(matches: &ArgMatches, fields: &mut Map<String, Value>) -> Result<()> {
    if let Some(dollars) = matches.get_one::<Value>(USD) {
        fields.insert("unit".into(), USD.into());
        fields.insert("limit".into(), dollars.clone());
    } else if let (Some(Value::String(limit)), Some(Value::String(unit))) = (fields.get("limit"), fields.get("unit")) {
        ensure!(unit == USD, "--limit must be a whole number of {unit}. For dollars, write --usd {limit}");
    }
    Ok(())
}

fn expand_terms(ledger: &Ledger, fields: &mut Map<String, Value>) -> Result<()> {
    for word in fields.get_mut("each").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Some(name) = word.as_str().map(str::trim) {
            *word = name.parse().unwrap_or_else(|_| Dimension::label(name)).to_string().into();
        }
    }
    if let Some(Value::String(typed)) = fields.get("starts") {
        let budget = existing(ledger, fields.get("budget").and_then(Value::as_str))?;
        let resets =
            fields.get("resets").and_then(Value::as_str).or(budget.as_ref().and_then(|it| it.resets).map(Period::word));
        let starts = starts(typed, resets).map_err(|problem| Invalid::at("starts", problem))?;
        // Like any time that is typed, it is in the reader's zone. A budget that exists has its own.
        let has_zone = budget.is_some() || ["zone", "utc_offset", "of"].iter().any(|field| fields.contains_key(*field));
        if !has_zone && resets.is_some() && Calendar::own().zone().is_none_or(|zone| zone != "UTC") {
            fields.insert("zone".into(), "local".into());
        }
        fields.insert("starts".into(), starts.into());
    }
    if !fields.contains_key("utc_offset")
        && fields.get("zone").and_then(Value::as_str).is_some_and(|zone| zone.starts_with(['+', '-']))
        && let Some(offset) = fields.shift_remove("zone")
    {
        fields.insert("utc_offset".into(), offset);
    }
    Ok(())
}

/// Reads a date, a weekday or a day of the month, a time of day, or one of each.
fn starts(typed: &str, resets: Option<&str>) -> Result<String> {
    let forms = "must be such as 22:00, fri, 15, 'fri 06:00' or 2027-01-15T06:00, with no seconds and no zone";
    if typed.contains('-') {
        let local: LocalTime = typed.replacen(' ', "T", 1).parse().ok().context(forms)?;
        return Ok(local.to_string());
    }
    let mut local = DateTime::from(ANY_MONTH);
    for word in typed.to_lowercase().split_whitespace() {
        let weekday = WEEKDAYS.iter().position(|day| word.len() >= 3 && day.starts_with(word));
        let changed = match (weekday, word.trim_end_matches(char::is_alphabetic).parse::<i8>()) {
            (Some(weekday), _) => {
                ensure!(resets == Some("week"), "can be a weekday only if the budget resets each week");
                local.with().day(i8::try_from(weekday)? + 1)
            }
            (_, Ok(day)) if !word.ends_with('m') => {
                ensure!(resets == Some("month"), "can be a day of the month only if the budget resets each month");
                local.with().day(day)
            }
            _ => match civil::Time::strptime("%H:%M", word) {
                Ok(time) => local.with().time(time),
                Err(_) => bail!(forms),
            },
        };
        local = changed.build().ok().context(forms)?;
    }
    Ok(local.strftime("%Y-%m-%dT%H:%M").to_string())
}
