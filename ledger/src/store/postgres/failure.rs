//! Why a call to the server has no answer, and whether another try may mend that.

use std::error::Error as _;
use std::io;
use std::time::Duration;

use tokio_postgres::error::SqlState;

/// After one, the connection is of no more use.
pub(super) struct Failure {
    pub(super) message: String,
    /// What the server said, if it said anything.
    pub(super) code: Option<SqlState>,
    /// Why the TLS handshake failed, if it did.
    pub(super) handshake: Option<Box<rustls::Error>>,
    /// What the system said, if it said anything.
    pub(super) kind: io::ErrorKind,
}

pub(super) type Attempt<T> = Result<T, Failure>;

impl Failure {
    pub(super) fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), code: None, handshake: None, kind: io::ErrorKind::Other }
    }

    pub(super) fn silence(limit: Duration) -> Self {
        Self { kind: io::ErrorKind::TimedOut, ..Self::new(format_args!("no answer within {} s", limit.as_secs())) }
    }

    /// This failure, of another `way` that was tried after an `earlier` one.
    pub(super) fn after(self, earlier: Option<Self>, way: &str) -> Self {
        let Some(earlier) = earlier else { return self };
        let message = format!("{}; {way}: {}", earlier.message, self.message);
        let deciding = if earlier.may_pass() { earlier } else { self };
        Self { message, ..deciding }
    }

    pub(super) fn with_advice(self, advice: &str) -> Self {
        Self { message: format!("{}: {advice}", self.message), ..self }
    }

    /// Whether a restart, a failover or another try may mend it.
    pub(super) fn may_pass(&self) -> bool {
        const PASSING: [&str; 7] = [
            "08",    // a lost connection
            "40",    // a transaction that was rolled back
            "57",    // a cancellation, or a shutdown
            "25006", // a primary that has become a standby
            "25P0",  // a transaction that was idle for too long
            "53300", // too many connections
            "55P03", // a lock that did not come in time
        ];
        self.code.as_ref().is_none_or(|code| PASSING.iter().any(|start| code.code().starts_with(start)))
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self { kind: error.kind(), ..Self::new(error) }
    }
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        let message = match (error.as_db_error(), error.source()) {
            (Some(said), _) => said.message().into(),
            (None, Some(cause)) => format!("{error}: {cause}"),
            (None, None) => error.to_string(),
        };
        let cause = error.source().and_then(|cause| cause.downcast_ref::<io::Error>());
        Self {
            message,
            code: error.code().cloned(),
            handshake: cause.and_then(|cause| cause.get_ref()?.downcast_ref().cloned()).map(Box::new),
            kind: cause.map_or(io::ErrorKind::Other, io::Error::kind),
        }
    }
}
