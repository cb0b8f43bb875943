//! `log`: the records, as sentences.

use std::io::Write;

use anyhow::Result;
use clap::Args;
use turnledger::prelude::*;

use crate::exit::Exit;
use crate::moment::{AsOf, Moment};
use crate::options::Options;
use crate::output::{self, BAD, FAINT, JsonLines, PLAIN, Page};
use crate::render::time;

/// The columns that one record may take. `--json` has it whole.
const LONGEST: usize = 600;

/// Show the latest records, oldest first
#[derive(Args)]
pub(crate) struct Log {
    /// Only those that concern this Goal
    goal: Option<GoalId>,
    /// How many to show
    #[arg(short = 'n', long, value_name = "COUNT", default_value_t = 20)]
    last: u32,
    /// Show all of them
    #[arg(long, conflicts_with = "last")]
    all: bool,
    /// Go on showing records as they are written
    #[arg(short, long)]
    follow: bool,
    /// End at this record, or at this time
    #[arg(long, value_name = "SEQ|TIME", conflicts_with = "follow", value_parser = AsOf::parse)]
    as_of: Option<AsOf>,
}

impl Log {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        let head = ledger.head()?.seq;
        let end = self.as_of.map_or(Ok(head), |as_of| as_of.seq(&ledger))?;
        anyhow::ensure!((1..=head).contains(&end), "there is no record {end}: the latest is {head}");
        let later = self.follow.then(|| ledger.subscribe(end + 1)).into_iter().flatten();
        let later = later.filter(|entry| entry.as_ref().map_or(true, |entry| self.concerns(&entry.record)));
        let mut day = String::new();
        for entry in self.past(&ledger, end)?.chain(later) {
            if !self.print(options, &entry?, &mut day)? {
                break;
            }
        }
        Ok(Exit::Done)
    }

    fn past<'a>(&self, ledger: &'a Ledger, end: Seq) -> Result<Box<dyn Iterator<Item = Result<Entry, Error>> + 'a>> {
        let last = (!self.all).then_some(self.last);
        let Some(goal) = &self.goal else {
            let before = last.map_or(0, |last| end.saturating_sub(last.into()));
            return Ok(Box::new(ledger.subscribe(before + 1).take(usize::try_from(end - before)?)));
        };
        let mut history = HistoryView::new(goal);
        history.last = last;
        let mut records = ledger.view(Moment { as_of: self.as_of.map(|_| end), now: None }.of(history))?.records;
        records.retain(|seq| *seq <= end);
        Ok(Box::new(records.into_iter().map(|seq| ledger.entry(seq))))
    }

    fn concerns(&self, record: &Record) -> bool {
        self.goal.as_ref().is_none_or(|goal| goals(record).any(|named| named == goal))
    }

    /// Prints a record, under its date if that is new, and says whether anyone is still reading.
    fn print(&self, options: &Options, entry: &Entry, latest_day: &mut String) -> Result<bool> {
        if options.json {
            let mut out = JsonLines::new();
            return output::delivered(out.push(entry).and_then(|()| out.flush()));
        }
        let (record, mut page) = (&entry.record, Page::new());
        let stamp = time::stamp(record.at);
        let (day, hour) = stamp.split_once(' ').unwrap_or_default();
        let day = format!("{day} ({})", time::zone(record.at));
        if *latest_day != day {
            page.styled(FAINT, &day);
            *latest_day = day;
        }
        let goal = goals(record).next().filter(|_| self.goal.is_none()).map(|goal| format!(" on {goal}"));
        let text = format!(
            "{}{}: {}",
            record.author(),
            goal.unwrap_or_default(),
            output::shorten(&time::told(record), LONGEST)
        );
        let margin = format!("{:>5}  {hour}  ", format!("#{}", record.seq));
        let style = if record.is_accepted() { PLAIN } else { BAD };
        page.beside(FAINT, &margin, margin.len(), |page| _ = page.styled(style, text)).deliver()
    }
}

fn goals(record: &Record) -> impl Iterator<Item = &GoalId> {
    record.command().and_then(Command::goal).into_iter().chain(record.events().iter().filter_map(Event::goal))
}
