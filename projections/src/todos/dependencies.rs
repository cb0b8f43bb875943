//! What a Todo can wait for. Whether a wait is over is worked out when asked, so its ending needs no write.

use std::fmt;
use std::str::FromStr;

use super::links::closes_cycle;
use super::prerequisites::ensure_prerequisites_done;
use super::state::{Todo, TodoStatus, todo_status};
use crate::goals::Goal;
use crate::kit::*;

/// What a Todo waits for.
#[frozen]
#[derive(PartialEq)]
pub enum ResumeWhen {
    /// `todo_done:ID`: that Todo is done, however long ago.
    TodoDone(TodoId),
    /// `monitor_changed:ID`: that monitor has seen a material change since the wait was set.
    MonitorChanged(TodoId),
    /// `resume_at:TIME`: the time is reached.
    ResumeAt(Time),
    /// `pr_merged:REF`: a `signal` has named that whole string.
    PrMerged(Text),
    /// `capacity_available:NAME`: a `signal` has named that whole string.
    CapacityAvailable(Text),
}

impl ResumeWhen {
    /// The Todo that is awaited, for the waits that the ledger itself observes.
    pub fn todo(&self) -> Option<&TodoId> {
        if let Self::TodoDone(todo) | Self::MonitorChanged(todo) = self { Some(todo) } else { None }
    }
}

impl fmt::Display for ResumeWhen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TodoDone(todo) => write!(f, "todo_done:{todo}"),
            Self::MonitorChanged(todo) => write!(f, "monitor_changed:{todo}"),
            Self::ResumeAt(time) => write!(f, "resume_at:{time}"),
            Self::PrMerged(name) => write!(f, "pr_merged:{name}"),
            Self::CapacityAvailable(name) => write!(f, "capacity_available:{name}"),
        }
    }
}

impl FromStr for ResumeWhen {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match text.split_once(':') {
            Some(("todo_done", todo)) => Ok(Self::TodoDone(todo.into())),
            Some(("monitor_changed", todo)) => Ok(Self::MonitorChanged(todo.into())),
            Some(("resume_at", time)) => time.parse().map(Self::ResumeAt),
            Some(("pr_merged", name)) => Ok(Self::PrMerged(name.into())),
            Some(("capacity_available", name)) => Ok(Self::CapacityAvailable(name.into())),
            _ => Err(Invalid::new(
                "must be todo_done:ID, monitor_changed:ID, resume_at:TIME, pr_merged:REF or capacity_available:NAME",
            )),
        }
    }
}

json_as_text!(ResumeWhen, {
    "type": "string",
    "pattern": "^(todo_done|monitor_changed|resume_at|pr_merged|capacity_available):.+$",
});

impl Field for ResumeWhen {
    fn check(&self) -> Result<usize, Invalid> {
        match self {
            Self::TodoDone(todo) | Self::MonitorChanged(todo) => todo.check(),
            Self::ResumeAt(time) => time.check(),
            Self::PrMerged(name) | Self::CapacityAvailable(name) => name.check(),
        }
    }

    fn scrub(&mut self) -> bool {
        if let Self::PrMerged(name) | Self::CapacityAvailable(name) = self { name.scrub() } else { false }
    }
}

/// How a Todo's wait stands.
#[stored]
pub enum WaitState {
    /// It may yet be satisfied.
    Pending,
    /// It is over.
    Satisfied,
    /// What it waits for can no longer happen.
    Broken,
}

/// Why a wait could never be satisfied.
#[stored]
pub enum BadDependency {
    /// There is no such Todo.
    Missing,
    /// A Todo cannot wait on itself.
    Itself,
    /// That Todo waits, through others perhaps, on this one.
    Cycle,
    /// That Todo was cancelled, or that monitor has closed.
    Broken,
    /// Only a monitor changes.
    NotAMonitor,
}

/// A Todo's wait.
#[row]
pub(crate) struct Dependency {
    pub(crate) resume_when: ResumeWhen,
    /// The awaited monitor's generation when the wait was set.
    pub(crate) baseline: Option<u64>,
    pub(crate) set_by_owner: bool,
}

fn is_signalled(cx: &Cx<'_>, wait: &ResumeWhen) -> Result<bool, Fault> {
    if cx.state.header.has_erased_signal {
        // That signal may have been this one.
        note_erased_text_read();
    }
    Ok(cx.find::<Signalled>(&wait.to_string().into())?.is_some_and(|signal| signal.0))
}

