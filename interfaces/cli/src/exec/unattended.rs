//! Running commands for `work`: as `exec` does, but side by side, with no terminal, and with their output kept.

use std::ffi::OsString;
use std::fs::File;
use std::process::{Command, ExitStatus, Stdio};

use anyhow::{Context, Result};
use turnledger::prelude::*;
use turnledger_meter::proxy::Payer;

use super::cover::{Cover, UNCOVERED};
use super::handover::{Environment, Handover};
use super::job::Job;
use super::meter::{Trouble, TurnMeter};
use super::secrets::withhold_secrets;
use super::settlement;
use super::transcript::Transcript;
use super::usage::UsageFile;
use super::watch::{self, Watch};
use crate::metering::Setup;
use crate::options::Options;
use crate::signals::Interrupts;

/// The argument that stands for the briefing.
pub(crate) const BRIEFING_ARGUMENT: &str = "{briefing}";
/// How much of the end of each output a description quotes.
const QUOTED_CHARS: usize = 700;

pub(crate) struct Runner<'a> {
    options: &'a Options,
    /// What a meter starts from, if any is to.
    setup: Option<Setup>,
    interrupts: Interrupts,
    ttl: Span,
    grace: Span,
    timeout: Span,
}

/// What became of a command.
pub(crate) struct Ran {
    pub(crate) status: ExitStatus,
    /// Why it was made to end, if it was.
    pub(crate) cut: Option<Cut>,
    /// The end of what it printed.
    pub(crate) stdout: String,
    pub(crate) stderr: String,
    /// What its calls met that was not its own fault.
    pub(crate) trouble: Option<Trouble>,
    /// The model of its latest call.
    pub(crate) model: Option<Model>,
    /// Whether it had a meter, and neither made a call nor reported any usage.
    pub(crate) went_round_the_meter: bool,
}

pub(crate) enum Cut {
    /// By a hold, a budget, an interruption or the like.
    Stopped(String),
    /// By what it did itself, such as taking too long.
    Failed(String),
}

impl Ran {
    pub(crate) fn succeeded(&self) -> bool {
        self.status.success() && self.cut.is_none()
    }

    /// Whether it was stopped for reporting more than its budgets could cover.
    pub(crate) fn passed_its_budgets(&self) -> bool {
        matches!(&self.cut, Some(Cut::Stopped(why)) if why.ends_with(UNCOVERED))
    }

    /// How it ended, and its last words.
    pub(crate) fn described(&self, who: &str) -> String {
        let mut text = format!("{who} {}.", settlement::ended(self.status));
        if let Some(Cut::Stopped(why) | Cut::Failed(why)) = &self.cut {
            text += &format!(" {why}");
        }
        for output in [self.stdout.trim(), self.stderr.trim()].into_iter().filter(|output| !output.is_empty()) {
            match output.char_indices().nth_back(QUOTED_CHARS) {
                Some((start, _)) => text += &format!("\n…{}", &output[start..]),
                None => text += &format!("\n{output}"),
            }
        }
        text
    }
}

/// A command as it was typed in one argument: a program's path, or else a script for the shell.
pub(crate) fn typed_command(typed: &str) -> Command {
    let words = typed_words(typed);
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    command
}

fn typed_words(typed: &str) -> Vec<OsString> {
    if which::which(typed).is_ok() { vec![typed.into()] } else { vec!["sh".into(), "-c".into(), typed.into()] }
}

impl<'a> Runner<'a> {
    pub(crate) fn new(
        options: &'a Options,
        setup: Option<Setup>,
        ttl: Span,
        grace: Span,
        timeout: Span,
    ) -> Result<Self> {
        Ok(Self { options, setup, interrupts: Interrupts::catch()?, ttl, grace, timeout })
    }

    pub(crate) fn is_interrupted(&self) -> bool {
        self.interrupts.latest().is_some()
    }

    /// Runs a Turn's agent, and reports to the guard what it used. After an error, that is nothing if it never began.
    pub(crate) fn agent(
        &self,
        ledger: &Ledger,
        turn: &TurnGuard,
        agent: &Actor,
        words: &[OsString],
        is_metered: bool,
    ) -> Result<Ran> {
        let start = || {
            let handover = Handover::new()?;
            let variables = handover.prepare(self.options, ledger, turn, agent)?;
            let payer = is_metered.then(|| Payer::within(ledger, turn.goal(), turn.id(), self.ttl));
            let (running, meter) = self.start_briefed(agent, words, &handover, variables, payer)?;
            anyhow::Ok((handover, running, meter, ledger.view(TurnView::new(turn.goal(), turn.id()))?.reserve))
        };
        let (handover, running, meter, reserved) = start().inspect_err(|_| turn.report_unstarted())?;
        let has_reservation = reserved.iter().any(|(unit, _)| unit.is_metered());
        let cover = Cover::new(ledger, turn, &handover, reserved);
        let (mut ran, mut usage) = self.see_through(ledger, Some(turn), &handover, running, Some(cover))?;
        if let Some(meter) = meter {
            let calls = meter.stop(&mut usage);
            ran.went_round_the_meter = calls.calls == 0 && calls.trouble.is_none() && usage.sums().next().is_none();
            ran.trouble = calls.trouble;
            ran.model = calls.model;
            usage.is_unsure &= has_reservation;
        }
        settlement::report(turn, &usage, ran.status)?;
        Ok(ran)
    }

