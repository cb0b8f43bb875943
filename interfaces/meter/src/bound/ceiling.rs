//! The most that a request can be billed, in each unit, for any output cap.

use super::demand::{Demand, Protocol};
use crate::bill::{Counts, MONEY, OUTPUT, PICOS_IN_A_MICRO, TOKENS, Term, amount};
use crate::error::{Error, Result};
use crate::prices::Tariff;

/// The shortest answer that is worth paying the input for, above any thinking budget.
const USEFUL_ANSWER: u64 = 256;
/// The cap for a request that has none, when its model's maximum is not known.
const DEFAULT_CAP: u64 = 8192;
/// The same in Responses, whose models reason within the cap.
const DEFAULT_RESPONSES_CAP: u64 = 32_768;
/// How many tokens are priced to learn the rate of one.
const SAMPLE: u64 = 1_000_000;

/// An amount that grows with the output cap: `(fixed + per_token * cap) / scale`, rounded up.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    fixed: u128,
    per_token: u128,
    scale: u128,
}

impl Line {
    pub(crate) fn at(self, cap: u64) -> u64 {
        amount(self.per_token.saturating_mul(cap.into()).saturating_add(self.fixed).div_ceil(self.scale))
    }

    /// The highest cap that stays within `available`, if the cap makes a difference and any does.
    pub(crate) fn cap_within(self, available: u64) -> Option<u64> {
        (u128::from(available) * self.scale).checked_sub(self.fixed)?.checked_div(self.per_token).map(amount)
    }
}

pub(crate) struct Ceiling<'a> {
    pub(crate) demand: &'a Demand,
    pub(crate) tariff: Tariff<'a>,
    /// The most output tokens of one answer, if the budgets have room for them.
    pub(crate) cap: u64,
    /// Whether the provider keeps to `cap` without being told by the meter.
    pub(crate) is_cap_kept: bool,
    /// The most input tokens of all rounds, unless that takes a context window which is not known.
    pub(crate) input: Option<u64>,
    /// How many times over the cap may be used.
    outputs: u64,
    /// `None` if the model has no price on the request's terms.
    money: Option<Line>,
}

impl<'a> Ceiling<'a> {
    pub(crate) fn new(protocol: Protocol, demand: &'a Demand, tariff: Tariff<'a>) -> Self {
        let window = tariff.window.max(demand.wider_window);
        let rounds = demand.extra_rounds.saturating_add(1);
        let text = window.map_or(demand.text, |window| demand.text.min(window));
        let round = if demand.fills_window { window } else { Some(text) };
        let kept = demand.cap.or_else(|| longest_answer(&demand.model));
        let default = if protocol == Protocol::Responses { DEFAULT_RESPONSES_CAP } else { DEFAULT_CAP };
        let mut ceiling = Self {
            demand,
            cap: kept.unwrap_or(default.min(window.map_or(default, |window| window / 2))),
            is_cap_kept: kept.is_some(),
            input: round.map(|round| amount(u128::from(round) * u128::from(rounds))),
            outputs: amount(u128::from(demand.answers) * u128::from(rounds)),
            tariff,
            money: None,
        };
        ceiling.money = ceiling.price(&ceiling.dearest_inputs());
        ceiling
    }

    /// The lowest cap that still gives a useful answer.
    pub(crate) fn least_cap(&self) -> u64 {
        self.cap.min(self.demand.thinking + USEFUL_ANSWER)
    }

    pub(crate) fn line(&self, unit: &str) -> Result<Line> {
        let model = &self.demand.model;
        let input = || {
            let what = || format!("an image, file or stored text, while the context window of {model} is not known");
            self.input.map(u128::from).ok_or_else(|| Error::Unbounded(what()))
        };
        let predicted = u128::from(self.demand.predicted) * u128::from(self.outputs);
        let (fixed, per_token) = match unit {
            MONEY => {
                let money = self.money.ok_or_else(|| self.why_unpriced())?;
                if money.fixed > 0 {
                    input()?;
                }
                return Ok(money);
            }
            TOKENS => (input()? + predicted, self.outputs),
            OUTPUT => (predicted, self.outputs),
            _ => (input()?, 0),
        };
        Ok(Line { fixed, per_token: per_token.into(), scale: 1 })
    }

