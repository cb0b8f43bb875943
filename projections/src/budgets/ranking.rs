//! Finding a budget's fullest accounts without reading them all.
//!
//! Accounts are numbered as they come into use, and those numbers make a tree. Each node says how full any account below
//! it can be, and a search opens the most promising node first. Time and the budget's limit both change how full an
//! account is, with no record that touches it. So a node holds a few [`Peak`]s, which stay true through both.
//!
//! A peak may overstate. That costs a search a few more reads and never changes its answer, which comes from the
//! accounts themselves.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::key::{AccountKey, AccountValue, KeyStart};
use super::state::{Account, AccountId, Budget, Figures};
use crate::kit::*;

const FANOUT: u64 = 16;
/// A node at the top stands for about a million accounts, and a budget with more has more such nodes.
const LEVELS: u64 = 5;
const MOST_PEAKS: usize = 48;

/// The share of its limit and grants that an account has spent.
#[derive(Clone, Copy)]
pub(super) struct Fullness {
    spent: u64,
    cap: u64,
}

impl Fullness {
    pub(super) fn new(spent: u128, cap: u128) -> Self {
        // Nothing of nothing is empty.
        Self { spent: narrow(spent), cap: if spent == 0 { 1 } else { narrow(cap) } }
    }

    pub(super) fn of(figures: &Figures) -> Self {
        Self::new(figures.spent, figures.cap())
    }
}

fn narrow(sum: u128) -> u64 {
    sum.try_into().unwrap_or(u64::MAX)
}

impl Ord for Fullness {
    fn cmp(&self, other: &Self) -> Ordering {
        if self.cap == 0 && other.cap == 0 {
            return self.spent.cmp(&other.spent);
        }
        (u128::from(self.spent) * u128::from(other.cap)).cmp(&(u128::from(other.spent) * u128::from(self.cap)))
    }
}

impl PartialOrd for Fullness {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Fullness {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Fullness {}

/// The greater of two comes first in a list of the fullest.
type Rank<K> = (Fullness, Reverse<K>);

/// How full an account is at most, whatever its budget's limit becomes.
#[row]
#[derive(PartialEq)]
struct Peak {
    /// By then all that it has spent has stopped counting.
    until: Time,
    has_own_limit: bool,
    spent: u64,
    /// Its grants, and its own limit if it has one.
    room: u64,
    key: AccountKey,
}

impl Peak {
    fn rank(&self, budget_limit: u64) -> Rank<&AccountKey> {
        let limit = if self.has_own_limit { 0 } else { budget_limit };
        (Fullness::new(self.spent.into(), u128::from(self.room) + u128::from(limit)), Reverse(&self.key))
    }

    /// Whether it ranks no lower than the other, for as long as that lasts and under any limit.
    fn covers(&self, other: &Self) -> bool {
        self.has_own_limit == other.has_own_limit
            && self.until >= other.until
            && (self.has_own_limit || self.spent >= other.spent)
            && self.rank(0) >= other.rank(0)
    }

    fn widen_to_cover(&mut self, other: Self) {
        self.until = self.until.max(other.until);
        self.spent = self.spent.max(other.spent);
        self.room = self.room.min(other.room);
        self.key = other.key.min(self.key.clone());
    }
}

/// What is known of a set of accounts.
#[row]
#[derive(PartialEq)]
struct Summary {
    /// The one that comes first while none has spent anything.
    first: AccountKey,
    /// One of these covers each that has.
    peaks: Vec<Peak>,
}

impl Summary {
    fn of_account(cx: &Cx<'_>, id: &AccountId, has_window: bool) -> Result<(u64, Self), Fault> {
        let account = cx.existing::<Account>(id)?;
        let sums = account.tally.sums(cx)?;
        let mut peaks = Vec::new();
        if sums.debits > 0 {
            // In a window a grant can lapse before the debits do, and leave the account fuller than it is now.
            let grants = if has_window { 0 } else { sums.grants };
            peaks.push(Peak {
                until: account.tally.empty_at().unwrap_or(Time::MAX),
                has_own_limit: account.own.is_some(),
                spent: narrow(sums.debits),
                room: narrow(grants + u128::from(account.own.map_or(0, |own| own.limit))),
                key: id.1.clone(),
            });
        }
        Ok((account.number, Self { first: id.1.clone(), peaks }))
    }

