//! Progress bars. They are drawn on standard error, only if that is a terminal, and vanish when dropped.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use super::one_line;

static LIVE: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Lines that say what is going on, and stay below whatever else is printed on standard error.
pub(crate) struct LiveLine(ProgressBar);

impl LiveLine {
    pub(crate) fn start() -> Self {
        let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:.dim} {msg}");
        let bar = ProgressBar::new_spinner().with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        *LIVE.lock() = Some(bar.clone());
        Self(bar)
    }

    pub(crate) fn show(&self, lines: &[String]) {
        self.0.set_message(lines.iter().map(|line| one_line(line)).collect::<Vec<_>>().join("\n"));
    }
}

impl Drop for LiveLine {
    fn drop(&mut self) {
        *LIVE.lock() = None;
        self.0.finish_and_clear();
    }
}

/// Prints above the [`LiveLine`], if there is one.
pub(super) fn above_live_line(print: impl FnOnce()) {
    match &*LIVE.lock() {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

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