pub(crate) fn wait_state(cx: &Cx<'_>, goal: &GoalId, wait: &Dependency) -> Result<WaitState, Fault> {
    let (satisfied, broken) = match &wait.resume_when {
        ResumeWhen::TodoDone(todo) | ResumeWhen::MonitorChanged(todo) => {
            let todo = cx.existing::<Todo>(&(goal.clone(), todo.clone()))?;
            let satisfied = match wait.baseline {
                Some(baseline) => todo.generation() > Some(baseline),
                None => todo.status == TodoStatus::Done,
            };
            (satisfied, todo_status(cx, &todo).is_closed())
        }
        ResumeWhen::ResumeAt(time) => (cx.reached(*time), false),
        signal => (is_signalled(cx, signal)?, false),
    };
    Ok(match (satisfied, broken) {
        (true, _) => WaitState::Satisfied,
        (_, true) => WaitState::Broken,
        _ => WaitState::Pending,
    })
}

pub(crate) fn ensure_not_waiting(cx: &Cx<'_>, todo: &Todo) -> Ruling {
    ensure_prerequisites_done(cx, todo)?;
    let Some(wait) = &todo.wait else { return Ok(()) };
    let state = wait_state(cx, &todo.goal, wait)?;
    if state == WaitState::Satisfied {
        return Ok(());
    }
    let todo = todo.id.clone();
    let resume_when = wait.resume_when.clone();
    refuse_if!(state == WaitState::Broken, Refusal::WaitBroken { todo, resume_when });
    let retry_at = if let ResumeWhen::ResumeAt(time) = resume_when { Some(time) } else { None };
    Err(Refusal::TodoWaiting { todo, resume_when, retry_at }.into())
}

/// Checks that `todo` could wait for `resume_when`, and gives the baseline if that is a monitor's change.
pub(super) fn baseline_for(cx: &Cx<'_>, todo: &Todo, resume_when: &ResumeWhen) -> Ruling<Option<u64>> {
    let Some(awaited) = resume_when.todo() else { return Ok(None) };
    let invalid = |reason| Refusal::DependencyInvalid { todo: awaited.clone(), reason };
    let target = cx.find::<Todo>(&(todo.goal.clone(), awaited.clone()))?;
    let target = target.ok_or_else(|| invalid(BadDependency::Missing))?;
    refuse_if!(target.id == todo.id, invalid(BadDependency::Itself));
    let baseline = match resume_when {
        ResumeWhen::MonitorChanged(_) => {
            let kept = todo.wait.as_ref().filter(|wait| wait.resume_when == *resume_when).and_then(|it| it.baseline);
            Some(kept.or(target.generation()).ok_or_else(|| invalid(BadDependency::NotAMonitor))?)
        }
        _ => None,
    };
    let wait = Dependency { resume_when: resume_when.clone(), baseline, set_by_owner: false };
    refuse_if!(wait_state(cx, &todo.goal, &wait)? == WaitState::Broken, invalid(BadDependency::Broken));
    let goal = cx.existing::<Goal>(&todo.goal)?;
    refuse_if!(closes_cycle(cx, &goal, todo, &[&target])?.is_some(), invalid(BadDependency::Cycle));
    Ok(baseline)
}

/// Tells the ledger of something outside it, which satisfies every wait for that name, now or later.
#[input]
pub struct Signal {
    /// The whole `resume_when`, such as `pr_merged:acme/app#7`.
    pub name: Text,
    /// Take the signal back.
    pub withdrawn: Option<bool>,
}

impl Rule for Signal {
    const ROLES: &[Role] = &[Host];

    fn decide(&self, cx: &mut Decision<'_>) -> Ruling<Done> {
        cx.emit(SignalChanged { name: self.name.clone(), stands: self.withdrawn != Some(true) });
        Ok(Done {})
    }
}

/// A signal was given or taken back.
#[stored]
pub struct SignalChanged {
    /// The `resume_when` that it satisfies.
    pub name: Text,
    /// Whether it now stands.
    pub stands: bool,
}

#[row]
pub(crate) struct Signalled(bool);

impl Row for Signalled {
    type Key = Text;
}

impl crate::state::RowKey for Text {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.as_str().write(bytes);
    }
}

impl Apply for SignalChanged {
    fn apply(&self, fold: &mut Fold<'_>) -> Folded {
        if self.name.is_erased() {
            fold.state.header.has_erased_signal = true;
        } else {
            fold.put(self.name.clone(), Signalled(self.stands));
        }
        Ok(())
    }
}
