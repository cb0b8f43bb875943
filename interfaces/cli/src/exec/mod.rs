//! `exec`: a ledger for any agent command, with no code.
//!
//! One call is one Turn, which a [`TurnGuard`] keeps alive. It is [admitted](admission), the command runs as a [job]
//! while the ledger is [watched](watch), and it is [settled](settlement) with the [usage] that the command [hands
//! back](handover).
//!
//! If `exec` itself dies, the command dies too and the Turn soon expires, charged its reservation. So a loop of these
//! calls neither loses a charge nor doubles one.

mod admission;
mod agents;
mod cover;
mod group;
mod handover;
mod job;
mod meter;
mod note;
mod secrets;
mod sentinel;
mod settlement;
mod transcript;
mod unattended;
mod usage;
mod watch;

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;
use serde_json::Value;
use turnledger::prelude::*;
use turnledger_meter::METER;
use turnledger_meter::proxy::Payer;

use cover::Cover;
use handover::Handover;
use job::Job;
use meter::TurnMeter;
pub(crate) use meter::{Trouble, admission as metered};
pub(crate) use note::note;
pub(crate) use secrets::withhold_secrets;
pub(crate) use sentinel::become_sentinel_if_asked;
use settlement::Ending;
pub(crate) use settlement::insist;
pub(crate) use unattended::{BRIEFING_ARGUMENT, Cut, Ran, Runner, typed_command};
use watch::Watch;

use crate::amounts;
use crate::exit::Exit;
use crate::metering::{Pricing, Setup};
use crate::options::{self, Options};
use crate::render;
use crate::signals::Interrupts;