    /// Runs an auditor, whose calls are booked on the Goal.
    pub(crate) fn auditor(
        &self,
        ledger: &Ledger,
        goal: &GoalId,
        claim: &ClaimId,
        auditor: &Actor,
        program: &str,
        brief: &str,
    ) -> Result<Ran> {
        let handover = Handover::new()?;
        let mut variables = handover.brief(self.options, goal, auditor, brief)?;
        variables.push(("TURNLEDGER_CLAIM", Some(claim.as_str().into())));
        let payer = Payer::on_goal(ledger, goal, None, self.ttl).labelled([("auditor", auditor.name())].into());
        let (running, meter) = self.start_briefed(auditor, &typed_words(program), &handover, variables, Some(payer))?;
        let (mut ran, mut usage) = self.see_through(ledger, None, &handover, running, None)?;
        ran.trouble = meter.and_then(|meter| meter.stop(&mut usage).trouble);
        Ok(ran)
    }

    /// Runs a shell command with no keys. Within a Turn, it is stopped when the Turn must be.
    pub(crate) fn check(&self, ledger: &Ledger, turn: Option<&TurnGuard>, name: &str, script: &str) -> Result<Ran> {
        let handover = Handover::new()?;
        let mut command = Command::new("sh");
        command.args(["-c", script]).stdin(Stdio::null());
        withhold_secrets(&mut command);
        if turnledger::place::is_url(&self.options.place) {
            command.env_remove("PGPASSWORD");
        }
        let running = Running::start(name, command, Vec::new(), &handover)?;
        Ok(self.see_through(ledger, turn, &handover, running, None)?.0)
    }

    fn start_briefed(
        &self,
        actor: &Actor,
        words: &[OsString],
        handover: &Handover,
        mut variables: Environment,
        payer: Option<Payer>,
    ) -> Result<(Running, Option<TurnMeter>)> {
        let (program, arguments) = words.split_first().context("there is no command to run")?;
        let mut arguments = arguments.to_vec();
        let mut command = Command::new(program);
        let meter = self.setup.clone().zip(payer).map(|(setup, payer)| TurnMeter::start(setup, payer)).transpose()?;
        if let Some(meter) = &meter {
            variables.extend(meter.lead(program, &mut arguments, handover.folder())?);
        }
        if arguments.iter().any(|word| word == BRIEFING_ARGUMENT) {
            // No argument can hold a NUL.
            let briefing = OsString::from(std::fs::read_to_string(handover.briefing())?.replace('\0', " "));
            command.args(arguments.iter().map(|word| if word == BRIEFING_ARGUMENT { &briefing } else { word }));
            command.stdin(Stdio::null());
        } else {
            command.args(arguments).stdin(File::open(handover.briefing())?);
        }
        Ok((Running::start(actor.name(), command, variables, handover)?, meter))
    }

    fn see_through(
        &self,
        ledger: &Ledger,
        turn: Option<&TurnGuard>,
        handover: &Handover,
        Running { mut job, stdout, stderr }: Running,
        cover: Option<Cover<'_>>,
    ) -> Result<(Ran, UsageFile)> {
        let Self { interrupts, grace, timeout, .. } = self;
        let watch = Watch { ledger, turn, handover, interrupts, grace: *grace, timeout: Some(*timeout) };
        let (status, cut_short) = watch.until_it_ends(&mut job, cover)?;
        // Finishing the job removes the file.
        let usage = handover.usage();
        job.finish();
        let was_interrupted = self.is_interrupted() && !status.success();
        let cut = cut_short.or(was_interrupted.then(|| watch::INTERRUPTED.into())).map(|why| {
            if [watch::TIMED_OUT, watch::NO_TERMINAL].contains(&why.as_str()) {
                Cut::Failed(why)
            } else {
                Cut::Stopped(why)
            }
        });
        let stdout = stdout.finish();
        let stderr = stderr.finish();
        Ok((Ran { status, cut, stdout, stderr, trouble: None, model: None, went_round_the_meter: false }, usage))
    }
}

struct Running {
    job: Job,
    stdout: Transcript,
    stderr: Transcript,
}

impl Running {
    fn start(name: &str, mut command: Command, variables: Environment, handover: &Handover) -> Result<Self> {
        let failure = format!("cannot run {}", command.get_program().display());
        let (stdout, to_stdout) = std::io::pipe()?;
        let (stderr, to_stderr) = std::io::pipe()?;
        command.stdout(to_stdout).stderr(to_stderr);
        let stdout = Transcript::follow(name, stdout)?;
        let stderr = Transcript::follow(name, stderr)?;
        Ok(Self { job: Job::start_unattended(command, variables, handover.folder()).context(failure)?, stdout, stderr })
    }
}
