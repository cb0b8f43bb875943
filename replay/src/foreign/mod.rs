//! Audits of journals that other tools wrote: GLLA's and LoopX's.
//!
//! [`detect`] tells the format of a path, and [`audit`] reads it line by line into a [`Report`]. The
//! readers skip the fields and line types that they do not know, since both tools keep adding more,
//! but a line that cannot be read is always a finding. Neither format chains its lines, so a report
//! says whether the story holds together, never whether it is the one that was first written.
//!
//! ```no_run
//! let report = turnledger_replay::foreign::audit(".pi-glla")?;
//! for finding in report.findings.listed() {
//!     println!("{finding}");
//! }
//! # Ok::<(), turnledger_replay::foreign::JournalError>(())
//! ```

mod detect;
mod error;
mod glla;
mod lines;
mod loopx;
mod observations;
mod outcomes;
mod report;
mod source;

use std::path::Path;

use detect::Layout;
pub use detect::{Format, detect};
pub use error::JournalError;
pub use glla::GllaSummary;
pub use loopx::LoopxSummary;
use observations::Observations;
pub use outcomes::{GoalOutcome, GoalOutcomes, GoalStatus};
pub use report::{Report, Summary};
pub(crate) use source::scan_lines;

pub use crate::timeline::{Happening, Moment, Position, Timeline, Timelines};

/// Audits the GLLA or LoopX journal at `path`, which may be a file or a folder.
///
/// # Errors
///
/// Fails if the path cannot be read, is no journal, or is one of Turnledger's own. Damage inside a
/// journal is a finding, not an error.
pub fn audit(path: impl AsRef<Path>) -> Result<Report, JournalError> {
    let path = path.as_ref();
    let mut observations = Observations::default();
    let (format, summary) = match Layout::of(path)? {
        Layout::Turnledger => return Err(JournalError::NotForeign { path: path.to_owned() }),
        Layout::Glla(files) => (Format::Glla, Summary::Glla(glla::audit(&files, &mut observations)?)),
        Layout::Loopx(goals) => (Format::Loopx, Summary::Loopx(loopx::audit(&goals, &mut observations)?)),
    };
    let Observations { findings, timelines, outcomes } = observations;
    Ok(Report { format, summary, goals: outcomes, findings, integrity: report::NO_CHAIN, timelines })
}