const AFTER_HELP: &str = "\
The command finds its briefing in the file $TURNLEDGER_BRIEFING, and writes what it used, such as
{\"tokens\": 5200} or {\"usd\": 0.04}, to the file $TURNLEDGER_USAGE. If it does not, the
reservation is charged as an estimate. If it passes what the budgets can cover, it is stopped.
Exit 0 is progress. Anything else, a refusal, a hold or Ctrl-C ends a loop such as:

  while turnledger exec docs --reserve tokens=8000 -- my-agent; do :; done";

/// Run an agent's command as one Turn: admit it, brief it, keep it alive and settle it
#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub(crate) struct Exec {
    /// The Goal
    #[arg(required_unless_present = "goal_flag")]
    goal: Option<GoalId>,
    #[arg(long = "goal", hide = true, conflicts_with = "goal")]
    goal_flag: Option<GoalId>,
    /// The most that the Turn may use, for each metered budget, such as tokens=8000 or usd=0.50 [repeatable]
    #[arg(long, value_name = "UNIT=AMOUNT", value_parser = amounts::entry)]
    reserve: Vec<(String, Value)>,
    /// Pass the command's requests to OpenAI and Anthropic through a meter, which caps and books each
    #[arg(long)]
    meter: bool,
    #[command(flatten)]
    pricing: Pricing,
    /// The Todo to work on
    #[arg(long)]
    todo: Option<TodoId>,
    /// Work on the Todo that the ledger chooses, and end when there is none
    #[arg(long, conflicts_with = "todo")]
    pick: bool,
    /// What the agent can do [repeatable]
    #[arg(long, value_name = "CAPABILITY")]
    capabilities: Vec<Capability>,
    /// Names and values by which to group settlements [repeatable]
    #[arg(long, value_name = "NAME=VALUE", value_parser = options::label)]
    labels: Vec<(LabelName, LabelValue)>,
    /// Whose Turn it is [default: --by if that is an agent, else agent:PROGRAM]
    #[arg(long, value_name = "agent:NAME", value_parser = options::actor)]
    agent: Option<Actor>,
    /// How long the Turn outlives this process. It is extended for as long as the command runs
    #[arg(long, value_name = "DURATION", default_value = "45s")]
    ttl: Span,
    /// How long the command has to end, once asked, before it is killed
    #[arg(long, value_name = "DURATION", default_value = "10s")]
    grace: Span,
    /// The program and its arguments. No shell comes between
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Exec {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let (program, arguments) = self.command.split_first().context("there is no command to run")?;
        which::which(program)
            .ok()
            .with_context(|| format!("{} is not a program that can be run", program.display()))?;
        let agent = self.agent(options, Path::new(program));
        let sender = if self.meter { METER.into() } else { options.by.clone().unwrap_or_else(|| agent.clone()) };
        let ledger = options.ledger()?.acting_as(&sender);
        let admit = self.admit(&ledger, &agent)?;
        let admit = if self.meter { meter::admission(admit)? } else { admit };
        let setup = self.meter.then(|| Setup::read(options, &self.pricing)).transpose()?;
        let handover = Handover::new()?;
        let interrupts = Interrupts::catch()?;

        admission::wait_out_orphan(&ledger, &admit, &interrupts)?;
        if interrupts.latest().is_some() {
            return Ok(Exit::Refused);
        }
        if self.meter
            && let Some(refusal) = meter::used_up(&ledger, &admit)?
        {
            return Err(Error::from(refusal).into());
        }
        let reserved = admit.reserve.clone().unwrap_or_default();
        let admit = Command::from(admit);
        let receipt = ledger.send(admit.clone())?;
        if receipt.result.is_err() {
            let request = Addressed::<Command>::from(admit).into_request(Some(&sender))?;
            return render::reply(options, Some(&request), &Reply::Receipt(receipt));
        }
        let turn = TurnGuard::adopt(&ledger, receipt.typed().context("the receipt is no admission's")?)?;

        let started = handover.prepare(options, &ledger, &turn, &agent).and_then(|mut environment| {
            let meter = setup
                .map(|setup| TurnMeter::start(setup, Payer::within(&ledger, turn.goal(), turn.id(), self.ttl)))
                .transpose()?;
            let mut arguments = arguments.to_vec();
            if let Some(meter) = &meter {
                environment.extend(meter.lead(program, &mut arguments, handover.folder())?);
            }
            let job = Job::start(program, &arguments, environment, handover.folder());
            Ok((job.with_context(|| format!("cannot run {}", program.display()))?, meter))
        });
        let (mut job, meter) = started.inspect_err(|_| settlement::settle_unstarted(&turn))?;
        let cover = Cover::new(&ledger, &turn, &handover, reserved.clone());
        let watch = Watch {
            ledger: &ledger,
            turn: Some(&turn),
            handover: &handover,
            interrupts: &interrupts,
            grace: self.grace,
            timeout: None,
        };
        let (status, cut_short) = watch.until_it_ends(&mut job, Some(cover))?;
        // Finishing the job removes the file.
        let mut usage = handover.usage();
        let was_interrupted = job.finish() || interrupts.latest().is_some();
        let cut_short = cut_short.or(was_interrupted.then(|| watch::INTERRUPTED.into()));
        let refused = meter.and_then(|meter| meter.finish(&mut usage, &turn, &ledger));
        let exit = settlement::settle(options, &ledger, turn, &Ending { status, cut_short, usage, reserved })?;
        Ok(refused.unwrap_or(exit))
    }

    /// Only an agent is held to one Turn at a time, so the Turn is always an agent's.
    fn agent(&self, options: &Options, program: &Path) -> Actor {
        let named = self.agent.as_ref().or(options.by.as_ref().filter(|by| by.is(Role::Agent))).cloned();
        let after_program = || options::actor(&format!("agent:{}", program.file_name()?.to_str()?)).ok();
        named.or_else(after_program).unwrap_or_else(|| "agent:exec".into())
    }

    fn admit(&self, ledger: &Ledger, agent: &Actor) -> Result<TurnAdmit> {
        let goal = self.goal.as_ref().or(self.goal_flag.as_ref()).context("name a Goal")?;
        let mut admit = TurnAdmit::new(goal).agent(agent).ttl(self.ttl);
        admit.todo = self.todo.clone();
        admit.pick = self.pick.then_some(true);
        admit.reserve = amounts::of_flag(ledger, "reserve", &self.reserve)?;
        admit.capabilities = Some(self.capabilities.clone()).filter(|list| !list.is_empty());
        admit.labels = options::once_each("labels", self.labels.clone())?;
        Ok(admit)
    }
}