    fn best_rank(&self, budget_limit: u64, now: Time) -> Rank<AccountKey> {
        let peaks = self.peaks.iter().filter(|peak| peak.until > now).map(|peak| peak.rank(budget_limit));
        let (fullness, Reverse(key)) = peaks.max().unwrap_or((Fullness::new(0, 0), Reverse(&self.first)));
        (fullness, Reverse(key.clone()))
    }

    fn has_cover_for(&self, peak: &Peak) -> bool {
        self.peaks.iter().any(|own| own.covers(peak))
    }

    fn covers(&self, other: &Self) -> bool {
        self.first <= other.first && other.peaks.iter().all(|peak| self.has_cover_for(peak))
    }

    fn absorb(&mut self, other: &Self, now: Time) {
        if other.first < self.first {
            self.first = other.first.clone();
        }
        for peak in &other.peaks {
            if !self.has_cover_for(peak) {
                self.peaks.retain(|own| !peak.covers(own));
                self.peaks.push(peak.clone());
            }
        }
        self.peaks.retain(|peak| peak.until > now);
        while self.peaks.len() > MOST_PEAKS {
            self.join_nearest_peaks();
        }
    }

    fn join_nearest_peaks(&mut self) {
        self.peaks.sort_by_key(|peak| (peak.has_own_limit, peak.until, peak.spent));
        let distance = |place: &usize| {
            let (a, b) = (&self.peaks[place - 1], &self.peaks[*place]);
            (a.has_own_limit != b.has_own_limit, b.until.since(a.until), a.spent.abs_diff(b.spent))
        };
        if let Some(place) = (1..self.peaks.len()).min_by_key(distance) {
            let joined = self.peaks.remove(place);
            self.peaks[place - 1].widen_to_cover(joined);
        }
    }
}

/// A node's summary covers those of all its children.
#[row]
pub(crate) struct RankNode {
    level: u64,
    summary: Summary,
    /// At level 0, its accounts.
    accounts: Vec<AccountKey>,
}

impl Row for RankNode {
    /// Its budget's `seq`, its level, and its place in that level.
    type Key = (Seq, (u64, u64));

