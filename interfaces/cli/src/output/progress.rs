//! Progress bars. They are drawn on standard error, only if that is a terminal, and vanish when dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A bar over records, whose number may be unknown.
pub(crate) fn records_bar(doing: &'static str, total: Option<u64>) -> ProgressBar {
    bar(doing, total, "{human_pos} records")
}

/// A bar over the bytes of an input, whose length may be unknown.
pub(crate) fn bytes_bar(doing: &'static str, total: Option<u64>) -> ProgressBar {
    bar(doing, total, "{bytes}")
}

fn bar(doing: &'static str, total: Option<u64>, done: &str) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), format!("{doing} {{wide_bar:.cyan}} {done}, {{eta}} left")),
        None => (ProgressBar::no_length(), format!("{doing} {{spinner}} {done}")),
    };
    let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}
