//! `resume` and `continue`: getting a Goal going again with as few words as possible.

use anyhow::Result;
use clap::Args;
use serde_json::{Value, json};
use turnledger::prelude::*;

use super::derived;
use crate::amounts;
use crate::exit::Exit;
use crate::options::{Options, Sending};
use crate::output::{self, BAD, CommandLine, Page};

/// Get a Goal going again: release its holds, end its waits, or continue its Run
#[derive(Args)]
pub(crate) struct Resume {
    /// The Goal [default: the only one that can be resumed]
    goal: Option<GoalId>,
    /// Release a supervisor's hold too
    #[arg(long)]
    broad: bool,
    /// Your answer to what the holds asked, for the next Turn's briefing
    #[arg(long, value_name = "TEXT")]
    answer: Option<String>,
    #[command(flatten)]
    sending: Sending,
}

impl Resume {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        let mut choices = match &self.goal {
            Some(goal) => vec![ledger.view(ResumeView::new(goal))?],
            None => eligible(&ledger)?,
        };
        if choices.len() > 1 {
            return offer(options, &choices);
        }
        let Some(choice) = choices.pop() else {
            let message = "No Goal has anything to resume.";
            let next = "See how they stand:";
            return refuse(options, Code::NothingToResume, message, next, &options.command_line(["status"]));
        };
        let command = match (choice.command, choice.code) {
            // A Continue has nowhere to put an answer, which must not be lost in silence.
            (Some(command @ Command::RunContinue(_)), _) if self.answer.is_none() => command,
            // Only a Continue could help, and the view has the reason why it would not.
            (_, Some(code @ (Code::NotResumable | Code::WorkspaceBusy | Code::Queued))) => {
                let message = choice.message.unwrap_or_default();
                let next = choice.next.unwrap_or_default();
                return refuse(options, code, &message, &next, &options.command_line(["status"]).operand(&choice.goal));
            }
            _ => {
                let mut resume = GoalResume::new(choice.goal);
                resume.broad = self.broad.then_some(true);
                resume.answer = self.answer.map(Text::from);
                resume.into()
            }
        };
        derived::send(options, &ledger, self.sending.of(command, options.actor()))
    }
}

fn eligible(ledger: &Ledger) -> Result<Vec<ResumeEligibility>> {
    let mut eligible = Vec::new();
    let mut next_page = Some(0);
    while let Some(after) = next_page {
        let GoalList { goals, next_after, .. } = ledger.view(GoalsView::new().after(after))?;
        for summary in goals {
            eligible.extend(Some(ledger.view(ResumeView::new(summary.goal))?).filter(|it| it.eligible));
        }
        next_page = next_after;
    }
    Ok(eligible)
}

fn offer(options: &Options, choices: &[ResumeEligibility]) -> Result<Exit> {
    let message = format!("{} Goals can be resumed. Name one:", choices.len());
    if options.json {
        output::print_json(
            &json!({ "ok": false, "error": { "kind": "usage", "message": message }, "choices": choices }),
        )?;
        return Ok(Exit::BadInput);
    }
    let mut page = Page::new();
    page.line(message).beside(output::PLAIN, "", 2, |page| {
        for choice in choices {
            let words: &[&str] = match choice.how {
                Some(ResumeHow::ResumeBroad) => &["resume", "--broad"],
                Some(ResumeHow::Continue) => &["continue"],
                _ => &["resume"],
            };
            page.command(&options.command_line(words.iter().copied()).operand(&choice.goal));
        }
    });
    page.eprint();
    Ok(Exit::BadInput)
}

/// Says no where there is no command to send, and so no record.
fn refuse(options: &Options, code: Code, message: &str, next: &str, hint: &CommandLine) -> Result<Exit> {
    if options.json {
        output::print_json(&json!({ "ok": false, "refusal": { "code": code, "message": message, "next": next } }))?;
    } else {
        Page::new().labelled(BAD, "refused:", format!("{message} [{code}]")).hint(next, hint).eprint();
    }
    Ok(Exit::Refused)
}

/// Start a new Run where a Goal's latest one stopped, with fresh steps and budgets
#[derive(Args)]
pub(crate) struct Continue {
    /// The Goal
    goal: GoalId,
    /// The new Run's id [default: one that follows the old]
    #[arg(long)]
    run: Option<RunId>,
    /// How many Turns it may admit [default: as many as the old Run]
    #[arg(long, value_name = "NUMBER")]
    steps: Option<u32>,
    /// Fresh limits in place of all the old Run's [repeatable]
    #[arg(long, value_name = "UNIT=AMOUNT", value_parser = amounts::entry)]
    budgets: Vec<(String, Value)>,
    #[command(flatten)]
    sending: Sending,
}

impl Continue {
    pub(crate) fn run(self, options: &Options) -> Result<Exit> {
        let ledger = options.ledger()?;
        let Some(offered) = latest_run(&ledger, &self.goal)? else {
            let message = format!("Goal {} has had no Run.", self.goal);
            let hint = ["run", "start", "--help"];
            return refuse(options, Code::NotFound, &message, "Start one.", &options.command_line(hint));
        };
        let budgets = amounts::of_flag(&ledger, "budgets", &self.budgets)?;
        let mut command = offered;
        if let Some(run) = self.run {
            command.run = run;
        }
        command.steps = self.steps;
        command.budgets = budgets;
        derived::send(options, &ledger, self.sending.of(command.into(), options.actor()))
    }
}

/// The Continue of a Goal's latest Run. The view `resume` offers one only when nothing else is to resume.
fn latest_run(ledger: &Ledger, goal: &GoalId) -> Result<Option<RunContinue>> {
    if let Some(Command::RunContinue(offered)) = ledger.view(ResumeView::new(goal))?.command {
        return Ok(Some(offered));
    }
    let card = ledger.view(CardView::new(goal))?;
    Ok(card.run.map(|latest| RunContinue::new(goal, latest.run, format!("run-{}", card.seq + 1))))
}
