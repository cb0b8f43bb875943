//! `show periods`: a budget's periods, by its own calendar and in the forms of a report.

use anyhow::Result;
use turnledger::prelude::*;

use super::report::Form;
use super::status::Answered;
use crate::calendar::Calendar;
use crate::exit::Exit;
use crate::moment::Moment;
use crate::options::Options;
use crate::render::budgets;

pub(crate) const VIEW: &str = "periods";

pub(crate) fn run(
    options: &Options,
    ledger: &Ledger,
    mut view: PeriodsView,
    moment: Moment,
    form: &Form,
    calendar: &Calendar,
) -> Result<Exit> {
    if let Some(month) = form.month(calendar)? {
        view.since = month.since;
        view.until = month.until;
    }
    let list = ledger.view(moment.of(view))?;
    if form.csv {
        budgets::print_periods_csv(&list, calendar)?;
    } else {
        options.answer(&Answered::with(&list), |page| budgets::periods(page, &list, calendar))?;
    }
    Ok(Exit::Done)
}