    /// These are few, and nearly every change reads them.
    fn is_live(&self) -> bool {
        self.level >= 2
    }
}

/// The place of the node at this level that has the account with this number below it.
fn place_above(number: u64, level: u64) -> u64 {
    number / FANOUT.pow(level as u32 + 1)
}

/// Enters an account that has just come into use.
pub(super) fn enlist(fold: &mut Fold<'_>, (budget, key): &AccountId, number: u64) -> Folded {
    let summary = Summary { first: key.clone(), peaks: Vec::new() };
    spread(fold, *budget, number, summary)?;
    fold.edit::<RankNode>((*budget, (0, place_above(number, 0))))?.accounts.push(key.clone());
    Ok(())
}

/// Takes in that an account has become fuller.
pub(super) fn raise(fold: &mut Fold<'_>, id: &AccountId, has_window: bool) -> Folded {
    let (number, summary) = Summary::of_account(&fold.cx(), id, has_window)?;
    spread(fold, id.0, number, summary)
}

/// Widens each node above an account, as far up as one is needed.
fn spread(fold: &mut Fold<'_>, budget: Seq, number: u64, mut summary: Summary) -> Folded {
    let now = fold.at;
    for level in 0..LEVELS {
        let key = (budget, (level, place_above(number, level)));
        let is_covered = fold.cx().find::<RankNode>(&key)?.map(|node| node.summary.covers(&summary));
        match is_covered {
            Some(true) => break,
            Some(false) => {
                let node = fold.edit::<RankNode>(key)?;
                node.summary.absorb(&summary, now);
                summary.clone_from(&node.summary);
            }
            None => fold.put(key, RankNode { level, summary: summary.clone(), accounts: Vec::new() }),
        }
    }
    Ok(())
}

/// Takes in that an account may have become emptier, so that no search goes on looking for it among the fullest.
pub(super) fn reassess(fold: &mut Fold<'_>, id: &AccountId, has_window: bool) -> Folded {
    let budget = id.0;
    let (number, own) = Summary::of_account(&fold.cx(), id, has_window)?;
    for level in 0..LEVELS {
        let cx = fold.cx();
        let place = place_above(number, level);
        let node = cx.existing::<RankNode>(&(budget, (level, place)))?;
        let mut summary = Summary { first: own.first.clone(), peaks: Vec::new() };
        for key in &node.accounts {
            summary.absorb(&Summary::of_account(&cx, &(budget, key.clone()), has_window)?.1, cx.now);
        }
        for child in children(&cx, budget, level, place) {
            summary.absorb(&child?.1.summary, cx.now);
        }
        if summary == node.summary {
            break;
        }
        fold.edit::<RankNode>((budget, (level, place)))?.summary = summary;
    }
    Ok(())
}

/// The nodes right below this one, each with its place.
fn children<'a>(
    cx: &Cx<'a>,
    budget: Seq,
    level: u64,
    place: u64,
) -> impl Iterator<Item = Result<(u64, Found<'a, RankNode>), Fault>> {
    let places = if level == 0 { 0..0 } else { place * FANOUT..(place + 1) * FANOUT };
    places.map_while(move |place| Some(cx.find(&(budget, (level - 1, place))).transpose()?.map(|node| (place, node))))
}

/// The first `most` accounts that are `full_enough`, fullest first.
pub(super) fn fullest(
    cx: &Cx<'_>,
    budget: &Budget,
    most: usize,
    full_enough: impl Fn(Fullness) -> bool,
) -> Result<Vec<AccountKey>, Fault> {
    let bound = |node: &RankNode| node.summary.best_rank(budget.terms.limit, cx.now);
    // Each is a node with the best rank that it could hold, or an account with its own.
    let mut candidates = BinaryHeap::new();
    for place in 0..budget.accounts.div_ceil(FANOUT.pow(LEVELS as u32)) {
        let top = (LEVELS - 1, place);
        candidates.push((bound(&*cx.existing(&(budget.seq, top))?), Some(top)));
    }
    let mut found = Vec::new();
    while let Some(((fullness, Reverse(key)), node)) = candidates.pop()
        && found.len() < most
        && full_enough(fullness)
    {
        match node {
            None => found.push(key),
            Some(leaf @ (0, _)) => {
                for key in &cx.existing::<RankNode>(&(budget.seq, leaf))?.accounts {
                    let figures = budget.figures(cx, &*budget.account(cx, key)?)?;
                    candidates.push(((Fullness::of(&figures), Reverse(key.clone())), None));
                }
            }
            Some((level, place)) => {
                for child in children(cx, budget.seq, level, place) {
                    let (place, child) = child?;
                    candidates.push((bound(&child), Some((level - 1, place))));
                }
            }
        }
    }
    Ok(found)
}

/// The accounts that have one of the `wanted` values in each part of `each` that has some, fullest first.
///
/// Accounts are stored in the order of their values, so those that begin otherwise are not read.
pub(super) fn fullest_of(
    cx: &Cx<'_>,
    budget: &Budget,
    wanted: &[Option<Vec<AccountValue>>],
) -> Result<Vec<AccountKey>, Fault> {
    let start = KeyStart::of(wanted.iter().map_while(|values| values.as_ref().filter(|it| it.len() == 1)?.first()));
    let mut numbers = Vec::new();
    cx.scan(&(budget.seq, start), |account: &Account| numbers.push(account.number))?;
    numbers.sort_unstable();
    let mut found = Vec::new();
    for siblings in numbers.chunk_by(|one, next| place_above(*one, 0) == place_above(*next, 0)) {
        for key in &cx.existing::<RankNode>(&(budget.seq, (0, place_above(siblings[0], 0))))?.accounts {
            let values = key.values().unwrap_or_default();
            if wanted.iter().zip(&values).all(|(wanted, value)| wanted.as_ref().is_none_or(|it| it.contains(value))) {
                let figures = budget.figures(cx, &*budget.account(cx, key)?)?;
                found.push((Reverse(Fullness::of(&figures)), key.clone()));
            }
        }
    }
    found.sort();
    Ok(found.into_iter().map(|(_, key)| key).collect())
}
