//! One model's rates at one moment.

use std::time::SystemTime;

use genai_prices::{Calculator, PriceRequest, Usage, UsageKey};

use super::price::Price;
use crate::bill::{Counts, Term};

/// Under this name the table goes by the model alone, which may have its provider in front: `anthropic/claude-…`.
const ANY_PROVIDER: &str = "litellm";

pub(crate) struct Tariff<'a> {
    table: &'a Calculator,
    own: Option<&'a Price>,
    model: String,
    /// The provider under which the table has the model, if it has.
    provider: Option<&'a str>,
    at: SystemTime,
    pub(crate) window: Option<u64>,
}

impl<'a> Tariff<'a> {
    pub(super) fn find(table: &'a Calculator, own: Option<&'a Price>, model: &str, url: Option<&str>) -> Self {
        let at_url = url.and_then(|url| table.find_provider(None, Some(url)).ok().flatten());
        let provider = at_url.map_or(ANY_PROVIDER, |provider| provider.id());
        let sample = Usage::from([(UsageKey::INPUT_TOKENS, 1.0), (UsageKey::OUTPUT_TOKENS, 1.0)]);
        let listed = table.calculate(&PriceRequest::new(model, &sample).with_provider_id(provider)).ok();
        // That a model is free somewhere says nothing of an upstream that the table does not know.
        let listed = listed.filter(|listed| listed.total_price > 0.0 || at_url.is_some());
        let window = listed.as_ref().and_then(|listed| {
            // A provider may borrow a model from another.
            let providers = table.providers().filter(|it| it.id() == listed.provider_id).chain(table.providers());
            providers.flat_map(|provider| provider.models()).find(|it| it.id() == listed.model_id)?.context_window()
        });
        Self {
            table,
            own,
            model: model.into(),
            provider: listed.map(|_| provider),
            at: SystemTime::now(),
            window: own.and_then(|own| own.window).or(window),
        }
    }

    /// The exact cost in picodollars, or `None` if it is not known.
    pub(crate) fn picos(&self, counts: &Counts, terms: &[Term]) -> Option<u128> {
        let Some(own) = self.own else { return self.listed(counts, terms) };
        if own.is_free() || counts.web_searches + counts.file_searches == 0 {
            return Some(own.picos(counts));
        }
        let Counts { web_searches, file_searches, .. } = *counts;
        Some(own.picos(counts) + self.listed(&Counts { web_searches, file_searches, ..Counts::default() }, terms)?)
    }

    /// Whether the price is one's own, which holds on any terms.
    pub(crate) fn is_own(&self) -> bool {
        self.own.is_some()
    }

    fn listed(&self, counts: &Counts, terms: &[Term]) -> Option<u128> {
        let details = [
            (UsageKey::CACHE_READ_TOKENS, counts.cache_read),
            (UsageKey::CACHE_WRITE_TOKENS, counts.cache_write),
            (UsageKey::CACHE_WRITE_1H_TOKENS, counts.cache_write_1h),
            (UsageKey::INPUT_AUDIO_TOKENS, counts.input_audio),
            (UsageKey::OUTPUT_AUDIO_TOKENS, counts.output_audio),
            (UsageKey::OUTPUT_REASONING_TOKENS, counts.reasoning),
            (UsageKey::WEB_SEARCHES, counts.web_searches),
            (UsageKey::STORAGE_SEARCHES, counts.file_searches),
        ];
        let mut usage = Usage::new();
        usage.insert(UsageKey::INPUT_TOKENS, counts.all_input() as f64);
        usage.insert(UsageKey::OUTPUT_TOKENS, counts.output as f64);
        for (key, count) in details.into_iter().filter(|(_, count)| *count > 0) {
            usage.insert(key, count as f64);
        }
        let mut request =
            PriceRequest::new(&self.model, &usage).with_provider_id(self.provider?).with_timestamp(self.at);
        for (name, value) in terms {
            request = request.with_price_context(name, value);
        }
        // Below a thousand dollars, the table's floats are off by less than half a picodollar.
        Some((self.table.calculate(&request).ok()?.total_price * 1e12).round() as u128)
    }
}
