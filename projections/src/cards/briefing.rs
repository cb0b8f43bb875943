//! The briefing: the text that a host puts before its agent.

use crate::contracts::Contract;
use crate::goals::Goal;
use crate::holds::OwnersAnswer;
use crate::kit::*;
use crate::loops::Direction;
use crate::policy;
use crate::projects::Blocker;
use crate::runs::{self, ActKind, MergePolicy};
use crate::todos::{self, Todo, TodoClass, TodoStatus};

const DEFAULT_CHARS: u32 = 16_000;
/// How much is quoted of an attempt's summary or a question, so that a long one crowds nothing else out.
const QUOTED_CHARS: usize = 2_000;

/// The text that a host puts before its agent: the whole contract, and as much as fits of what else it should know.
#[input]
pub struct BriefingView {
    pub goal: GoalId,
    /// How long it may be. 16,000 unless given.
    #[check(at_least_one)]
    pub max_chars: Option<u32>,
}

/// What an agent should read before it works.
#[shown]
pub struct Briefing {
    /// The text. A contract is never cut: if it does not fit, the text says where to read it.
    pub text: String,
    /// Whether anything was left out to fit.
    pub truncated: bool,
}

impl Projection for BriefingView {
    fn answer(&self, lookahead: &mut Lookahead<'_>) -> Ruling<Briefing> {
        let cx = &lookahead.cx();
        let goal = &*Goal::named(cx, &self.goal)?;
        let run = runs::latest_run(cx, goal)?;
        let policy = runs::merge_policy(cx, goal, run.as_ref().map(|run| &run.workspace))?;
        let mut draft =
            Draft { text: String::new(), room: self.max_chars.unwrap_or(DEFAULT_CHARS) as usize, truncated: false };

        // What keeps the agent from doing harm comes first, and the hold's details only if they fit.
        if let Some(warning) = warning(goal) {
            draft.insist(&warning);
        }
        if !draft.add(&contract(goal)) {
            draft.insist(&format!("The contract is too long to show. Read it in the view card of Goal {}.\n", goal.id));
        }
        draft.add(&authority(policy, policy::for_goal(cx, goal).approval_for()));
        draft.list("Answers", goal.holds.answers.iter().map(answer));
        draft.list("Why work is held", goal.holds.iter().map(|hold| format!("{}: {}", hold.kind, hold.reason())));
        if let Some(note) = run.as_ref().and_then(|run| run.note.as_ref()) {
            draft.add(&format!("\n{}\n", note.text));
        }
        draft.list("The latest audit asks for", goal.audits.fixes.iter().map(Text::to_string));
        draft.list("Blockers", goal.blockers().iter().map(blocker));
        draft.list("Latest failure", latest_failure(goal).into_iter());
        let mut heading = Some("\nOpen Todos:\n");
        for todo in todos::backlog(cx, goal) {
            let todo = todo?;
            if !draft.add(&format!("{}- {}\n", heading.take().unwrap_or_default(), describe(&todo))) {
                break;
            }
            for summary in todo.attempts.summaries().filter(|_| todo.status == TodoStatus::Open) {
                draft.add(&format!("  An attempt made no progress: {}\n", quoted(summary)));
            }
        }
        Ok(Briefing { text: draft.text, truncated: draft.truncated })
    }
}

/// A text that takes each part whole or not at all.
struct Draft {
    text: String,
    room: usize,
    truncated: bool,
}

impl Draft {
    fn add(&mut self, part: &str) -> bool {
        let fits = part.chars().count() <= self.room;
        self.truncated |= !fits;
        if fits {
            self.insist(part);
        }
        fits
    }

    fn insist(&mut self, part: &str) {
        self.room = self.room.saturating_sub(part.chars().count());
        self.text.push_str(part);
    }

    /// As many of the first items as fit.
    fn list(&mut self, title: &str, items: impl Iterator<Item = String>) {
        let mut heading = Some(format!("\n{title}:\n"));
        for item in items {
            if !self.add(&format!("{}- {item}\n", heading.take().unwrap_or_default())) {
                break;
            }
        }
    }
}

