//! `work`: the reference orchestrator, which works one Goal until it is complete or needs its owner.
//!
//! It keeps nothing outside the ledger. Each step looks at how things stand, and does the one thing that follows. All
//! that it adds has an id that follows from the ledger too, so a step that is done again after a kill adds nothing.
//!
//! | Module | Job |
//! |---|---|
//! | [`flags`] | what can be typed |
//! | [`opening`] | the Goal, its budget, its Run and the Todos of a [`checklist`] |
//! | [`driver`] | the loop: starting Turns side by side, and sleeping |
//! | [`steps`] | what to do next, from the view `next` |
//! | [`plan`] | the Todos that `work` adds by itself |
//! | [`attempt`] | one Turn |
//! | [`judging`] | claims, verdicts and measurements |

mod attempt;
mod checklist;
mod driver;
mod flags;
mod judging;
mod opening;
mod plan;
mod shift;
mod steps;

use anyhow::Result;
use serde_json::json;
use turnledger::prelude::*;

pub(crate) use flags::Work;
use shift::{HOST, Halt, Shift};

use crate::amounts;
use crate::exec::Runner;
use crate::exit::Exit;
use crate::metering::Setup;
use crate::notify::{Audience, Notifier};
use crate::options::Options;
use crate::output::{GOOD, WARNING};
use crate::render::{self, outcomes::Outcomes};

impl Work {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        // Whatever can be wrong with the arguments is found before anything is written.
        self.check_programs()?;
        let targets = self.notify.read()?;
        let items = self.todos.as_deref().map(checklist::read).transpose()?;
        let owner = options.ledger()?;
        let reserve = amounts::of_flag(&owner, "reserve", &self.reserve)?;
        let has_meter = reserve.is_none() || self.auditor.is_some();
        let setup = has_meter.then(|| Setup::read(options, &self.pricing)).transpose()?;
        let runner = Runner::new(options, setup, self.ttl, self.grace, self.timeout)?;
        let shift = Shift { flags: &self, goal: &self.goal, ledger: owner.acting_as(HOST), runner, reserve };
        steps::admission(&shift, &self.agent_names()[0])?;
        opening::open(&shift, options, &owner, &items.unwrap_or_default())?;

        let notifier = Notifier::start(&owner, targets, Audience::Goal(self.goal.clone()))?;
        let halt = driver::drive(&shift, &notifier);
        let exit = halt.and_then(|halt| tell_ending(&shift, options, halt.as_ref()));
        notifier.finish();
        exit
    }
}

fn tell_ending(shift: &Shift<'_>, options: &Options, halt: Option<&Halt>) -> Result<Exit> {
    let card = shift.card()?;
    let outcomes = Outcomes::of(&shift.ledger, &card, usize::MAX)?;
    let is_complete = card.status == Status::Completed;
    let why = halt.and_then(|halt| halt.why.as_deref()).filter(|_| !card.is_closed());
    let result = json!({
        "goal": card.goal,
        "status": card.status,
        "halted": why,
        "needs_owner": card.needs_owner,
        "next": card.next,
        "todos": outcomes.todos,
        "totals": card.totals,
    });
    options.answer(&json!({ "ok": is_complete, "result": result }), |page| {
        outcomes.write(page);
        let spent = if card.totals.is_empty() { "nothing".into() } else { render::spent(&card.totals) };
        if is_complete {
            page.gap().labelled(GOOD, "ok:", format!("Goal {} is complete. It used {spent}.", card.goal));
            return;
        }
        let ending = format!("Goal {} is not complete. So far it has used {spent}.", card.goal);
        page.gap().labelled(WARNING, "stopped:", ending).gap();
        render::card::standing(page, options, &card, why);
    })?;
    Ok(match halt {
        _ if is_complete => Exit::Done,
        Some(Halt { retry_at: Some(_), .. }) => Exit::TryLater,
        _ => Exit::Refused,
    })
}
