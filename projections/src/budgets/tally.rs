//! The debits and grants that count in an account, and when each stops counting.
//!
//! A period has one time of departure, but a window has one for every settlement. So a long list packs its departures
//! into pages, and those into higher pages, each of which leaves memory and is stood for by its sums. Any question
//! about a million debits then reads a few pages, and the account's own row stays small.

use crate::kit::*;
use crate::state::{BackingStore, Table};

/// How many departures a page is made of.
const PAGE: usize = 32;
/// A list no longer than this is not packed.
const SHORT: usize = 3 * PAGE;

#[row]
#[derive(Copy)]
pub(super) struct Sums {
    pub(super) debits: u128,
    pub(super) grants: u128,
}

impl Sums {
    const ZERO: Self = Self { debits: 0, grants: 0 };

    fn change(&mut self, debits: i128, grants: u64) {
        self.debits = self.debits.saturating_add_signed(debits);
        self.grants += u128::from(grants);
    }

    fn plus(self, other: Self) -> Self {
        Self { debits: self.debits + other.debits, grants: self.grants + other.grants }
    }

    fn minus(self, other: Self) -> Self {
        Self { debits: self.debits.saturating_sub(other.debits), grants: self.grants.saturating_sub(other.grants) }
    }
}

/// What stops counting at one moment, or a page of such moments.
#[row]
#[derive(Copy)]
struct Departure {
    first: Time,
    last: Time,
    sums: Sums,
    /// 0 for one moment.
    height: u8,
    page: u64,
}

/// In the order of time.
type Departures = SmallList<Departure, 1>;

#[row]
pub(crate) struct DeparturePage(Departures);

impl Row for DeparturePage {
    type Key = u64;
}

/// The table of pages, while a record is folded.
pub(super) struct Pages<'a> {
    pub(super) table: &'a mut Table<DeparturePage>,
    pub(super) count: &'a mut u64,
    pub(super) backing: &'a dyn BackingStore,
}

#[row]
pub(super) struct Tally {
    /// With what has departed since the last change.
    total: Sums,
    departures: Departures,
}

impl Tally {
    pub(super) const fn new() -> Self {
        Self { total: Sums::ZERO, departures: SmallList::new() }
    }

    /// What counts now.
    pub(super) fn sums(&self, cx: &Cx<'_>) -> Result<Sums, Fault> {
        Ok(self.total.minus(departed(cx, &self.departures)?))
    }

    /// Whether any debit counted when it was last changed.
    pub(super) fn has_debits(&self) -> bool {
        self.total.debits > 0
    }

    /// When the last of it departs, unless it counts for ever.
    pub(super) fn empty_at(&self) -> Option<Time> {
        self.departures.last().map(|departure| departure.last)
    }

    /// When the debits that have departed first exceed the grants that have by `lacking`.
    pub(super) fn frees(&self, cx: &Cx<'_>, mut lacking: u128) -> Result<Option<Time>, Fault> {
        first_to_free(cx, &self.departures, &mut lacking)
    }

    /// Changes what counts until `leaves_at`, or for ever.
    pub(super) fn add(
        &mut self,
        pages: &mut Pages<'_>,
        now: Time,
        leaves_at: Option<Time>,
        debits: i128,
        grants: u64,
    ) -> Folded {
        if leaves_at.is_some_and(|time| time <= now) {
            return Ok(());
        }
        self.total.change(debits, grants);
        let Some(time) = leaves_at else { return Ok(()) };
        self.forget_departed(pages, now)?;
        let mut below = enter(&mut self.departures, time, debits, grants);
        while let Some(page) = below {
            let page = pages.table.edit(pages.backing, page)?.ok_or_else(dangling::<DeparturePage>)?;
            below = enter(&mut page.0, time, debits, grants);
        }
        self.pack(pages);
        Ok(())
    }

    /// Leaves a first departure that is wholly to come, so that admissions soon after this read no page.
    fn forget_departed(&mut self, pages: &Pages<'_>, now: Time) -> Folded {
        while self.departures.first().is_some_and(|departure| departure.first <= now) {
            let gone = self.departures.partition_point(|departure| departure.last <= now);
            for departure in self.departures.drain(..gone) {
                self.total = self.total.minus(departure.sums);
            }
            if self.departures.first().is_some_and(|departure| departure.first <= now) {
                let begun = self.departures.remove(0).page;
                let page = pages.table.get(pages.backing, &begun)?.ok_or_else(dangling::<DeparturePage>)?;
                self.departures.insert_from_slice(0, &page.0);
            }
        }
        Ok(())
    }

    fn pack(&mut self, pages: &mut Pages<'_>) {
        while self.departures.len() > SHORT {
            let start = self.departures.len() - PAGE;
            let tail = &self.departures[start..];
            let Departure { first, height, .. } = tail[0];
            if tail.iter().rev().any(|departure| departure.height != height) {
                return;
            }
            let last = tail[PAGE - 1].last;
            let sums = tail.iter().fold(Sums::ZERO, |sums, departure| sums.plus(departure.sums));
            *pages.count += 1;
            pages.table.put(*pages.count, DeparturePage(self.departures.drain(start..).collect()));
            self.departures.push(Departure { first, last, sums, height: height + 1, page: *pages.count });
        }
    }
}

/// Changes what departs at `time`, and returns the page in which that must be done too.
fn enter(departures: &mut Departures, time: Time, debits: i128, grants: u64) -> Option<u64> {
    let place = departures.partition_point(|departure| departure.last < time);
    if departures.get(place).is_none_or(|departure| departure.first > time) {
        departures.insert(place, Departure { first: time, last: time, sums: Sums::ZERO, height: 0, page: 0 });
    }
    let departure = &mut departures[place];
    departure.sums.change(debits, grants);
    (departure.height > 0).then_some(departure.page)
}

fn departed(cx: &Cx<'_>, departures: &[Departure]) -> Result<Sums, Fault> {
    let mut sums = Sums::ZERO;
    for departure in departures.iter().take_while(|departure| departure.first <= cx.now) {
        sums = sums.plus(match departure.last <= cx.now {
            true => departure.sums,
            false => departed(cx, &cx.existing::<DeparturePage>(&departure.page)?.0)?,
        });
    }
    Ok(sums)
}

fn first_to_free(cx: &Cx<'_>, departures: &[Departure], lacking: &mut u128) -> Result<Option<Time>, Fault> {
    for departure in departures.iter().skip_while(|departure| departure.last <= cx.now) {
        let Sums { debits, grants } = departure.sums;
        if departure.height > 0 && (departure.first <= cx.now || debits >= *lacking) {
            let found = first_to_free(cx, &cx.existing::<DeparturePage>(&departure.page)?.0, lacking)?;
            if found.is_some() {
                return Ok(found);
            }
        } else if debits >= *lacking + grants {
            return Ok(Some(departure.last));
        } else {
            *lacking = *lacking + grants - debits;
        }
    }
    Ok(None)
}