fn warning(goal: &Goal) -> Option<String> {
    match (&goal.ending, goal.holds.stopping_work()) {
        (Some(_), _) => Some("This Goal is closed. Work must not start.\n\n".into()),
        (_, Some(_)) => Some("This Goal is held. Work must not start.\n\n".into()),
        _ => goal.holds.recheck.map(|_| "This Turn is a recheck: see whether the blockers still stand.\n\n".into()),
    }
}

fn contract(goal: &Goal) -> String {
    let Contract { objective, criteria, r#loop } = &*goal.contract;
    let mut text = format!("Objective: {objective}\n");
    for (index, criterion) in criteria.iter().enumerate() {
        let state = goal.requirements.get(index).map(|it| format!(" [{}]", it.state)).unwrap_or_default();
        if index == 0 {
            text += "\nCriteria:\n";
        }
        text += &format!("{}. {criterion}{state}\n", index + 1);
    }
    if let (Some(terms), Some(progress)) = (r#loop, &goal.progress) {
        let way = if terms.direction == Direction::Min { "lower" } else { "higher" };
        let best = progress.best.map_or("none yet".into(), |best| best.to_string());
        text += &format!("\nMake the metric {way}. The value to beat: {best}.\n");
    }
    text
}

fn authority(policy: MergePolicy, approval_for: &[ActKind]) -> String {
    let forbidden: Vec<_> = policy.forbids().iter().map(|kind| kind.word()).collect();
    let forbidden = if forbidden.is_empty() { "nothing".into() } else { forbidden.join(", ") };
    let mut text = format!("\nMerge policy: {policy}. It forbids {forbidden}.\n");
    if !approval_for.is_empty() {
        let kinds: Vec<_> = approval_for.iter().map(|kind| kind.word()).collect();
        text += &format!("Each act of these kinds needs the owner's approval first: {}.\n", kinds.join(", "));
    }
    text
}

fn answer(OwnersAnswer { by, asked, text, .. }: &OwnersAnswer) -> String {
    let asked: String = asked.iter().map(|question| format!("Asked: {}\n  ", quoted(question))).collect();
    format!("{asked}{by} answered: {text}")
}

fn quoted(text: &str) -> String {
    text.char_indices().nth(QUOTED_CHARS).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

fn blocker(Blocker { criterion, report, .. }: &Blocker) -> String {
    let summary = report.summary.as_ref().unwrap_or(&report.reason);
    format!("Requirement {criterion} ({}): {summary} Next: {}", report.kind, report.next_action)
}

fn describe(todo: &Todo) -> String {
    let mut text = format!("{}: {}", todo.id, todo.question().in_words());
    let awaited: Vec<&str> = todo.awaited().map(|other| other.as_str()).collect();
    let facts = [
        (todo.class != TodoClass::Work).then(|| todo.class.to_string()),
        (todo.status == TodoStatus::Deferred).then(|| todo.status.to_string()),
        todo.terms.optional.then(|| "optional".into()),
        (!awaited.is_empty()).then(|| format!("after {}", awaited.join(", "))),
        todo.wait.as_ref().map(|wait| format!("after {}", wait.resume_when)),
        todo.terms.validator.as_ref().map(|validator| format!("must pass: {validator}")),
        todo.terms.note.as_ref().map(|note| format!("note: {note}")),
    ];
    for fact in facts.iter().flatten() {
        text += &format!(" [{fact}]");
    }
    text
}

/// Of the failures that still stand, the one that came last.
fn latest_failure(goal: &Goal) -> Option<String> {
    let audit = goal.audits.pending().and_then(|audit| audit.failure.as_ref());
    let failures = [
        goal.provider.latest_failure().map(|(seq, cause)| (seq, "The provider", cause)),
        audit.map(|(seq, _, cause)| (*seq, "The audit", cause)),
        goal.progress.as_ref().and_then(|it| it.cause.as_ref()).map(|cause| (goal.measured, "The measurement", cause)),
    ];
    let (_, what, cause) = failures.into_iter().flatten().max()?;
    Some(format!("{what} failed: {cause}"))
}
