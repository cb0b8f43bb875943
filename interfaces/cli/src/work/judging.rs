//! Judging the work: a claim and its audit, or a loop's measurement.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use turnledger::prelude::*;
use turnledger::wording::count;

use super::shift::{Halt, Shift, Step};
use crate::exec::{Cut, Ran, Trouble, note};
use crate::output::shorten;

/// How many times in a row a judge or a measurement may give no answer before the owner is needed.
const FAILURES: u32 = 3;
/// How many Todos a claim's summary lists.
const LISTED: u32 = 100;
const MOST_FIXES: usize = 50;

enum Finding {
    Verdict {
        verdict: Verdict,
        report: String,
        fixes: Vec<String>,
    },
    /// `halts` if trying again soon would be of no use.
    Failure {
        class: AuditFailure,
        cause: String,
        halts: bool,
    },
}

pub(super) fn claim(shift: &Shift<'_>, card: &Card) -> Result<Step> {
    let TodoList { todos, next_after, .. } =
        shift.ledger.view(TodosView::new(shift.goal).closed(true).limit(LISTED))?;
    let mut summary = "Nothing is unfinished.".to_owned();
    for todo in todos.iter().filter(|todo| todo.class == TodoClass::Work) {
        summary += &format!("\n- {} ({}): {}", todo.todo, todo.status, shorten(&todo.text, 100));
    }
    if next_after.is_some() {
        summary += "\n- and more, which the view todos lists";
    }
    let claim = shift.ledger.execute(CompletionClaim::new(shift.goal, format!("claim-{}", card.seq + 1), summary))?;
    note(format!("Nothing is unfinished, so completion is claimed in {}.", claim.claim));
    Ok(Step::Again)
}

pub(super) fn audit(shift: &Shift<'_>, card: &Card) -> Result<Step> {
    let AuditSummary { claim, attempt: latest, .. } = card.audit.as_ref().context("there is no claim to audit")?;
    if shift.flags.check.is_none() && shift.flags.auditor.is_none() {
        return Ok(Step::Stuck(Halt::because(format!("Claim {claim} awaits a judge. Give --check or --auditor."))));
    }
    let name = shift.flags.auditor_name();
    let auditor = shift.ledger.acting_as(&name);
    let attempt = latest + 1;
    // With a timeout from its first commit on, an attempt outlives a killed process no longer than a Turn does.
    let sign_of_life = AuditProgress::new(shift.goal, claim, attempt).tool("its program").timeout(shift.flags.ttl);
    let opening: [Command; 2] = [AuditStart::new(shift.goal, claim).into(), sign_of_life.clone().into()];
    for receipt in auditor.batch(opening)? {
        receipt.accepted()?;
    }
    let finding = keeping_alive(&auditor, &sign_of_life, shift.flags.ttl, || examine(shift, claim, &name))?;

    match finding {
        Finding::Verdict { verdict, report, fixes } => {
            auditor.execute(AuditVerdict::new(shift.goal, claim, attempt, verdict, report).fixes(fixes))?;
            note(format!("{name} {verdict} {claim}."));
            Ok(Step::Again)
        }
        Finding::Failure { class, cause, halts } => {
            let fail = AuditFail::new(shift.goal, claim, class, cause.as_str()).attempt(attempt);
            // An auditor may have sent its own verdict.
            auditor.preview(fail.clone())?.map_err(Error::from)?;
            let failures = auditor.execute(fail)?.failures;
            let why =
                format!("The audit of {claim} has failed {}, which is no verdict. {cause}", count(failures, "time"));
            if halts || (failures >= FAILURES && class != AuditFailure::Unknown) {
                return Ok(Step::Halt(Halt::because(why)));
            }
            note(shorten(&why, 300));
            Ok(Step::Again)
        }
    }
}

fn keeping_alive<T>(auditor: &Ledger, sign: &AuditProgress, ttl: Span, work: impl FnOnce() -> Result<T>) -> Result<T> {
    thread::scope(|scope| {
        // The thread ends when this is dropped.
        let (_working, is_over) = mpsc::channel::<()>();
        thread::Builder::new().name("turnledger-audit".into()).spawn_scoped(scope, move || {
            while is_over.recv_timeout(Duration::from(ttl) / 3) == Err(RecvTimeoutError::Timeout) {
                match auditor.execute(sign.clone()) {
                    Ok(_) => {}
                    Err(Error::Refused(_)) => return,
                    Err(error) => tracing::warn!(%error, "an audit could not give a sign of life"),
                }
            }
        })?;
        work()
    })
}

