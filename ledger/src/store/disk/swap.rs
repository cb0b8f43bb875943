//! Putting a whole new journal in the old one's place, which is the only way to be rid of bytes that sled has written.
//!
//! The new one is written beside the old, and two renames swap them. Each step is synced before the next, so whatever a
//! crash or a full disk leaves is one of these:
//!
//! | `journal` | `erasure.new` | `erasure.old` | The journal is | Opening |
//! |---|---|---|---|---|
//! | old | some of the new | | the old | removes `erasure.new` |
//! | | new | old | the new | makes the second rename, and goes on as below |
//! | new | | some of the old | the new | removes `erasure.old` |
//!
//! So the first rename is the moment of the change. The log and `rescued` are within `journal`, and go with it.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use turnledger_projections::erasure::Plan;

use super::sled::SledStore;
use super::sled_log;
use crate::chain::Segment;
use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::fork::Withheld;
use crate::store::{COMMIT_BYTES, Store};

/// The folder of sled's files and the log.
pub(super) const JOURNAL: &str = "journal";
const NEW: &str = "erasure.new";
const OLD: &str = "erasure.old";

/// Where a folder's journal is, for a reader that may not finish a swap.
pub(super) fn journal_of(folder: &Path) -> PathBuf {
    folder.join(if is_between_renames(folder) { NEW } else { JOURNAL })
}

fn is_between_renames(folder: &Path) -> bool {
    !folder.join(JOURNAL).exists() && folder.join(OLD).exists() && folder.join(NEW).exists()
}

/// Writes, beside the journal, its records and then `more`, all as the plan leaves them.
pub(crate) fn write_beside(folder: &Path, old: &dyn Store, plan: &Plan, more: &Segment) -> Result<()> {
    let journal = folder.join(JOURNAL);
    if journal.is_symlink() {
        return Err(io::Error::other("it is a link, and the text would stay in the folder behind it")).at(&journal);
    }
    let new = folder.join(NEW);
    files::remove(&new)?;
    let written = write(&new, old, plan, more).and_then(|()| files::sync(folder));
    // On a full disk this gives the room back.
    if written.is_err()
        && let Err(error) = files::remove(&new)
    {
        tracing::warn!(%error, "an unfinished journal is left for the next opening");
    }
    written
}

fn write(journal: &Path, old: &dyn Store, plan: &Plan, more: &Segment) -> Result<()> {
    let (new, withheld) = Withheld::open_on(&journal.join(sled_log::FILE), || SledStore::create(journal))?;
    let copied = copy(old, plan, more, &new);
    drop(new);
    drop(withheld);
    copied?;
    files::sync(journal)
}

fn copy(old: &dyn Store, plan: &Plan, more: &Segment, new: &SledStore) -> Result<()> {
    let mut part = Segment::default();
    while part.head().seq < more.before().seq {
        let from = part.head().seq + 1;
        let page = old.read(from)?.ok_or_else(|| Error::damaged(from, "it is missing"))?;
        part.append(&page.erased(plan, from))?;
        if part.bytes().len() >= COMMIT_BYTES {
            new.commit(&part)?;
            part = Segment::after(part.head());
        }
    }
    part.append(&more.erased(plan, 0))?;
    new.commit(&part)
}

/// Makes the journal that was [written beside](write_beside) the folder's own. Neither may be open.
pub(crate) fn swap(folder: &Path) -> Result<()> {
    rename(folder, JOURNAL, OLD)?;
    finish(folder)
}

/// Leaves the folder with one journal, whichever step a swap had come to.
pub(super) fn finish(folder: &Path) -> Result<()> {
    if is_between_renames(folder) {
        rename(folder, NEW, JOURNAL)?;
    }
    // With no journal this is no swap but damage, and what is left may be all there is to salvage.
    if !folder.join(JOURNAL).join(sled_log::FILE).exists() {
        return Ok(());
    }
    for left_over in [NEW, OLD].map(|name| folder.join(name)) {
        if left_over.exists() {
            // A process that was killed may not have synced its last rename.
            files::sync(folder)?;
            files::remove(&left_over)?;
            files::sync(folder)?;
        }
    }
    Ok(())
}

fn rename(folder: &Path, from: &str, to: &str) -> Result<()> {
    fs::rename(folder.join(from), folder.join(to)).at(folder.join(from))?;
    files::sync(folder)
}
