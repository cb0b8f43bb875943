//! The moment at which a view is asked.

use anyhow::{Result, ensure};
use clap::Args;
use turnledger::prelude::*;

use crate::calendar;

/// The flags that name a moment.
#[derive(Args, Clone, Copy, Default)]
#[command(about = None, long_about = None)]
pub(crate) struct MomentFlags {
    /// Answer as things stood after this record, or at this time
    #[arg(long, value_name = "SEQ|TIME", alias = "as_of", value_parser = AsOf::parse)]
    as_of: Option<AsOf>,
    /// Answer as things will stand at this later time if nobody acts
    #[arg(long, value_name = "TIME", value_parser = calendar::time)]
    now: Option<Time>,
}

#[derive(Clone, Copy)]
pub(crate) enum AsOf {
    Record(Seq),
    Time(Time),
}

/// A moment in the ledger's own terms.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub(crate) as_of: Option<Seq>,
    pub(crate) now: Option<Time>,
}

impl MomentFlags {
    pub(crate) fn find(self, ledger: &Ledger) -> Result<Moment> {
        // What fell due between the last record and that time belongs to the answer.
        let then = if let Some(AsOf::Time(time)) = self.as_of { Some(time) } else { None };
        Ok(Moment { as_of: self.as_of.map(|as_of| as_of.seq(ledger)).transpose()?, now: self.now.or(then) })
    }
}

impl AsOf {
    pub(crate) fn parse(typed: &str) -> Result<Self> {
        match typed.strip_prefix('#').unwrap_or(typed).parse() {
            Ok(seq) => Ok(Self::Record(seq)),
            Err(_) => calendar::time(typed).map(Self::Time),
        }
    }

    /// The record, or the last one that is not later than the time.
    pub(crate) fn seq(self, ledger: &Ledger) -> Result<Seq> {
        let time = match self {
            Self::Record(seq) => return Ok(seq),
            Self::Time(time) => time,
        };
        let head = ledger.head()?.seq;
        let time_of = |seq| ledger.entry(seq).map(|entry| entry.record.at);
        let present = time_of(head)?;
        let mut not_later: Seq = 0;
        let mut later = head + 1;
        while not_later + 1 < later {
            let middle = not_later.midpoint(later);
            // A record that a wrong clock dated ahead counts as written when that was corrected.
            let mut dated = middle;
            while time_of(dated)? > present {
                dated += 1;
            }
            if time_of(dated)? <= time {
                not_later = dated;
            } else {
                later = middle;
            }
        }
        ensure!(not_later > 0, "--as-of names a time before the ledger was made");
        Ok(not_later)
    }
}

impl Moment {
    pub(crate) fn of<V: Question>(self, view: V) -> Asked<V> {
        let mut asked = Asked::from(view);
        if let Some(seq) = self.as_of {
            asked = asked.as_of(seq);
        }
        if let Some(time) = self.now {
            asked = asked.now(time);
        }
        asked
    }

    /// Its time, unless that is simply the present by the machine's clock.
    pub(crate) fn time(self, ledger: &Ledger) -> Result<Option<Time>> {
        let seq = match self.as_of {
            _ if self.now.is_some() => return Ok(self.now),
            Some(seq) => seq,
            None if ledger.journal().origin()?.clock == Clock::Manual => ledger.head()?.seq,
            None => return Ok(None),
        };
        Ok(Some(ledger.entry(seq)?.record.at))
    }
}