/// The check comes first, as it costs nothing. Both must approve.
fn examine(shift: &Shift<'_>, claim: &ClaimId, name: &Actor) -> Result<Finding> {
    let mut approval = String::new();
    if let Some(check) = &shift.flags.check {
        let ran = shift.runner.check(&shift.ledger, None, "check", check)?;
        if let Some(failure) = failure_to_run(&ran, "The check") {
            return Ok(failure);
        }
        if !ran.succeeded() {
            let fixes = vec![format!("Make `{check}` pass. {}", ran.described("It"))];
            return Ok(Finding::Verdict { verdict: Verdict::Rejected, report: "The check failed.".into(), fixes });
        }
        approval = format!("`{check}` passed.");
    }
    let Some(program) = &shift.flags.auditor else {
        return Ok(Finding::Verdict { verdict: Verdict::Approved, report: approval, fixes: Vec::new() });
    };
    let brief = brief(&shift.ledger.view(ClaimView::new(shift.goal, claim))?);
    let ran = shift.runner.auditor(&shift.ledger, shift.goal, claim, name, program, &brief)?;
    Ok(failure_to_run(&ran, "The auditor").or_else(|| verdict_in(&ran)).unwrap_or_else(|| Finding::Failure {
        class: AuditFailure::NoVerdict,
        cause: format!("Its last line must be APPROVED or REJECTED. {}", ran.described("The auditor")),
        halts: false,
    }))
}

fn failure_to_run(ran: &Ran, who: &str) -> Option<Finding> {
    let (class, cause, halts) = match (&ran.cut, &ran.trouble, ran.status.code()) {
        (Some(Cut::Stopped(why)), ..) => (AuditFailure::Unknown, why.clone(), false),
        (Some(Cut::Failed(_)), ..) => (AuditFailure::Timeout, ran.described(who), false),
        (_, Some(Trouble::Provider { cause, .. }), _) => (AuditFailure::Unknown, cause.clone(), false),
        (_, Some(Trouble::Budget(refusal)), _) => (AuditFailure::Config, refusal.in_words().to_string(), true),
        (_, Some(Trouble::Setup(why)), _) => (AuditFailure::Config, why.clone(), true),
        // With these a shell says that it could not run a command, or that a signal ended it.
        (.., Some(126 | 127)) => (AuditFailure::Launch, ran.described(who), true),
        (.., None | Some(129 | 130 | 137 | 143)) => (AuditFailure::NoVerdict, ran.described(who), false),
        _ => return None,
    };
    Some(Finding::Failure { class, cause, halts })
}

/// It ends in the instructions, so a program that only repeats it gives no verdict, whatever agents have written.
fn brief(claim: &ClaimDetail) -> String {
    let mut text = format!("You are the auditor of claim {}. Examine the work, and change nothing.\n", claim.claim);
    text += &format!("\nObjective: {}\n", claim.contract.objective);
    for (criterion, number) in claim.contract.criteria.iter().zip(1..) {
        text += &format!("Criterion {number}: {criterion}\n");
    }
    text += &format!("\n{} asserts this, and nobody has checked it:\n{}\n", claim.claimant, claim.summary);
    for Judgment { durable_fix, .. } in claim.judgments.iter().filter(|it| it.choice == JudgmentChoice::Deferred) {
        text += &format!("- This fix was put off: {durable_fix}\n");
    }
    text + "\nSay what you found. Give each thing that must be mended on a line that starts with \"- \".\n\
            End with a line that holds one word alone: APPROVED if the work meets all of the above, or else REJECTED.\n"
}

/// An agent's program exits 0 whatever it thinks, so only words count. One that failed approves nothing.
fn verdict_in(ran: &Ran) -> Option<Finding> {
    let (found, last) = ran.stdout.trim_end().rsplit_once('\n').unwrap_or(("", ran.stdout.trim_end()));
    let word = last.trim_matches(|letter: char| letter.is_whitespace() || "*_`#.".contains(letter)).to_lowercase();
    let verdict = word.parse().ok().filter(|verdict| *verdict == Verdict::Rejected || ran.succeeded())?;
    let is_fix = |line: &&str| verdict == Verdict::Rejected && line.starts_with("- ") && !line[2..].trim().is_empty();
    let (fixes, rest): (Vec<&str>, Vec<&str>) = found.lines().partition(is_fix);
    let report = Some(rest.join("\n").trim().to_owned()).filter(|report| !report.is_empty());
    let fixes = fixes.iter().take(MOST_FIXES).map(|line| line[2..].into()).collect();
    Some(Finding::Verdict { verdict, report: report.unwrap_or_else(|| format!("The work is {verdict}.")), fixes })
}

pub(super) fn measure(shift: &Shift<'_>) -> Result<Step> {
    let command = shift.flags.measure.as_ref().context("a loop needs --measure")?;
    let ran = shift.runner.check(&shift.ledger, None, "measure", command)?;
    let mut measure = LoopMeasure::new(shift.goal).stdout(ran.stdout.as_str()).stderr(ran.stderr.as_str());
    measure.exit_code = ran.status.code();
    match &ran.cut {
        Some(Cut::Stopped(_)) => return Ok(Step::Again),
        Some(Cut::Failed(why)) => measure = measure.error(why.as_str()),
        None => {}
    }
    let progress = shift.ledger.execute(measure)?;
    let shown = |value: Option<f64>| value.map_or("none".into(), |value| value.to_string());
    match &progress.cause {
        Some(cause) if progress.failures >= FAILURES || matches!(ran.status.code(), Some(126 | 127)) => {
            let advice = "Mend it, or resume the Goal to have the agent do so.";
            return Ok(Step::Halt(Halt::because(format!("The measurement fails. {advice} {cause}"))));
        }
        Some(cause) => note(format!("The measurement failed: {cause}")),
        None => note(format!("Measured {}. The best is {}.", shown(progress.last), shown(progress.best))),
    }
    Ok(Step::Again)
}
