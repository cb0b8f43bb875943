//! The loop. This thread alone takes steps and admits Turns, and each Turn then runs on a thread of its own.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Break, Continue};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Select, Sender};
use turnledger::prelude::*;

use super::attempt;
use super::shift::{Halt, Shift, Step};
use super::steps::{self, SOON};
use crate::exec::note;
use crate::notify::Notifier;
use crate::output::{LiveLine, shorten};
use crate::render::{self, time::at_present};

/// How often the ledger's head is looked at during a sleep. That leaves the folder to others.
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// A refusal is usually a race with someone else. So many in a row are not.
const REFUSALS: u32 = 3;
/// How long storage may go on failing.
const PATIENCE: Duration = Duration::from_secs(600);
const TRY_EVERY: Duration = Duration::from_secs(2);
/// The longest sleep of a `work` that waits for its owner.
const NAP: Span = Span::minutes(1);

/// An agent, and what came of its Turn.
type Finished = (Actor, Result<Option<Halt>>);

struct Driver<'a> {
    shift: &'a Shift<'a>,
    notifier: &'a Notifier,
    agents: Vec<Actor>,
    /// The agents at work, each with its Todo.
    busy: BTreeMap<Actor, String>,
    finish: Sender<Finished>,
    finished: Receiver<Finished>,
    /// What stops new Turns, and the latest record that has been searched for an owner's answer to it.
    halt: Option<(Halt, Seq)>,
    live: LiveLine,
    /// What it last said it was waiting for.
    said: String,
    /// The halt that the owner was last told of.
    told: String,
}

/// Works until the Goal is closed, or gives what stands in the way.
pub(super) fn drive(shift: &Shift<'_>, notifier: &Notifier) -> Result<Option<Halt>> {
    let (finish, finished) = crossbeam_channel::unbounded();
    let mut driver = Driver {
        shift,
        notifier,
        agents: shift.flags.agent_names(),
        busy: BTreeMap::new(),
        finish,
        finished,
        halt: None,
        live: LiveLine::start(),
        said: String::new(),
        told: String::new(),
    };
    thread::scope(|scope| driver.run(scope))
}

