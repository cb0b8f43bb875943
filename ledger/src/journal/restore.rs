//! Making a ledger from an export.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use turnledger_projections::erasure::Missing;
use turnledger_projections::prelude::*;

use super::export::{ExportEnd, ExportLine, ExportReader};
use crate::backend::Backend;
use crate::chain::{Head, Segment, ensure_known_rules};
use crate::store::{COMMIT_BYTES, Store};
use crate::{Error, Result};

/// Makes a new ledger in a folder or at a `postgres://` URL, with the same records and hashes as the export.
/// `progress` is told each `seq`.
///
/// Unless the export is whole to its last line, nothing is left behind.
///
/// ```
/// # use turnledger::{journal, prelude::*};
/// # let (ledger, folder) = (Ledger::in_memory(), tempfile::tempdir()?);
/// let mut export = Vec::new();
/// ledger.journal().export(&mut export, |_| ())?;
/// assert_eq!(journal::restore(&export[..], folder.path(), |_| ())?, ledger.head()?);
/// # Ok::<(), Error>(())
/// ```
pub fn restore(export: impl BufRead, place: impl AsRef<Path>, progress: impl FnMut(Seq)) -> Result<Head> {
    crate::place::create(place.as_ref(), |store| load_export(export, store, progress))
}

/// Opens an export as a ledger that can only be read.
pub(crate) fn open_export(file: &Path) -> Result<Arc<dyn Backend>> {
    let export = BufReader::new(File::open(file)?);
    crate::place::open_temporary(|store| load_export(export, store, drop))
}

/// Checks an export's chain, and commits its records to an empty store.
pub(crate) fn load_export(export: impl BufRead, store: &dyn Store, mut progress: impl FnMut(Seq)) -> Result<Head> {
    let mut segment = Segment::default();
    let mut expected_end = ExportEnd::default();
    let mut has_ended = false;
    let mut last_line = 0;
    let mut missing = Missing::default();
    for line in ExportReader::new(export) {
        let (number, line) = line?;
        let due = segment.head().seq + 1;
        let problem = match line {
            _ if has_ended => Some("something follows the last line".into()),
            ExportLine::Unreadable(invalid) => Some(format!("record {due} cannot be read: {invalid}")),
            ExportLine::End(end) => {
                has_ended = true;
                if end != expected_end || due == 1 {
                    Some(format!("it does not describe the {} records before it", due - 1))
                } else {
                    missing.records().first().map(|seq| format!("record {seq} lacks text, and no erasure took it"))
                }
            }
            ExportLine::Entry(entry) => {
                ensure_known_rules(entry.record.rules)?;
                expected_end.note(&entry);
                missing.note(&entry.record);
                progress(due);
                chain_entry(&mut segment, &entry)
            }
        };
        if let Some(problem) = problem {
            return Err(Error::BadExport { line: number, problem });
        }
        if segment.bytes().len() >= COMMIT_BYTES || (has_ended && !segment.is_empty()) {
            store.commit(&segment)?;
            segment = Segment::after(segment.head());
        }
        last_line = number;
    }
    let problem = format!("the file ends after record {}, with no last line", segment.head().seq);
    if has_ended { Ok(segment.head()) } else { Err(Error::BadExport { line: last_line + 1, problem }) }
}

/// Adds the entry to the chain, and says what is wrong with it.
fn chain_entry(segment: &mut Segment, Entry { hash, record }: &Entry) -> Option<String> {
    let due = segment.head().seq + 1;
    if record.seq != due {
        return Some(format!("record {} stands where {due} should", record.seq));
    }
    if due == 1 && !matches!(record.events(), [Event::LedgerCreated(_)]) {
        return Some("the first record does not create a ledger".into());
    }
    (segment.push(record) != *hash).then(|| format!("the hash of record {due} does not follow from it"))
}