    /// The most that it costs with any of these inputs, at the dearest rates that could apply.
    pub(crate) fn price(&self, inputs: &[Counts]) -> Option<Line> {
        let Demand { premiums, has_any_tier, may_speak, predicted, .. } = self.demand;
        if self.unpriced_premium().is_some() {
            return None;
        }
        let mut all_terms = vec![premiums.clone()];
        if *has_any_tier {
            all_terms.push(premiums.iter().cloned().chain([("service_tier", "priority".into())]).collect());
        }
        let mut fixed = 0;
        let mut rate = 0;
        for terms in &all_terms {
            for input in inputs {
                fixed = fixed.max(self.tariff.picos(input, terms)?);
            }
            // The rate of output may depend on how long the input is.
            let input = Counts { input: inputs.first()?.all_input(), ..Counts::default() };
            let without = self.tariff.picos(&input, terms)?;
            let text = Counts { output: SAMPLE, ..input };
            let sound = may_speak.then_some(Counts { output_audio: SAMPLE, ..text });
            for output in [text, Counts { reasoning: SAMPLE, ..text }].into_iter().chain(sound) {
                rate = rate.max(self.tariff.picos(&output, terms)?.saturating_sub(without).div_ceil(SAMPLE.into()));
            }
        }
        let per_token = rate.saturating_mul(self.outputs.into());
        let fixed = fixed.saturating_add(per_token.saturating_mul((*predicted).into()));
        Some(Line { fixed, per_token, scale: PICOS_IN_A_MICRO })
    }

    /// The whole input as each kind that it could be billed as. Where its length is not known, one token tells whether
    /// it is free.
    fn dearest_inputs(&self) -> Vec<Counts> {
        let Demand { web_searches, file_searches, may_write_cache, may_write_cache_1h, may_hear, .. } = *self.demand;
        let all = self.input.unwrap_or(1);
        let none = Counts { web_searches, file_searches, ..Counts::default() };
        let kinds = [
            (true, Counts { input: all, ..none }),
            (self.tariff.is_own(), Counts { cache_read: all, ..none }),
            (may_write_cache, Counts { cache_write: all, ..none }),
            (may_write_cache_1h, Counts { cache_write: all, cache_write_1h: all, ..none }),
            (may_hear, Counts { input: all, input_audio: all, ..none }),
        ];
        kinds.into_iter().filter(|(could_be, _)| *could_be).map(|(_, counts)| counts).collect()
    }

    /// The table answers with its standard rates for terms that it does not know, and those would be too low.
    fn unpriced_premium(&self) -> Option<&Term> {
        let sample = Counts { input: 1000, output: 1000, ..Counts::default() };
        let is_unpriced = |term: &&Term| {
            let standard = self.tariff.picos(&sample, &[]);
            standard.is_some() && self.tariff.picos(&sample, std::slice::from_ref(term)) == standard
        };
        self.demand.premiums.iter().filter(|_| !self.tariff.is_own()).find(is_unpriced)
    }

    fn why_unpriced(&self) -> Error {
        let model = &self.demand.model;
        match self.unpriced_premium() {
            Some((name, value)) => Error::Unbounded(format!("its {name} {value}, at which {model} has no price")),
            None if self.tariff.is_own() => Error::Unbounded(format!("its searches, which have no price for {model}")),
            None => Error::Unpriced(model.clone()),
        }
    }
}

/// The most that one of OpenAI's models answers with. The price table does not say.
fn longest_answer(model: &str) -> Option<u64> {
    let families = [
        ("gpt-3.5-turbo", 4096),
        ("gpt-4-turbo", 4096),
        ("gpt-4o-2024-05-13", 4096),
        ("gpt-4o", 16_384),
        ("gpt-4.1", 32_768),
        ("gpt-5-pro", 272_000),
        ("gpt-5", if model.contains("chat") { 16_384 } else { 128_000 }),
        ("o1", 100_000),
        ("o3", 100_000),
        ("o4-mini", 100_000),
    ];
    families.into_iter().find(|(start, _)| model.starts_with(start)).map(|(_, most)| most)
}
