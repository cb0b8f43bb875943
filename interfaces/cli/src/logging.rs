//! `TURNLEDGER_LOG`: what the ledger does, on standard error.

use anyhow::{Context, Result};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;

const VARIABLE: &str = "TURNLEDGER_LOG";

/// Starts the log if it is asked for. Otherwise there is no subscriber, and an event costs one comparison.
pub(crate) fn start() -> Result<()> {
    let Some(level) = std::env::var_os(VARIABLE).filter(|level| !level.is_empty()) else { return Ok(()) };
    let level: LevelFilter = level
        .to_string_lossy()
        .parse()
        .ok()
        .with_context(|| format!("{VARIABLE} must be off, error, warn, info, debug or trace"))?;
    // Only our own events are shown, since those of the MCP and HTTP libraries quote whole requests.
    let ours = Targets::new().with_target("turnledger", level);
    // A line that cannot be written could only be reported to the same standard error.
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).log_internal_errors(false);
    Ok(tracing::subscriber::set_global_default(tracing_subscriber::registry().with(lines).with(ours))?)
}
