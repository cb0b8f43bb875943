//! Handing the ledger's events to `logging`. It is done around each call, by the thread that has the GIL anyway.

use pyo3::exceptions::PyException;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use tracing::level_filters::LevelFilter;
use turnledger_embed::log::{self, Record};

/// Each level, with its number in `logging`.
const LEVELS: [(LevelFilter, i64); 4] =
    [(LevelFilter::DEBUG, 10), (LevelFilter::INFO, 20), (LevelFilter::WARN, 30), (LevelFilter::ERROR, 40)];

fn logger(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    static LOGGER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    LOGGER.import(py, "turnledger._log", "logger")
}

/// Has the ledger make only the events that the logger would keep.
pub(crate) fn follow_level(py: Python<'_>) -> PyResult<()> {
    let least: i64 = logger(py)?.call_method0(intern!(py, "getEffectiveLevel"))?.extract()?;
    let kept = LEVELS.iter().find(|(_, number)| *number >= least);
    log::set_level(kept.map_or(LevelFilter::OFF, |(level, _)| *level));
    Ok(())
}

/// Logs the events that wait. Only Ctrl-C and its like are raised: a faulty handler must not cost a call its answer.
pub(crate) fn forward(py: Python<'_>) -> PyResult<()> {
    for Record { level, target, message, time } in log::take() {
        match py.import("turnledger._log").and_then(|log| log.call_method1("emit", (level, target, message, time))) {
            Ok(_) => {}
            Err(error) if error.is_instance_of::<PyException>(py) => error.write_unraisable(py, None),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}
