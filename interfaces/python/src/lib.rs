//! `turnledger._native`, on which the Python package is built.
//!
//! No thread of the ledger's ever takes the GIL. An event loop hears of its answers through a socket that it watches.

mod decode;
mod encode;
mod log;

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;

use pyo3::prelude::*;
use turnledger_embed::model::{python_aliases, python_classes};
use turnledger_embed::{self as embed, Answer, Call};

/// A way to one ledger.
#[pyclass(frozen, module = "turnledger._native")]
struct Connection(embed::Connection);

#[pymethods]
impl Connection {
    #[new]
    fn new() -> Self {
        Self(embed::Connection::default())
    }

    /// Makes a call without the GIL, and returns its answer or raises.
    fn call<'py>(
        &self,
        method: &str,
        argument: &Bound<'py, PyAny>,
        actor: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = argument.py();
        log::follow_level(py)?;
        let mut signalled = Ok(());
        let mut is_interrupted = || {
            signalled = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
            signalled.is_err()
        };
        let answer = match encode::to_json(argument) {
            Ok(argument) => py.detach(|| self.0.call(Call { method, argument: &argument, actor }, &mut is_interrupted)),
            Err(failure) => Answer::Failure(failure),
        };
        signalled?;
        log::forward(py)?;
        let value = decode::answer(py, &answer)?;
        if matches!(answer, Answer::Failure(_)) { Err(PyErr::from_value(value)) } else { Ok(value) }
    }

    /// Starts a call, whose answer arrives in the queue under the ticket.
    fn submit(
        &self,
        method: &str,
        argument: &Bound<'_, PyAny>,
        actor: Option<&str>,
        queue: &AnswerQueue,
        ticket: u64,
    ) -> PyResult<()> {
        log::follow_level(argument.py())?;
        match encode::to_json(argument) {
            Ok(argument) => self.0.submit(Call { method, argument: &argument, actor }, &queue.answers, ticket),
            Err(failure) => return Err(PyErr::from_value(decode::answer(argument.py(), &Answer::Failure(failure))?)),
        }
        Ok(())
    }
}

/// The answers that one event loop awaits.
#[pyclass(frozen, module = "turnledger._native")]
struct AnswerQueue {
    answers: Arc<embed::AnswerQueue>,
    /// The end that is written and the end that is read. They close together, so writing never raises `SIGPIPE`.
    sockets: Arc<(UnixStream, UnixStream)>,
}

#[pymethods]
impl AnswerQueue {
    #[new]
    fn new() -> PyResult<Self> {
        let sockets = Arc::new(UnixStream::pair()?);
        sockets.0.set_nonblocking(true)?;
        sockets.1.set_nonblocking(true)?;
        let shared = sockets.clone();
        let wake = move || warn_unless_busy((&shared.0).write(&[0]));
        Ok(Self { answers: embed::AnswerQueue::new(wake), sockets })
    }

    /// A descriptor that is readable when there are answers.
    fn fileno(&self) -> RawFd {
        self.sockets.1.as_raw_fd()
    }

    /// Each ticket that is answered, with its value or its exception.
    fn take<'py>(&self, py: Python<'py>) -> Vec<(u64, Bound<'py, PyAny>)> {
        // Read first, so that an answer which arrives from here on wakes the loop again.
        warn_unless_busy((&self.sockets.1).read(&mut [0; 64]));
        let raised = |error: PyErr| error.into_value(py).into_bound(py).into_any();
        let decoded = |(ticket, answer)| (ticket, decode::answer(py, &answer).unwrap_or_else(raised));
        self.answers.take().into_iter().map(decoded).collect()
    }

    /// Ends a wait early.
    fn cancel(&self, ticket: u64) {
        self.answers.cancel(ticket);
    }
}

/// A full socket will wake the loop anyway, and an empty one needs no reading.
fn warn_unless_busy(result: io::Result<usize>) {
    if let Err(error) = result
        && error.kind() != io::ErrorKind::WouldBlock
    {
        tracing::warn!(%error, "cannot use the socket that wakes an event loop");
    }
}

/// Logs the events that wait.
#[pyfunction]
fn forward_log(py: Python<'_>) -> PyResult<()> {
    log::forward(py)
}

/// The classes and aliases of `turnledger.model`, as JSON.
#[pyfunction]
fn describe(py: Python<'_>) -> String {
    let model = decode::model(py);
    serde_json::json!({ "classes": python_classes(model), "aliases": python_aliases(model) }).to_string()
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Connection>()?;
    module.add_class::<AnswerQueue>()?;
    module.add_function(wrap_pyfunction!(decode::events, module)?)?;
    module.add_function(wrap_pyfunction!(forward_log, module)?)?;
    module.add_function(wrap_pyfunction!(describe, module)?)
}
