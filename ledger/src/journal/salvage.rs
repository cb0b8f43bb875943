//! Making a new ledger of the part of a damaged one that verifies.
//!
//! The chain is grown from its first record, out of whatever copies of each can be found. It ends at the first record
//! that has no sound copy, since every later one was decided on a state that can no longer be had.

use std::fs::File;
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};

use turnledger_projections::prelude::*;

use super::export::{ExportLine, ExportReader};
use crate::chain::{Frame, Head, Segment};
use crate::folder::{self, Folder, Lock};
use crate::store::{COMMIT_BYTES, Fragments, Store};
use crate::{AtPath, Error, Result, place};

/// What [`salvage`] kept, and what it knows to be lost.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Salvaged {
    /// The last record of the new ledger.
    pub kept: Head,
    /// That record's time.
    pub until: Time,
    /// How many later records are known to have been written. Any that left no trace are not counted.
    pub lost: u64,
    /// Whether the saved head, or the export's last line, was there to say how far the journal had come.
    pub is_end_known: bool,
}

/// Makes a new ledger in `folder` of the records that verify in `damaged`, which is a folder or an export, and is
/// never changed. They keep their hashes. `progress` is told each `seq`.
///
/// The new ledger knows nothing of what lost records spent or stopped.
///
/// ```
/// # use turnledger::{journal, prelude::*};
/// # let (old, new) = (tempfile::tempdir()?, tempfile::tempdir()?);
/// let head = Ledger::init(&old)?.head()?;
/// std::fs::write(old.path().join("journal/conf"), "not what sled wrote")?;
/// assert!(matches!(Ledger::open(&old), Err(Error::Damaged { .. })));
///
/// let salvaged = journal::salvage(&old, &new, |_| ())?;
/// assert_eq!((salvaged.kept, salvaged.lost), (head, 0));
/// # Ok::<(), Error>(())
/// ```
pub fn salvage(damaged: impl AsRef<Path>, folder: impl AsRef<Path>, progress: impl FnMut(Seq)) -> Result<Salvaged> {
    let damaged = damaged.as_ref();
    let folder = folder.as_ref();
    if place::is_url(damaged) || place::is_url(folder) {
        return Err(Invalid::new("salvage reads a folder or an export and writes a folder, never a database").into());
    }
    if damaged.is_file() {
        return folder::create(folder, |store| from_export(damaged, Chain::new(store, None, progress)));
    }
    // The file that names the format may be what is damaged, so this matters only if no record is found.
    let refusal = Folder::find(damaged).err();
    let _lock = match (damaged.is_dir(), &refusal) {
        (false, Some(refusal)) => return Err(refusal.clone()),
        _ => lock_unused(damaged)?,
    };
    ensure_outside(damaged, folder)?;
    let fragments = Fragments::search(damaged)?;
    folder::create(folder, |store| {
        let mut chain = Chain::new(store, fragments.saved_head, progress);
        for page in fragments.pages() {
            chain.offer(page)?;
        }
        chain.finish().map_err(|error| refusal.filter(|_| matches!(error, Error::Damaged { .. })).unwrap_or(error))
    })
}

fn from_export(export: &Path, mut chain: Chain<'_, impl FnMut(Seq)>) -> Result<Salvaged> {
    let mut previous = Hash::default();
    for line in ExportReader::new(BufReader::new(File::open(export).at(export)?)) {
        match line?.1 {
            ExportLine::Entry(entry) => {
                let seq = entry.record.seq;
                let hash = entry.hash;
                let mut copy = Segment::after(Head { seq: seq.saturating_sub(1), hash: previous });
                copy.push_frame(&Frame { seq, previous, bytes: &entry.record.to_bytes(), hash });
                chain.offer(copy)?;
                previous = hash;
            }
            ExportLine::End(end) => chain.end = Some(Head { seq: end.records, hash: end.head }),
            ExportLine::Unreadable(_) => {}
        }
    }
    chain.finish()
}

/// An owner moves pages about, and would go on writing to a ledger that has been replaced.
fn lock_unused(folder: &Path) -> Result<Lock> {
    let in_use = || Error::Owner { pid: None, problem: "must be stopped first".into() };
    Lock::shared(folder)?.ok_or_else(in_use)
}

fn ensure_outside(damaged: &Path, folder: &Path) -> Result<()> {
    let damaged = damaged.canonicalize().at(damaged)?;
    let mut place = PathBuf::new();
    let mut is_within = false;
    // Every folder on the way that is missing will be made.
    for step in std::path::absolute(folder)?.components() {
        if step == Component::ParentDir {
            place.pop();
            continue;
        }
        place.push(step);
        place = place.canonicalize().unwrap_or(place);
        is_within |= place.starts_with(&damaged) && !place.exists();
    }
    match is_within || place.starts_with(&damaged) {
        true => Err(Invalid::at("folder", "is within the damaged ledger, which must not change").into()),
        false => Ok(()),
    }
}

/// The new ledger's chain, as it grows.
struct Chain<'a, P> {
    store: &'a dyn Store,
    /// The records not yet committed. A write that a power cut tore can leave records that were never part of the
    /// journal, so two may follow one. Then each is a branch, and the one that goes furthest is kept.
    branches: Vec<Segment>,
    /// The copies that may hold the next record.
    copies: Vec<Segment>,
    /// A record that the journal is known to have had.
    end: Option<Head>,
    /// The last sound record that was seen beyond a gap.
    furthest: Seq,
    progress: P,
}