impl<'a> Driver<'a> {
    fn run<'s>(&mut self, scope: &'s Scope<'s, '_>) -> Result<Option<Halt>>
    where
        'a: 's,
    {
        let mut refusals = 0;
        let mut failing_since = None;
        loop {
            let error = match self.advance(scope) {
                Ok(Break(ending)) => return Ok(ending),
                Ok(Continue(())) => {
                    refusals = 0;
                    failing_since = None;
                    continue;
                }
                Err(error) => error,
            };
            match error.downcast_ref::<Error>() {
                Some(Error::Refused(_)) if refusals + 1 < REFUSALS => refusals += 1,
                Some(Error::Refused(refusal)) => self.stop(Halt::of_refusal(refusal))?,
                Some(cause) if cause.is_storage() && !matches!(cause, Error::Damaged { .. } | Error::Broken(_)) => {
                    if failing_since.get_or_insert_with(Instant::now).elapsed() > PATIENCE || self.is_interrupted() {
                        return Err(error);
                    }
                    self.say(format!("The ledger failed, and is tried again: {cause}"));
                    thread::sleep(TRY_EVERY);
                }
                _ => return Err(error),
            }
        }
    }

    /// Takes one step, or sleeps once. Gives the ending if that has come.
    fn advance<'s>(&mut self, scope: &'s Scope<'s, '_>) -> Result<ControlFlow<Option<Halt>>>
    where
        'a: 's,
    {
        while let Ok((agent, outcome)) = self.finished.try_recv() {
            self.busy.remove(&agent);
            if let Some(halt) = outcome? {
                self.stop(halt)?;
            }
        }
        let card = self.shift.card()?;
        self.show(&card);
        self.lift_halt(&card)?;
        let is_busy = !self.busy.is_empty();
        let is_ending = card.is_closed() || self.is_interrupted();
        if is_ending && !is_busy {
            return Ok(Break((!card.is_closed()).then(|| Halt::because("It was interrupted. Run it again to go on."))));
        }
        let step = match &self.halt {
            Some((Halt { retry_at: Some(time), .. }, _)) if *time <= card.now + SOON => Step::Sleep(*time),
            Some((halt, _)) => Step::Stuck(halt.clone()),
            None if is_ending => Step::Sleep(card.now + NAP),
            None => self.step_of_any_agent(&card)?,
        };
        if let Step::Stuck(Halt { why: Some(why), .. }) = &step {
            self.tell_owner(&card, why);
        }
        match step {
            Step::Again => {}
            Step::Start(agent, turn) => self.start(scope, agent, *turn)?,
            Step::Halt(halt) => self.stop(halt)?,
            Step::Stuck(halt) if !is_busy && !self.shift.flags.wait => return Ok(Break(Some(halt))),
            Step::Stuck(halt) => {
                let until = halt.retry_at.map_or(card.now + NAP, |time| time.min(card.now + NAP));
                self.sleep(&card, until, halt.why)?;
            }
            Step::Sleep(until) => self.sleep(&card, until, None)?,
        }
        Ok(Continue(()))
    }

    /// What one agent cannot do another may, so each idle one is asked. Work is stuck only if it is for all.
    fn step_of_any_agent(&self, card: &Card) -> Result<Step> {
        let mut wake_at: Option<Time> = None;
        let mut stuck = None;
        for agent in self.agents.iter().filter(|agent| !self.busy.contains_key(*agent)) {
            match steps::take(self.shift, card, agent, !self.busy.is_empty())? {
                Step::Sleep(time) => wake_at = Some(wake_at.map_or(time, |earlier| earlier.min(time))),
                Step::Stuck(halt) => stuck = stuck.or(Some(halt)),
                step => return Ok(step),
            }
        }
        Ok(wake_at.map(Step::Sleep).or(stuck.map(Step::Stuck)).unwrap_or(Step::Sleep(card.now + NAP)))
    }

    fn start<'s>(&mut self, scope: &'s Scope<'s, '_>, agent: Actor, turn: TurnGuard) -> Result<()>
    where
        'a: 's,
    {
        let shift = self.shift;
        let finish = self.finish.clone();
        let todo = turn.admission().todo.as_ref().map(|todo| shift.todo(todo)).transpose()?;
        let doing = todo.map_or_else(String::new, |todo| shorten(&todo.text, 60));
        note(format!("{agent} starts Turn {}: {doing}", turn.id()));
        let name = agent.clone();
        thread::Builder::new().name("turnledger-turn".into()).spawn_scoped(scope, move || {
            let attempt = std::panic::AssertUnwindSafe(|| attempt::run(shift, turn, &agent));
            let outcome = std::panic::catch_unwind(attempt).unwrap_or_else(|_| Err(anyhow!("a Turn's thread failed")));
            if finish.send((agent, outcome)).is_err() {
                tracing::warn!("nobody was left to hear how a Turn ended");
            }
        })?;
        self.busy.insert(name, doing);
        self.said.clear();
        self.told.clear();
        Ok(())
    }

    fn stop(&mut self, halt: Halt) -> Result<()> {
        self.halt = Some((halt, self.shift.ledger.head()?.seq));
        Ok(())
    }

    /// The card's own needs are told anyway.
    fn tell_owner(&mut self, card: &Card, why: &str) {
        if self.told != why && card.needs_owner.iter().flatten().all(|need| !why.starts_with(&need.text)) {
            self.notifier.tell_of_halt(self.shift.goal, why, card.seq);
            self.told = why.into();
        }
    }

    /// A halt ends when its time has come, or an owner has done anything at all.
    fn lift_halt(&mut self, card: &Card) -> Result<()> {
        let Some((halt, seen)) = &mut self.halt else { return Ok(()) };
        let mut is_over = halt.retry_at.is_some_and(|time| time <= card.now);
        while *seen < card.seq && !is_over {
            *seen += 1;
            is_over = self.shift.ledger.entry(*seen)?.record.submission.is_some_and(|sent| sent.by.is(Role::Owner));
        }
        if is_over {
            self.halt = None;
        }
        Ok(())
    }

    /// Sleeps until that time, the next record, the end of a Turn or an interruption.
    fn sleep(&mut self, card: &Card, until: Time, why: Option<String>) -> Result<()> {
        if self.busy.is_empty() {
            self.say(format!("Waiting. {}", why.as_ref().unwrap_or(&card.next.text).trim_start_matches("Wait. ")));
        }
        let end = Instant::now() + Duration::from(until.since(card.now));
        loop {
            let mut select = Select::new();
            select.recv(&self.finished);
            let has_finished = select.ready_timeout(LOOK_EVERY).is_ok();
            let has_news = has_finished || self.shift.ledger.head()?.seq != card.seq;
            if has_news || Instant::now() >= end || (self.is_interrupted() && self.busy.is_empty()) {
                return Ok(());
            }
        }
    }

    fn say(&mut self, text: String) {
        if text != self.said {
            note(&text);
            self.said = text;
        }
    }

    fn show(&self, card: &Card) {
        let mut parts = vec![format!("{} left to do", card.unfinished)];
        if !card.totals.is_empty() {
            parts.push(format!("used {}", render::spent(&card.totals)));
        }
        parts.extend(card.budgets.first().map(|budget| at_present(&budget.in_words(card.now), card.now)));
        let mut lines = vec![format!("{} is {}: {}", card.goal, card.status, parts.join(" · "))];
        lines.extend(self.busy.iter().map(|(agent, doing)| format!("  {agent}: {doing}")));
        self.live.show(&lines);
    }

    fn is_interrupted(&self) -> bool {
        self.shift.runner.is_interrupted()
    }
}
