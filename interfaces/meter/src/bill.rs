//! What a provider says that it used, in any of the three protocols.

use serde_json::Value;
use turnledger::prelude::{Amounts, MAX_AMOUNT};

pub(crate) const MONEY: &str = "usd_micros";
pub(crate) const TOKENS: &str = "tokens";
pub(crate) const INPUT: &str = "input_tokens";
pub(crate) const OUTPUT: &str = "output_tokens";
pub(crate) const CACHE_READ: &str = "cache_read_tokens";
pub(crate) const CACHE_WRITE: &str = "cache_write_tokens";

/// The units in which calls are booked. The last four never overlap, and add up to `tokens`.
pub const UNITS: [&str; 6] = [MONEY, TOKENS, INPUT, OUTPUT, CACHE_READ, CACHE_WRITE];

/// Money is worked out in whole picodollars, and rounded up once.
pub(crate) const PICOS_IN_A_MICRO: u128 = 1_000_000;

/// What changes a model's rates, as the price table names it: `("service_tier", "priority")`.
pub(crate) type Term = (&'static str, String);

/// The counts on which a price depends.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    /// Input that was neither read from a cache nor written to one.
    pub(crate) input: u64,
    pub(crate) output: u64,
    pub(crate) cache_read: u64,
    pub(crate) cache_write: u64,
    /// The part of `cache_write` that is kept for an hour.
    pub(crate) cache_write_1h: u64,
    /// The part of the input that is sound.
    pub(crate) input_audio: u64,
    /// The part of `output` that is sound.
    pub(crate) output_audio: u64,
    /// The part of `output` that is reasoning.
    pub(crate) reasoning: u64,
    pub(crate) web_searches: u64,
    pub(crate) file_searches: u64,
}

/// One answer's usage.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bill {
    pub(crate) counts: Counts,
    pub(crate) terms: Vec<Term>,
}

impl Bill {
    /// Reads a whole answer, or its usage object alone. `None` if that lacks the input or the output.
    pub(crate) fn read(answer: &Value) -> Option<Self> {
        let usage = answer.get("usage").unwrap_or(answer);
        let mut counts = if usage.get("prompt_tokens").is_some() {
            Counts::of_openai(usage, "prompt_tokens", "completion_tokens")?
        } else if usage.get("input_tokens_details").is_some() {
            Counts::of_openai(usage, "input_tokens", "output_tokens")?
        } else {
            Counts::of_anthropic(usage)?
        };
        for item in answer["output"].as_array().into_iter().flatten() {
            counts.web_searches += u64::from(item["type"] == "web_search_call");
            counts.file_searches += u64::from(item["type"] == "file_search_call");
        }
        let terms = ["service_tier", "speed", "inference_geo"]
            .into_iter()
            .filter_map(|name| Some((name, answer[name].as_str().or(usage[name].as_str())?.to_owned())));
        Some(Self { counts, terms: terms.collect() })
    }
}

impl Counts {
    /// OpenAI counts cached tokens inside the input.
    fn of_openai(usage: &Value, input: &str, output: &str) -> Option<Self> {
        let input_details = &usage[format!("{input}_details")];
        let output_details = &usage[format!("{output}_details")];
        let all_input = count(&usage[input])?;
        let cache_read = or_zero(&input_details["cached_tokens"]).min(all_input);
        let cache_write = or_zero(&input_details["cache_write_tokens"]).min(all_input - cache_read);
        // Some who speak this protocol count reasoning only in the total.
        let output = count(&usage[output])?.max(or_zero(&usage["total_tokens"]).saturating_sub(all_input));
        Some(Self {
            input: all_input - cache_read - cache_write,
            output,
            cache_read,
            cache_write,
            input_audio: or_zero(&input_details["audio_tokens"]).min(all_input),
            output_audio: or_zero(&output_details["audio_tokens"]).min(output),
            reasoning: or_zero(&output_details["reasoning_tokens"]).min(output),
            ..Self::default()
        })
    }

    /// Anthropic counts cached tokens beside the input, and a compaction beside everything.
    fn of_anthropic(usage: &Value) -> Option<Self> {
        let iterations = usage["iterations"].as_array().into_iter().flatten();
        let compactions = iterations.filter(|iteration| iteration["type"] == "compaction");
        let parts: Vec<&Value> = compactions.chain([usage]).collect();
        let sum = |pointer: &str| {
            let found = parts.iter().filter_map(|part| count(part.pointer(pointer)?));
            found.reduce(|sum, more| (sum + more).min(MAX_AMOUNT))
        };
        let cache_write = sum("/cache_creation_input_tokens").unwrap_or(0);
        Some(Self {
            input: sum("/input_tokens")?,
            output: sum("/output_tokens")?,
            cache_read: sum("/cache_read_input_tokens").unwrap_or(0),
            cache_write,
            cache_write_1h: sum("/cache_creation/ephemeral_1h_input_tokens").unwrap_or(0).min(cache_write),
            web_searches: sum("/server_tool_use/web_search_requests").unwrap_or(0),
            ..Self::default()
        })
    }

    pub(crate) fn all_input(&self) -> u64 {
        self.input + self.cache_read + self.cache_write
    }

    /// The amounts to book, with money if the price is known.
    pub(crate) fn amounts(&self, picos: Option<u128>) -> Amounts {
        let money = picos.map(|picos| (MONEY, amount(picos.div_ceil(PICOS_IN_A_MICRO))));
        let tokens = [
            (TOKENS, self.all_input() + self.output),
            (INPUT, self.input),
            (OUTPUT, self.output),
            (CACHE_READ, self.cache_read),
            (CACHE_WRITE, self.cache_write),
        ];
        tokens.into_iter().chain(money).map(|(unit, amount)| (unit.into(), amount.min(MAX_AMOUNT))).collect()
    }
}

/// The provider's id for an answer, if it will do as a `ref`.
pub(crate) fn id_of(answer: &Value) -> Option<String> {
    answer["id"].as_str().filter(|id| !id.trim().is_empty() && id.len() <= 200).map(Into::into)
}

/// Whether an HTTP status says that the provider did no work. A gateway's 502, 504 or 524 does not.
pub fn is_rejection(status: u16) -> bool {
    matches!(status, 300..=501 | 503 | 529)
}

/// A number as the ledger can hold it.
pub(crate) fn amount(number: u128) -> u64 {
    u64::try_from(number).unwrap_or(MAX_AMOUNT).min(MAX_AMOUNT)
}

/// A JSON number that is not negative, rounded up.
pub(crate) fn count(value: &Value) -> Option<u64> {
    value.as_f64().filter(|number| *number >= 0.0).map(|number| (number.ceil() as u64).min(MAX_AMOUNT))
}

fn or_zero(value: &Value) -> u64 {
    count(value).unwrap_or(0)
}