impl<'a, P: FnMut(Seq)> Chain<'a, P> {
    fn new(store: &'a dyn Store, end: Option<Head>, progress: P) -> Self {
        Self { store, branches: vec![Segment::default()], copies: Vec::new(), end, furthest: 0, progress }
    }

    fn seq(&self) -> Seq {
        self.branches[0].head().seq
    }

    /// Takes a copy of some records. No later copy may start before it.
    fn offer(&mut self, copy: Segment) -> Result<()> {
        while self.seq() < copy.before().seq {
            if !self.grow()? {
                self.furthest = self.furthest.max(last_sound(&copy));
                return Ok(());
            }
        }
        self.copies.push(copy);
        Ok(())
    }

    /// Adds one record, if there is a sound copy of it.
    fn grow(&mut self) -> Result<bool> {
        let seq = self.seq() + 1;
        self.copies.retain(|copy| copy.head().seq >= seq);
        let is_ruled_out = |frame: &Frame<'_>| self.end.is_some_and(|end| end.seq == seq && end.hash != frame.hash);
        let mut steps: Vec<(usize, Frame<'_>)> = Vec::new();
        for frame in self.copies.iter().filter_map(|copy| copy.frames().find(|frame| frame.seq == seq)) {
            if !is_ruled_out(&frame) && steps.iter().all(|(_, taken)| taken.hash != frame.hash) {
                let follows = |branch: &Segment| Frame { previous: branch.head().hash, ..frame }.entry().is_ok();
                steps.extend(self.branches.iter().position(follows).map(|branch| (branch, frame)));
            }
        }
        let Some((branch, frame)) = steps.pop() else { return Ok(false) };
        let extended = |mut branch: Segment, frame| {
            branch.push_frame(&frame);
            branch
        };
        let mut grown: Vec<_> =
            steps.into_iter().map(|(at, frame)| extended(self.branches[at].clone(), frame)).collect();
        grown.push(extended(self.branches.swap_remove(branch), frame));
        self.branches = grown;
        if let [only] = &mut self.branches[..]
            && only.bytes().len() >= COMMIT_BYTES
        {
            self.store.commit(&std::mem::replace(only, Segment::after(only.head())))?;
        }
        (self.progress)(seq);
        Ok(true)
    }

    fn finish(mut self) -> Result<Salvaged> {
        while self.grow()? {}
        let written =
            self.copies.iter().map(last_sound).chain(self.end.map(|end| end.seq)).fold(self.furthest, Seq::max);
        let written = written.max(self.seq());
        // Where branches are equally long, nothing says which was the journal.
        let first = &self.branches[0];
        let mut agreed = Segment::after(first.before());
        let mut others: Vec<_> = self.branches[1..].iter().map(Segment::frames).collect();
        let is_shared =
            |frame: &Frame<'_>| others.iter_mut().all(|it| it.next().is_some_and(|it| it.hash == frame.hash));
        for frame in first.frames().take_while(is_shared) {
            agreed.push_frame(&frame);
        }
        if !agreed.is_empty() {
            self.store.commit(&agreed)?;
        }
        let kept = agreed.head();
        if kept.seq == 0 {
            return Err(Error::damaged(1, "there is no sound copy of it, so nothing can be salvaged"));
        }
        let entry = |seq| crate::chain::entry_of(self.store.read(seq)?.as_ref(), seq);
        if let [Event::LedgerCreated(created)] = entry(1)?.record.events()
            && created.format > LedgerCreated::FORMAT
        {
            return Err(Error::NewerFormat(created.format));
        }
        Ok(Salvaged {
            kept,
            until: entry(kept.seq)?.record.at,
            lost: written - kept.seq,
            is_end_known: self.end.is_some(),
        })
    }
}

fn last_sound(copy: &Segment) -> Seq {
    copy.frames().filter(|frame| frame.entry().is_ok()).last().map_or(0, |frame| frame.seq)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::MemoryStore;

    /// A chain with a record at each of these times.
    fn history(times: &[i64]) -> Segment {
        let mut segment = Segment::default();
        for (seq, time) in (1..).zip(times) {
            segment
                .push(&Record { seq, ..Record::first(LedgerId::default(), Clock::System, Time::from_millis(*time)) });
        }
        segment
    }

    fn kept(copies: [&Segment; 2], end: Option<Head>) -> Head {
        let store = MemoryStore::default();
        let mut chain = Chain::new(&store, end, drop);
        for copy in copies {
            chain.offer(copy.clone()).unwrap();
        }
        assert_eq!(chain.finish().unwrap().kept, store.head());
        store.head()
    }

    #[test]
    fn a_fork_is_settled_by_the_saved_head_or_by_length_and_never_by_chance() {
        let (short, long, rival) = (history(&[1, 2, 3]), history(&[1, 2, 4, 5]), history(&[1, 2, 6]));
        for copies in [[&short, &long], [&long, &short]] {
            assert_eq!(kept(copies, Some(short.head())), short.head());
            assert_eq!(kept(copies, None), long.head());
        }
        assert_eq!(kept([&short, &rival], None), history(&[1, 2]).head());
    }
}
